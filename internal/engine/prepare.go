package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile/live"
)

// maxReportedName bounds an operation's name in logs and spans. GraphQL's names are ASCII.
const maxReportedName = 64

// Operation is a request that is valid and within every limit.
type Operation struct {
	call       *Call
	document   *limits.Document
	definition *ast.OperationDefinition
	variables  map[string]any
	estimate   limits.Estimate
	plan       *writer.Plan
	update     *live.Update // of a subscription, in place of its root field's resolver
}

// Is reports whether the operation is of this kind.
func (o *Operation) Is(kind ast.Operation) bool { return o.definition.Operation == kind }

// context is the operation as gqlgen's executor takes it.
func (o *Operation) context(aroundFields graphql.FieldMiddleware) *graphql.OperationContext {
	return &graphql.OperationContext{
		Doc: o.document.QueryDocument, Operation: o.definition, Variables: o.variables,
		RecoverFunc: Recovered, ResolverMiddleware: aroundFields,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
			return next(ctx)
		},
	}
}

// Prepare checks a request against the schema and the limits, and charges for it.
func (e *Engine) Prepare(ctx context.Context, call *Call, r *Request) (*Operation, error) {
	document, err := e.load(ctx, call, r)
	if err != nil {
		return nil, err
	}
	compiled, err := document.Operation(r.OperationName)
	if err != nil {
		return nil, err
	}
	observed, name := telemetry.From(ctx), compiled.Definition.Name
	observed.Name = strings.Clone(name[:min(len(name), maxReportedName)])
	observed.Field = strings.Clone(compiled.RootField)
	op := &Operation{call: call, document: document, definition: compiled.Definition, plan: compiled.Plan()}
	if r.ReadOnly && op.Is(ast.Mutation) {
		return nil, ErrReadOnly
	}
	if op.Is(ast.Subscription) && r.Bytes > limits.MaxSubscriptionBytes {
		return nil, limits.Exceeded("a subscription's request", limits.MaxSubscriptionBytes, "bytes")
	}
	if op.variables, err = document.Variables(op.definition, r.Variables); err != nil {
		return nil, err
	}
	if op.estimate, err = compiled.Estimate(op.variables); err != nil {
		return nil, err
	}
	observed.Cost += op.estimate.Cost
	observed.Registers = observed.Registers || op.estimate.Hashings > 0
	return op, e.Rates.Operation(call.Client, op.estimate)
}

// load returns a request's document, which an automatic persisted query names by its hash.
func (e *Engine) load(ctx context.Context, call *Call, r *Request) (*limits.Document, error) {
	persisted := r.Extensions.PersistedQuery
	switch {
	case persisted == nil && r.Query == "":
		return nil, Malformed{fault.New(fault.BadUserInput, "the request has no query")}
	case persisted == nil:
		return e.compile(ctx, call, r)
	case persisted.Version != 1:
		return nil, Malformed{fault.New(fault.BadUserInput, "persistedQuery.version must be 1")}
	case r.Query == "":
		var known bool
		if r.Query, known = e.persisted.Get(persisted.Hash); !known {
			// Clients know this message and code, and then send the text.
			code := map[string]any{"code": "PERSISTED_QUERY_NOT_FOUND"}
			return nil, &gqlerror.Error{Message: "PersistedQueryNotFound", Extensions: code}
		}
		r.Bytes += len(r.Query)
		return e.compile(ctx, call, r)
	}
	if sum := sha256.Sum256([]byte(r.Query)); hex.EncodeToString(sum[:]) != persisted.Hash {
		return nil, Malformed{fault.New(fault.BadUserInput, "persistedQuery.sha256Hash is not the hash of the query")}
	}
	document, err := e.compile(ctx, call, r)
	if err == nil {
		e.persisted.Put(persisted.Hash, document.Text, len(document.Text))
	}
	return document, err
}

func (e *Engine) compile(ctx context.Context, call *Call, r *Request) (*limits.Document, error) {
	if document, ok := e.compiled.Get(r.Query); ok {
		return document, nil
	}
	charge := func(size int) error { return e.Rates.Size(&call.Client, size) }
	if err := charge(r.Bytes); err != nil { // which has grown if the query came as a hash
		return nil, err
	}
	endTurn, err := call.Turn(ctx, limits.Compiling)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	document, err := e.compiler.Compile(strings.Clone(r.Query), charge) // or it would keep a whole URL
	if err == nil {
		e.compiled.Put(document.Text, document, document.Bytes)
	}
	return document, err
}
