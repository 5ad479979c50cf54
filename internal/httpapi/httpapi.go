// Package httpapi puts the API on HTTP: its routes, MCP, and GraphQL over GET, POST, server-sent events and WebSockets.
// The transports only move bytes, and hand each request to the engine.
package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/rs/cors"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/httpapi/guides"
	"github.com/agentrepute/repute/internal/httpapi/mcpapi"
	"github.com/agentrepute/repute/internal/httpapi/plainapi"
	"github.com/agentrepute/repute/internal/httpapi/send"
	"github.com/agentrepute/repute/internal/profile"
)

const readyTimeout = 2 * time.Second

// Parts is what an API works with.
type Parts struct {
	Engine         *engine.Engine
	Directory      *profile.Directory
	DB             *database.DB // for the health check and the metrics
	Tracer         trace.Tracer // nil turns tracing off
	Local          bool         // it is meant for its own machine alone
	CORSOrigins    []string     // none means any, or if Local those on loopback
	TrustedProxies Proxies
	PublicURL      string                  // with no slash at its end; empty if unknown
	KeyDocuments   map[string]any          // by path
	Pages          map[string]http.Handler // by pattern
}

// API serves all routes.
type API struct {
	Parts
	running context.Context
	mcp     *mcpapi.Server
	routes  http.Handler
	cors    *cors.Cors
	metrics *metrics
	sockets sync.WaitGroup

	publicOrigin string
}

// New returns the API. Once the context ends, so do sockets; other requests run to their end.
func New(ctx context.Context, parts Parts) *API {
	a := &API{
		Parts: parts, running: ctx, mcp: mcpapi.New(parts.Engine), cors: newCORS(parts.CORSOrigins, parts.Local),
		metrics: newMetrics(parts.DB, parts.Engine.Rates.OpenStreams), publicOrigin: originOf(parts.PublicURL),
	}
	plain := a.plain(plainapi.Routes(parts.Directory, parts.Engine))
	mux := http.NewServeMux()
	mux.Handle("/graphql", a.admit(a.serveGraphQL))
	mux.Handle("/mcp", a.admit(a.serveMCP))
	mux.Handle("/api/v1/", plain)
	mux.Handle("/badge/", plain)
	for path, file := range guides.Handlers(parts.PublicURL) {
		mux.Handle("GET "+path, a.plain(file))
	}
	for pattern, page := range parts.Pages {
		mux.Handle(pattern, page)
	}
	for path, document := range parts.KeyDocuments {
		mux.Handle("GET "+path, a.plain(plainapi.Document(document)))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeHealth(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", a.serveReadiness)
	a.routes = a.guardHost(a.cors.Handler(mux))
	return a
}

// handler serves an admitted request, or returns why it does not.
type handler func(http.ResponseWriter, *http.Request, *engine.Call) error

// admit puts a route under the tokens and rate limits.
func (a *API) admit(serve handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Authorization")
		client, err := a.Engine.Admit(r.Context(), r.Header.Get("Authorization"))
		if err == nil {
			call := a.Engine.NewCall(client)
			defer call.Release()
			err = serve(w, r, call)
		}
		if err != nil {
			writeRefusal(w, r, a.Engine.Refuse(r.Context(), err))
		}
	}
}

// plain admits a route that does not use the engine, and gives it the same time limit and compression.
func (a *API) plain(next http.Handler) http.Handler {
	next = gzhttp.GzipHandler(next)
	return a.admit(func(w http.ResponseWriter, r *http.Request, _ *engine.Call) error {
		ctx, cancel := context.WithTimeoutCause(r.Context(), limits.RequestTimeout, limits.ErrTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
		return nil
	})
}

func (a *API) serveReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	switch {
	case a.running.Err() != nil:
		writeHealth(w, http.StatusServiceUnavailable, "shutting down")
	case a.DB.Ping(ctx) != nil:
		writeHealth(w, http.StatusServiceUnavailable, "the database does not answer")
	default:
		writeHealth(w, http.StatusOK, "ok")
	}
}

func writeHealth(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Cache-Control", "no-store")
	send.Body(w, status, "text/plain", []byte(text+"\n"))
}
