// Package httpapi puts the API on HTTP: its routes, and GraphQL over GET, POST, server-sent events and WebSockets.
//
// The transports only move bytes. Each hands its requests to the engine, so
// that authorization, limits and errors are the same on all of them.
package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/rs/cors"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/replycache"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/httpapi/explorer"
	"github.com/agentrepute/repute/internal/httpapi/plainapi"
)

const readyTimeout = 2 * time.Second

// Options configures the API. The zero value of each is a working setting.
type Options struct {
	RegistrationClosed bool
	CORSOrigins        []string // none means any
	RateLimit          int      // requests a minute for each client; 0 turns all rate limits off
	TrustedProxies     ratelimit.Proxies
	ReplyCache         bool
	Logger             *slog.Logger
}

// API serves all routes.
type API struct {
	*engine
	db      *database.DB
	routes  http.Handler
	cors    *cors.Cors
	proxies ratelimit.Proxies
	replies *replycache.Cache[*reply] // nil if off
	metrics *telemetry.Metrics
	sockets sync.WaitGroup
}

// New returns the API. Once the context ends, so do subscriptions and sockets; other requests run to their end.
func New(ctx context.Context, db *database.DB, options Options) *API {
	logger := telemetry.Logger(cmp.Or(options.Logger, slog.Default()))
	resolver := graph.NewResolver(db, options.RegistrationClosed)
	a := &API{
		engine:  newEngine(ctx, resolver, ratelimit.New(options.RateLimit, time.Now), logger),
		db:      db,
		proxies: options.TrustedProxies,
		cors: cors.New(cors.Options{
			AllowedOrigins: options.CORSOrigins,
			AllowedHeaders: []string{"*"},
			ExposedHeaders: []string{"Etag", "Retry-After", requestIDHeader},
			MaxAge:         int((2 * time.Hour).Seconds()),
		}),
	}
	a.metrics = telemetry.NewMetrics(db, a.rates.OpenStreams)
	if options.ReplyCache {
		a.replies = replycache.New[*reply](db.PublicChanges)
	}

	plain := a.plain(gzhttp.GzipHandler(plainapi.Routes(resolver, logger)))
	mux := http.NewServeMux()
	mux.HandleFunc("/graphql", a.serveGraphQL)
	mux.Handle("/api/v1/", plain)
	mux.Handle("/badge/", plain)
	mux.Handle("GET /{$}", gzhttp.GzipHandler(explorer.Handler()))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", a.serveReadiness)
	a.routes = a.cors.Handler(mux)
	return a
}

// Metrics serves GET /metrics, for a listener of its own.
func (a *API) Metrics() http.Handler { return a.metrics.Handler() }

// plain puts a route that is not GraphQL under the same tokens, rate limits and time limit.
func (a *API) plain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Authorization")
		if _, err := a.admit(r.Context(), r.Header.Get("Authorization")); err != nil {
			a.refuse(r.Context(), err).writePlain(w)
			return
		}
		ctx, cancel := context.WithTimeoutCause(r.Context(), limits.RequestTimeout, limits.ErrTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (a *API) serveReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	switch {
	case a.running.Err() != nil:
		writeHealth(w, http.StatusServiceUnavailable, "shutting down")
	case a.db.Ping(ctx) != nil:
		writeHealth(w, http.StatusServiceUnavailable, "the database does not answer")
	default:
		writeHealth(w, http.StatusOK, "ok")
	}
}

func writeHealth(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(text + "\n"))
}
