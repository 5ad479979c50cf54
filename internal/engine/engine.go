// Package engine takes a GraphQL request through three steps, whatever its transport: Admit, Prepare,
// and Execute or Subscribe. So authorization, limits and errors are the same on every transport.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql/executor"

	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/replycache"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/lru"
	"github.com/agentrepute/repute/internal/profile/live"
)

const (
	authenticationTimeout = 5 * time.Second
	documentCacheBytes    = 8 << 20
	persistedCacheBytes   = 4 << 20
)

var errNotBearer = fault.New(fault.Unauthenticated, "the header must have the form Authorization: Bearer <token>")

// Engine runs GraphQL requests.
type Engine struct {
	Parts
	running   context.Context
	executor  *executor.Executor
	compiler  *limits.Compiler
	compiled  *lru.Cache[string, *limits.Document] // by text
	persisted *lru.Cache[string, string]           // texts by hash
	updates   *replycache.Cache[*Reply]

	// Two gates, so that strangers cannot keep a judge waiting.
	publicGate, vettedGate limits.Gate
}

// Parts is what an Engine works with.
type Parts struct {
	Schema   writer.Schema
	Accounts *account.Service
	Live     *live.Service
	Rates    *ratelimit.Limiter
	Replies  *replycache.Cache[*Reply] // nil turns the reply cache off
	Logger   *slog.Logger
}

// New returns an Engine, whose subscriptions end with the context.
func New(ctx context.Context, parts Parts) *Engine {
	e := &Engine{
		Parts: parts, running: ctx,
		executor:  executor.New(parts.Schema),
		compiler:  limits.NewCompiler(parts.Schema.Schema()),
		compiled:  lru.New[string, *limits.Document](documentCacheBytes),
		persisted: lru.New[string, string](persistedCacheBytes),
		updates:   replycache.New[*Reply](func() uint64 { return 0 }), // its keys name the state
	}
	e.executor.SetErrorPresenter(presentError)
	e.executor.SetRecoverFunc(Recovered)
	return e
}

// Call is one request: who sent it, what it has paid, and the memory that it holds. Release it once its reply is sent.
type Call struct {
	ratelimit.Client
	*limits.Meter
}

// NewCall starts a request by a known client, and does not count it.
func (e *Engine) NewCall(client ratelimit.Client) *Call {
	gate := &e.publicGate
	if client.Vetted() {
		gate = &e.vettedGate
	}
	return &Call{client, gate.Meter(e.Rates.Tenant(client))}
}

// Admit finds out who is calling, and counts the request: against the address, if the token is invalid.
func (e *Engine) Admit(ctx context.Context, authorization string) (ratelimit.Client, error) {
	return e.admit(ctx, authorization, e.bearer)
}

// AdmitSession is Admit for a page, which has a session's secret in place of the header.
func (e *Engine) AdmitSession(ctx context.Context, secret string) (ratelimit.Client, error) {
	return e.admit(ctx, secret, e.Accounts.AuthenticateSession)
}

// lookup finds the holder of a secret.
type lookup func(context.Context, string) (auth.Caller, error)

func (e *Engine) admit(ctx context.Context, secret string, find lookup) (ratelimit.Client, error) {
	observed := telemetry.From(ctx)
	client := ratelimit.Client{Address: observed.Address}
	var err error
	if secret != "" {
		client.Caller, err = e.authenticate(ctx, client, secret, find)
		observed.TokenID = client.TokenID
	}
	if err != nil && !errors.Is(err, auth.ErrInvalidToken) && !errors.Is(err, errNotBearer) {
		return client, err
	}
	observed.Payers = append(observed.Payers, client)
	return client, cmp.Or(e.Rates.Request(client), err)
}

func (e *Engine) bearer(ctx context.Context, header string) (auth.Caller, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Caller{}, errNotBearer
	}
	return e.Accounts.Authenticate(ctx, strings.TrimSpace(secret))
}

func (e *Engine) authenticate(
	ctx context.Context, stranger ratelimit.Client, secret string, find lookup,
) (auth.Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, authenticationTimeout)
	defer cancel()
	endTurn, err := e.NewCall(stranger).Turn(ctx, limits.Authenticating)
	if err != nil {
		return auth.Caller{}, database.ErrSilent
	}
	defer endTurn()
	caller, err := find(ctx, secret)
	if err != nil && ctx.Err() != nil {
		return caller, database.ErrSilent
	}
	return caller, err
}
