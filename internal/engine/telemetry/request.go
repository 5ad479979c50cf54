// Package telemetry reports what the server does, in logs, metrics and spans.
// Of what a client wrote, they hold only ids and the name of the operation.
package telemetry

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"regexp"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/internal/engine/ratelimit"
)

// Request is what is known of one HTTP request, or of one operation on a socket.
type Request struct {
	ID      string
	Started time.Time
	Address netip.Addr
	Route   string // a pattern, never the path
	Status  int
	TokenID string // the public id, never the secret
	Code    string // of the first error
	Cached  bool
	Operation

	Payers    []ratelimit.Client // those it counted against: an MCP argument's token comes after its address
	Registers bool               // it counts against the registrations too
	Cost      int                // of all its operations
}

// Operation names a request's last operation. Cached replies and spans keep it, so it shares no memory with the query.
type Operation struct {
	Name  string // the client's, cut short
	Field string // the schema's name for the first field selected
}

var plainID = regexp.MustCompile(`^[a-zA-Z0-9.-]{1,64}$`)

// RequestID keeps the id that a proxy gave, if it is plain, and otherwise makes one.
func RequestID(given string) string {
	if plainID.MatchString(given) {
		return given
	}
	return rand.Text()
}

type requestKey struct{}

// With returns a context that carries the request.
func With(ctx context.Context, request *Request) context.Context {
	return context.WithValue(ctx, requestKey{}, request)
}

// From returns the context's request, or nil. Only the goroutine that serves it may change it.
func From(ctx context.Context) *Request {
	request, _ := ctx.Value(requestKey{}).(*Request)
	return request
}

// Log writes the line for a finished request.
func (r *Request) Log(ctx context.Context, logger *slog.Logger, level slog.Level) {
	if !logger.Enabled(ctx, level) {
		return
	}
	line := slog.NewRecord(time.Now(), level, "request", 0) // unlike the logger's methods, it spares a stack walk
	line.AddAttrs(
		slog.String("route", r.Route), slog.Int("status", r.Status),
		slog.Int64("duration_us", line.Time.Sub(r.Started).Microseconds()), slog.String("address", r.Address.String()),
	)
	for _, attr := range [...][2]string{
		{"token_id", r.TokenID}, {"operation", r.Name}, {"field", r.Field}, {"code", r.Code},
	} {
		if attr[1] != "" {
			line.AddAttrs(slog.String(attr[0], attr[1]))
		}
	}
	if r.Cached {
		line.AddAttrs(slog.Bool("cached", true))
	}
	_ = logger.Handler().Handle(ctx, line)
}

// Logger returns a logger that adds the ids of the request and its trace to each line, and blanks what errors quote.
func Logger(base *slog.Logger) *slog.Logger { return slog.New(handler{base.Handler()}) }

type handler struct{ slog.Handler }

// quoted is how PostgreSQL and Go's parsers repeat a value that they refuse. It runs to the
// last quote, as PostgreSQL does not escape those within the value.
var quoted = regexp.MustCompile(`(?s)".*"`)

func (h handler) Handle(ctx context.Context, line slog.Record) error {
	if line.Level >= slog.LevelWarn {
		line = redacted(line)
	}
	if request := From(ctx); request != nil {
		line.AddAttrs(slog.String("request_id", request.ID))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		line.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, line)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }

func redacted(line slog.Record) slog.Record {
	clean := slog.NewRecord(line.Time, line.Level, line.Message, line.PC)
	line.Attrs(func(attr slog.Attr) bool {
		if err, ok := attr.Value.Any().(error); ok {
			attr = slog.String(attr.Key, quoted.ReplaceAllString(err.Error(), `"..."`))
		}
		clean.AddAttrs(attr)
		return true
	})
	return clean
}
