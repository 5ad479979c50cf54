package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

// keepAliveInterval is shorter than the idle time-outs of common proxies.
const keepAliveInterval = 15 * time.Second

// The events of the GraphQL over server-sent events protocol, in its mode of one connection for each operation.
var (
	nextEvent     = []byte("event: next\ndata: ")
	endOfEvent    = []byte("\n\n")
	completeEvent = []byte("event: complete\ndata:\n\n")
	comment       = []byte(":\n\n")
)

// serveEvents streams a subscription. gqlgen's transport serves no GET, logs the bodies that it cannot decode,
// and sends "complete" when the server stops.
func (a *API) serveEvents(w http.ResponseWriter, r *http.Request, op *engine.Operation) {
	telemetry.From(r.Context()).Route = "sse"
	stream := openEvents(w)
	ctx, cancel := context.WithCancel(r.Context())
	var pinging sync.WaitGroup
	defer pinging.Wait()
	defer cancel()
	pinging.Go(func() {
		keepAlive(ctx, func() error { return stream.send(comment) })
		cancel()
	})

	last := a.Engine.Subscribe(ctx, op, func(update *engine.Reply) error {
		return stream.send(nextEvent, update.Body, endOfEvent)
	})
	if last != nil { // otherwise no "complete" either, which would tell the client not to reconnect
		_ = stream.send(nextEvent, last.Body, endOfEvent, completeEvent)
	}
}

type events struct {
	turn   chan struct{} // full while an update or a keep-alive is written
	writer http.ResponseWriter
}

func openEvents(w http.ResponseWriter) *events {
	w.Header().Set("Content-Type", streamType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	w.WriteHeader(http.StatusOK)
	return &events{turn: make(chan struct{}, 1), writer: w}
}

// send fails if the client does not take the parts in time.
func (e *events) send(parts ...[]byte) error {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	control := http.NewResponseController(e.writer)
	if err := control.SetWriteDeadline(time.Now().Add(limits.WriteTimeout)); err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := e.writer.Write(part); err != nil { //nolint:gosec // events, never sniffed as HTML
			return err
		}
	}
	return control.Flush()
}

// keepAlive pings until that fails or the context ends.
func keepAlive(ctx context.Context, ping func() error) {
	for ticks := time.Tick(keepAliveInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if ping() != nil {
				return
			}
		}
	}
}
