package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile/live"
)

const authenticationTimeout = 5 * time.Second

var (
	errSlowDatabase = fault.New(fault.Unavailable, "the database does not answer; try again")
	errNotBearer    = fault.New(fault.Unauthenticated, "the header must have the form Authorization: Bearer <token>")
)

// engine takes a request through three steps, whatever its transport: admit, prepare, and execute or subscribe.
type engine struct {
	running   context.Context
	schema    *ast.Schema
	executor  *executor.Executor
	documents *documents
	accounts  *account.Service
	tokens    *live.Tokens
	rates     *ratelimit.Limiter
	logger    *slog.Logger

	// Two gates, so that strangers cannot keep a judge waiting.
	publicGate, vettedGate *limits.Gate
}

func newEngine(ctx context.Context, resolver *graph.Resolver, rates *ratelimit.Limiter, logger *slog.Logger) *engine {
	executable := graph.NewSchema(resolver)
	schema := executable.Schema()
	e := &engine{
		running: ctx, schema: schema, documents: newDocuments(schema), rates: rates, logger: logger,
		executor: executor.New(executable),
		accounts: resolver.Accounts, tokens: live.NewTokens(resolver.Accounts.ValidTokens),
		publicGate: limits.NewGate(), vettedGate: limits.NewGate(),
	}
	e.executor.SetErrorPresenter(graph.PresentError)
	e.executor.SetRecoverFunc(graph.Recovered)
	go resolver.Live.Run(ctx, logger)
	go e.tokens.Run(ctx, logger)
	return e
}

func (e *engine) gate(client ratelimit.Client) *limits.Gate {
	if client.Vetted() {
		return e.vettedGate
	}
	return e.publicGate
}

// admit finds out who is calling, and counts the request: against the address, if the token is invalid.
func (e *engine) admit(ctx context.Context, authorization string) (ratelimit.Client, error) {
	observed := telemetry.From(ctx)
	caller, err := e.authenticate(ctx, authorization)
	observed.TokenID = caller.TokenID
	client := ratelimit.Client{Caller: caller, Address: observed.Address}
	if err != nil && !errors.Is(err, auth.ErrInvalidToken) && !errors.Is(err, errNotBearer) {
		return client, err
	}
	if limited := e.rates.Request(client); limited != nil {
		return client, limited
	}
	return client, err
}

func (e *engine) authenticate(ctx context.Context, authorization string) (auth.Caller, error) {
	if authorization == "" {
		return auth.Caller{}, nil
	}
	scheme, secret, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Caller{}, errNotBearer
	}
	ctx, cancel := context.WithTimeout(ctx, authenticationTimeout)
	defer cancel()
	caller, err := e.accounts.Authenticate(ctx, strings.TrimSpace(secret))
	if err != nil && ctx.Err() != nil {
		return caller, errSlowDatabase
	}
	return caller, err
}

// operation is a request that is valid and within every limit.
type operation struct {
	graphql.OperationContext
	client   ratelimit.Client
	estimate limits.Estimate
}

func (o *operation) is(kind ast.Operation) bool { return o.Operation.Operation == kind }

func (e *engine) prepare(ctx context.Context, client ratelimit.Client, r *request) (*operation, error) {
	document, err := e.documents.load(ctx, r)
	if err != nil {
		return nil, err
	}
	definition := document.Operations.ForName(r.OperationName)
	if definition == nil {
		missing := gqlerror.Errorf("operationName must name one of the query's operations")
		errcode.Set(missing, errcode.ValidationFailed)
		return nil, missing
	}
	telemetry.From(ctx).Field = document.RootField(definition)
	op := &operation{client: client, OperationContext: graphql.OperationContext{
		RawQuery: r.Query, OperationName: r.OperationName, Doc: document.QueryDocument, Operation: definition,
		RecoverFunc: graph.Recovered, ResolverMiddleware: graph.MarshalClaims, RootResolverMiddleware: resolveRootField,
	}}
	if r.readOnly && op.is(ast.Mutation) {
		return nil, withStatus(http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "send mutations by POST"))
	}
	if op.is(ast.Subscription) && r.bytes > limits.MaxSubscriptionBytes {
		return nil, limits.Exceeded("a subscription's request", limits.MaxSubscriptionBytes, "bytes")
	}
	if op.Variables, err = graph.Variables(e.schema, definition, r.Variables); err != nil {
		return nil, err
	}
	if op.estimate, err = document.Estimate(definition, op.Variables); err != nil {
		return nil, err
	}
	if op.estimate.Bytes >= presizeFrom {
		op.RootResolverMiddleware = resolveLargeRootField
	}
	return op, e.rates.Operation(client, op.estimate)
}

// resolveRootField starts no further query or mutation once the client has left or the time is up.
func resolveRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if err := ctx.Err(); err != nil {
		graphql.AddError(ctx, err)
		return graphql.Null
	}
	return next(ctx)
}

// execute runs a query or mutation. The Hold stands for the reply's memory: release it once that is sent.
func (e *engine) execute(ctx context.Context, op *operation) (answer *reply, hold limits.Hold) {
	ctx, cancel := context.WithTimeoutCause(auth.With(ctx, op.client.Caller), limits.RequestTimeout, limits.ErrTimeout)
	defer cancel()
	hold, err := e.gate(op.client).Admit(ctx, op.estimate)
	if err != nil {
		return e.refuse(ctx, err), hold
	}
	defer func() {
		if value := recover(); value != nil {
			answer = e.refuse(ctx, graph.Recovered(ctx, value))
		}
		hold.Keep(cap(answer.body))
	}()
	next, ctx := e.executor.DispatchOperation(ctx, &op.OperationContext)
	response := next(ctx)
	if response == nil {
		return e.refuse(ctx, ctx.Err()), hold
	}
	return e.respond(ctx, response.Data, response.Errors), hold
}
