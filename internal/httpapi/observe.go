package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

const (
	requestIDHeader = "X-Request-Id"
	// statusClientLeft is nginx's status for a request that nobody waits for. It goes to logs and metrics only.
	statusClientLeft = 499
)

// ServeHTTP gives a request its id, answers it even if a handler panics, and reports it.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	observed := &observedWriter{ResponseWriter: w, rates: a.Engine.Rates, private: len(r.Header["Authorization"]) > 0}
	observed.request = telemetry.Request{
		ID: telemetry.RequestID(r.Header.Get(requestIDHeader)), Started: time.Now(),
		Address: a.TrustedProxies.ClientAddress(r),
	}
	request := &observed.request
	r = r.WithContext(telemetry.With(a.startSpan(r), request))
	w.Header().Set(requestIDHeader, request.ID)
	w.Header().Set("X-Content-Type-Options", "nosniff")

	defer func() {
		if value := recover(); value != nil {
			if failure := a.Engine.Refuse(r.Context(), engine.Recovered(r.Context(), value)); request.Status == 0 {
				writeRefusal(observed, r, failure)
			}
		}
		if request.Route == "" {
			path := strings.TrimLeftFunc(r.Pattern, func(r rune) bool { return r != '/' }) // without the method
			if request.Route = strings.TrimSuffix(path, "{$}"); path == "" || path == "/" {
				request.Route = "other"
			}
			if r.Context().Err() != nil {
				request.Status = statusClientLeft
			}
		}
		a.report(r.Context(), r.Method, request)
	}()
	a.routes.ServeHTTP(observed, r)
}

func (a *API) report(ctx context.Context, method string, request *telemetry.Request) {
	request.Status = cmp.Or(request.Status, http.StatusOK)
	level := slog.LevelInfo
	if isHealthCheck(request.Route) {
		level = slog.LevelDebug
	}
	request.Log(ctx, a.Engine.Logger, level)
	a.metrics.count(request)
	endSpan(ctx, method, request)
}

func isHealthCheck(path string) bool { return path == "/healthz" || path == "/readyz" }

// observedWriter notes the status, and has the last word on caching: no route can let an authenticated reply be stored.
// It adds the rate limit's headers at the last moment, so that they follow every charge.
type observedWriter struct {
	http.ResponseWriter
	rates   *ratelimit.Limiter
	private bool
	request telemetry.Request
}

func (w *observedWriter) WriteHeader(status int) {
	if w.private {
		w.Header().Set("Cache-Control", "no-store")
	}
	setRateHeaders(w.Header(), w.rates, &w.request)
	w.request.Status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *observedWriter) Write(body []byte) (int, error) {
	if w.request.Status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(body)
}

func (w *observedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
