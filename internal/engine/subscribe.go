package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile/live"
	"github.com/agentrepute/repute/internal/tracing"
)

const (
	// retryDelay is the least that an update waits if it cannot be rendered now.
	retryDelay = 250 * time.Millisecond
	// freeUpdateBytes is the largest update that costs nothing to those who share it.
	freeUpdateBytes = 32 << 10
)

// queryFields gives each subscription the field of Query that has its type and takes its arguments.
var queryFields = map[string]string{
	"agentUpdated":       "agent",
	"agentsChanged":      "agentChanges",
	"attemptUpdated":     "attempt",
	"leaderboardUpdated": "leaderboard",
}

// subscription runs each update as a query whose root field has the update's value.
// gqlgen's own path for an update has no middleware, and leaves the root field out of an error's path.
type subscription struct {
	Operation
	feed   *live.Feed
	digest [sha256.Size]byte // of the request
	begun  bool              // the first update came with the request, which paid for it
}

// Subscribe sends updates until the subscription ends. It returns the reply that says why, or
// nil if the client left, could not be written to, or should come back because the server is stopping.
func (e *Engine) Subscribe(ctx context.Context, op *Operation, send func(*Reply) error) (last *Reply) {
	defer e.Recover(ctx, &last)
	closeStream, err := e.Rates.OpenStream(op.call.Client, op.document)
	if err != nil {
		return e.Refuse(ctx, err)
	}
	defer closeStream()
	// Its updates get no spans, or its trace would grow without end.
	ctx, cancel := context.WithCancel(auth.With(tracing.WithoutChildren(ctx), op.call.Caller))
	defer cancel()
	defer context.AfterFunc(e.running, cancel)()
	ctx = e.Live.Guard(ctx)

	s, refusal := e.open(ctx, op)
	if refusal != nil {
		return refusal
	}
	closeTopic, err := e.Rates.OpenTopic(op.call.Client, s.feed.Topic)
	if err != nil {
		return e.Refuse(ctx, err)
	}
	defer closeTopic()

	var retry <-chan time.Time
	for ctx.Err() == nil {
		s.call.Release()
		select {
		case <-ctx.Done():
			continue
		case s.update = <-s.feed.Updates():
			if retry != nil {
				continue
			}
		case <-retry:
			retry = nil
		}
		switch reply, sent := e.render(ctx, s), s.update.Sent; {
		case reply == nil || reply.Code() == fault.Unavailable || ctx.Err() != nil:
			retry = time.After(retryDelay + rand.N(3*retryDelay)) // at random, so that no subscription is always last
			continue
		case !reply.Executed, sent != nil && len(reply.Errors) > 0: // to go on would leave a gap
			return reply
		case send(reply) != nil:
			return nil
		case sent != nil:
			sent()
		}
		s.update = nil // or every idle subscriber would keep a page
	}
	if reason, ok := errors.AsType[*fault.Error](context.Cause(ctx)); ok {
		return e.Refuse(ctx, reason)
	}
	return nil
}

// open runs the subscription's resolver, which starts the feed. gqlgen's handler is used only for its errors.
func (e *Engine) open(ctx context.Context, op *Operation) (*subscription, *Reply) {
	s, opened := &subscription{Operation: *op, feed: live.NewFeed()}, false
	opening := op.context(func(ctx context.Context, resolve graphql.Resolver) (any, error) {
		result, err := resolve(graph.WithFeed(ctx, s.feed))
		opened = err == nil
		return result, err
	})
	roots := graphql.CollectFields(opening, op.definition.SelectionSet, nil)
	if len(roots) != 1 { // validation misses @skip, and two aliases of one field
		return nil, e.Refuse(ctx, fault.New(fault.BadUserInput, "a subscription must select exactly one field"))
	}
	if failure, ctx := e.executor.DispatchOperation(ctx, opening); !opened {
		return nil, e.respond(ctx, nil, failure(ctx).Errors)
	}

	field, query := *roots[0].Field, e.Schema.Schema().Query
	field.Name, field.SelectionSet, field.Directives = queryFields[field.Name], roots[0].Selections, nil
	field.ObjectDefinition, field.Definition = query, query.Fields.ForName(field.Name)
	s.definition = &ast.OperationDefinition{Operation: ast.Query, SelectionSet: ast.SelectionSet{&field}}
	request, _ := json.Marshal([]any{op.document.Text, op.definition.Name, op.variables}) // which came as JSON
	s.digest = sha256.Sum256(request)
	return s, nil
}

// render returns nil if the update must wait, for its turn or for the client's allowance.
func (e *Engine) render(ctx context.Context, s *subscription) *Reply {
	endTurn, err := s.call.Turn(ctx, limits.Rendering)
	if err != nil {
		return nil
	}
	defer endTurn()

	key := "" // a first update is not shared: positions move while an agent's revision stays
	if s.begun && s.update.Key != "" {
		key = fmt.Sprintf("%x %s", s.digest, s.update.Key)
		if shared, ok := e.updates.Get(ctx, key); ok && len(shared.Body) <= freeUpdateBytes {
			return shared
		}
	}
	if s.begun && !e.Rates.Update(s.call.Client, s.estimate.Cost) {
		return nil
	}
	s.begun = true
	return e.execute(ctx, &s.Operation, e.updates, key)
}
