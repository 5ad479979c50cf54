package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

var errSocketFull = limits.Exceeded("this socket", limits.MaxSocketOperations, "open operations")

// start runs an operation beside the socket's others, and takes over what its message's call holds.
// It reports whether the socket goes on.
func (s *socket) start(ctx context.Context, m message, received *engine.Call) bool {
	s.mutex.Lock()
	duplicate, full := s.operations[m.ID] != nil, len(s.operations) >= limits.MaxSocketOperations
	s.mutex.Unlock()
	switch {
	case !s.initialized:
		return s.close(closeNotInitialized, "connection_init must come first")
	case m.ID == "":
		return s.close(closeBadMessage, "subscribe needs an id")
	case duplicate:
		return s.close(closeDuplicateID, "an operation with this id is running")
	case full:
		return s.send(m.ID, "error", s.Engine.Refuse(ctx, errSocketFull).ErrorsJSON()) == nil
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closing {
		return true
	}
	connection := telemetry.From(ctx)
	observed := &telemetry.Request{
		ID: connection.ID, Address: connection.Address, Route: "websocket operation", Started: time.Now(),
	}
	ctx, cancel := context.WithCancel(telemetry.With(s.startSocketSpan(ctx), observed))
	s.operations[m.ID] = cancel
	call := &engine.Call{Client: received.Client, Meter: received.HandOver()}
	s.started.Go(func() {
		defer cancel()
		defer call.Release()
		observed.Status = s.finish(ctx, m.ID, s.run(ctx, m, call))
		s.report(ctx, "", observed)
	})
	return true
}

// run returns an operation's last reply, if any. It checks the token anew, as a socket can outlive it.
func (s *socket) run(ctx context.Context, m message, call *engine.Call) (last *engine.Reply) {
	defer s.Engine.Recover(ctx, &last)
	client, err := s.Engine.Admit(ctx, s.authorization)
	var outage error
	if database.IsOutage(err) {
		// A subscription can wait that out: it ends by itself if the token turns out to be invalid.
		client, outage, err = s.client, err, s.Engine.Rates.Request(s.client)
	}
	if err != nil {
		return s.Engine.Refuse(ctx, err)
	}
	call.Caller = client.Caller
	request, err := engine.ParseRequest(m.Payload)
	if err != nil {
		return s.Engine.Refuse(ctx, err)
	}
	switch op, err := s.Engine.Prepare(ctx, call, request); {
	case err != nil:
		return s.Engine.Refuse(ctx, err)
	case op.Is(ast.Subscription):
		send := func(update *engine.Reply) error { return s.send(m.ID, "next", update.Body) }
		return s.Engine.Subscribe(ctx, op, send)
	case outage != nil:
		return s.Engine.Refuse(ctx, outage)
	default:
		return s.Engine.Execute(ctx, op, "")
	}
}

// finish sends an operation's last reply, unless the client has completed it. It returns a status for the log.
func (s *socket) finish(ctx context.Context, id string, last *engine.Reply) int {
	if wanted := s.forget(ctx, id); !wanted || last == nil {
		return http.StatusOK
	}
	if !last.Executed {
		_ = s.send(id, "error", last.ErrorsJSON())
	} else if s.send(id, "next", last.Body) == nil {
		_ = s.send(id, "complete", nil)
	}
	return statusOf(last, true)
}

// forget cancels an operation and frees its id. Given a context that has ended, it leaves the id to its next user.
func (s *socket) forget(ctx context.Context, id string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	cancel := s.operations[id]
	if cancel == nil || ctx.Err() != nil {
		return false
	}
	cancel()
	delete(s.operations, id)
	return true
}
