package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
)

// Reply is a GraphQL response as JSON. The reply cache shares it among requests.
type Reply struct {
	Body     []byte
	Errors   gqlerror.List
	Executed bool  // it has data, if only null
	Refusal  error // why the request did not run, if it did not

	operation telemetry.Operation
	cost      int // the estimate and the surplus, if it ran

	// These are computed once for all requests that share the reply.
	Digest  func() string // tells nothing that the body does not
	Gzipped func() []byte
}

// Code is that of the first error, or empty.
func (r *Reply) Code() fault.Code {
	if len(r.Errors) == 0 {
		return ""
	}
	code, _ := r.Errors[0].Extensions["code"].(string)
	return fault.Code(code)
}

// Refuse returns the reply to a request that does not run.
func (e *Engine) Refuse(ctx context.Context, err error) *Reply {
	causes := []error{err}
	if list, ok := errors.AsType[gqlerror.List](err); ok {
		causes = list.Unwrap()
	}
	presented := make(gqlerror.List, len(causes))
	for i, cause := range causes {
		presented[i] = presentError(ctx, cause)
	}
	if limited, ok := errors.AsType[*ratelimit.Refusal](err); ok {
		presented[0].Extensions["retryAfter"] = limited.Seconds
	}
	refusal := e.respond(ctx, nil, presented)
	refusal.Refusal = err
	return refusal
}

// respond wraps gqlgen's output in place: encoding/json would scan and copy all of it again.
func (e *Engine) respond(ctx context.Context, data []byte, presented gqlerror.List) *Reply {
	observed := telemetry.From(ctx)
	result := &Reply{Executed: data != nil, Errors: bounded(presented), operation: observed.Operation}
	head := []byte(`{"data":`)
	if len(presented) > 0 {
		e.logCauses(ctx, presented)
		observed.Code = string(result.Code())
		head = append([]byte(`{"errors":`), result.ErrorsJSON()...)
		if result.Executed {
			head = append(head, `,"data":`...)
		}
	}
	result.Body = append(slices.Insert(data, 0, head...), '}')
	result.Digest = sync.OnceValue(func() string { return fmt.Sprintf("%.16x", sha256.Sum256(result.Body)) })
	result.Gzipped = sync.OnceValue(func() []byte { return Gzip(result.Body) })
	return result
}

// ErrorsJSON is the list of errors alone.
func (r *Reply) ErrorsJSON() []byte {
	text, _ := json.Marshal(r.Errors) // strings and numbers only
	return text
}

// logCauses logs one line for each code, as an outage or a damaged row fails many fields alike.
func (e *Engine) logCauses(ctx context.Context, presented gqlerror.List) {
	logged := map[fault.Code]bool{}
	for _, err := range presented {
		if known, ok := errors.AsType[*fault.Error](err); ok && known.Cause != nil && !logged[known.Code] {
			logged[known.Code] = true
			e.Logger.ErrorContext(ctx, known.Message, "field", telemetry.From(ctx).Field, "error", known.Cause)
		}
	}
}

func bounded(list gqlerror.List) gqlerror.List {
	if len(list) > limits.MaxErrors {
		more := limits.Exceeded("the reply", limits.MaxErrors, "errors; the rest are left out")
		list = append(list[:limits.MaxErrors:limits.MaxErrors], presentError(context.Background(), more))
	}
	for _, err := range list {
		if len(err.Message) > limits.MaxMessageBytes {
			err.Message = strings.ToValidUTF8(err.Message[:limits.MaxMessageBytes], "") + "..."
		}
	}
	return list
}
