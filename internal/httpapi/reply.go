package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
)

// reply is a GraphQL response as JSON. The reply cache shares it among requests.
type reply struct {
	body       []byte
	errors     gqlerror.List
	executed   bool // it has data, if only null
	field      string
	status     int // if not zero, the HTTP status in place of the one that the error's code implies
	retryAfter int // seconds

	etag, gzipped lazy[[]byte]
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// code is that of the first error, or empty.
func (r *reply) code() fault.Code {
	if len(r.errors) == 0 {
		return ""
	}
	code, _ := r.errors[0].Extensions["code"].(string)
	return fault.Code(code)
}

// statusError is an error that needs a certain HTTP status.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func withStatus(status int, err error) error { return statusError{err, status} }

// refuse returns the reply to a request that does not run.
func (e *engine) refuse(ctx context.Context, err error) *reply {
	causes := []error{err}
	if list, ok := errors.AsType[gqlerror.List](err); ok {
		causes = list.Unwrap()
	}
	presented := make(gqlerror.List, len(causes))
	for i, cause := range causes {
		presented[i] = graph.PresentError(ctx, cause)
	}
	limited, _ := errors.AsType[*ratelimit.Refusal](err)
	if limited != nil {
		presented[0].Extensions["retryAfter"] = limited.Seconds
	}

	refusal := e.respond(ctx, nil, presented)
	if limited != nil {
		refusal.retryAfter = limited.Seconds
	}
	if special, ok := errors.AsType[statusError](err); ok {
		refusal.status = special.status
	}
	return refusal
}

// respond wraps gqlgen's output in place: encoding/json would scan and copy all of it again.
func (e *engine) respond(ctx context.Context, data []byte, presented gqlerror.List) *reply {
	observed := telemetry.From(ctx)
	result := &reply{executed: data != nil, field: observed.Field}
	if len(presented) == 0 {
		result.body = append(slices.Insert(data, 0, []byte(`{"data":`)...), '}')
		return result
	}

	e.logFirstCause(ctx, presented)
	result.errors = bounded(presented)
	observed.Code = string(result.code())
	head := append([]byte(`{"errors":`), result.errorsJSON()...)
	if result.executed {
		head = append(head, `,"data":`...)
	}
	result.body = append(slices.Insert(data, 0, head...), '}')
	return result
}

func (r *reply) errorsJSON() []byte {
	text, _ := json.Marshal(r.errors) // strings and numbers only
	return text
}

// logFirstCause logs one line, as an outage fails every field alike.
func (e *engine) logFirstCause(ctx context.Context, presented gqlerror.List) {
	for _, err := range presented {
		if known, ok := errors.AsType[*fault.Error](err); ok && known.Cause != nil {
			e.logger.ErrorContext(ctx, known.Message, "field", telemetry.From(ctx).Field, "error", known.Cause)
			return
		}
	}
}

func bounded(list gqlerror.List) gqlerror.List {
	if len(list) > limits.MaxErrors {
		more := limits.Exceeded("the reply", limits.MaxErrors, "errors; the rest are left out")
		list = append(list[:limits.MaxErrors:limits.MaxErrors], graph.PresentError(context.Background(), more))
	}
	for _, err := range list {
		if len(err.Message) > limits.MaxMessageBytes {
			err.Message = strings.ToValidUTF8(err.Message[:limits.MaxMessageBytes], "") + "..."
		}
	}
	return list
}
