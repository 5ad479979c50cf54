// Package httpapi puts the GraphQL schema on HTTP.
package httpapi

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/rs/cors"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/explorer"
	"github.com/agentrepute/repute/internal/plainapi"
)

// Options configures the API. The zero value of each is a working setting.
type Options struct {
	RegistrationClosed bool
	Logger             *slog.Logger
}

// New returns all routes. Its background work ends with the context.
func New(ctx context.Context, db *database.DB, options Options) http.Handler {
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	resolver := graph.NewResolver(db, options.RegistrationClosed)
	go resolver.Live.Run(ctx, options.Logger)

	server := handler.New(graph.NewSchema(resolver))
	server.AddTransport(transport.Websocket{Implementation: transport.CoderWebsocketImplementation{AcceptOptions: websocket.AcceptOptions{InsecureSkipVerify: true}}})
	server.AddTransport(transport.SSE{})
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.Use(extension.Introspection{})
	server.Use(&graph.StrictVariables{})
	present := graph.ErrorPresenter(options.Logger)
	server.SetErrorPresenter(present)

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", explorer.Handler())
	plain := plainapi.Routes(resolver, options.Logger)
	mux.Handle("/api/v1/", plain)
	mux.Handle("/badge/", plain)
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if db.Ping(r.Context()) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
		if header := r.Header.Get("Authorization"); header != "" {
			caller, err := resolver.Accounts.Authenticate(r.Context(), strings.TrimPrefix(header, "Bearer "))
			if err != nil {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusUnauthorized)
				_ = json.NewEncoder(w).Encode(graphql.Response{Errors: gqlerror.List{present(r.Context(), err)}})
				return
			}
			r = r.WithContext(auth.With(r.Context(), caller))
		}
		server.ServeHTTP(w, r)
	})
	return cors.AllowAll().Handler(mux)
}
