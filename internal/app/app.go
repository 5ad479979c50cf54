// Package app builds every part of a server, and runs them.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth/provider"
	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/replycache"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/httpapi"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/profile/live"
	"github.com/agentrepute/repute/internal/site"
)

// Options is a server's settings. The zero value of each is a working one.
type Options struct {
	SiteName       string
	FeaturedSuite  string
	PublicURL      string           // with no slash at its end
	SigningKeys    []credential.Key // the first signs
	Demo           bool             // judge the demo's puzzles, and sign with a throw-away key if there is no other
	Registration   account.Mode
	AgentsPerOwner int
	Providers      []*provider.Provider
	CORSOrigins    []string // none means any, or on a local server those on loopback
	RateLimit      int      // requests a minute for each client; 0 turns all rate limits off
	TrustedProxies httpapi.Proxies
	ReplyCache     bool
	Logger         *slog.Logger
	Tracer         trace.Tracer // nil turns tracing off

	localURL string // stands in for a missing PublicURL, in badges and a demo's credentials
	local    bool   // it listens on loopback, and nothing says that a proxy stands in front
}

// New builds the API on a database. Its subscriptions are served until the context ends.
func New(ctx context.Context, db *database.DB, options Options) *httpapi.API {
	logger := telemetry.Logger(cmp.Or(options.Logger, slog.Default()))
	resolver := NewResolver(db)
	policy := account.Policy{
		Registration: options.Registration, AgentsPerOwner: options.AgentsPerOwner, PublicURL: options.PublicURL,
	}
	resolver.Accounts.Policy, resolver.Arena.Policy = policy, policy
	var keyDocuments map[string]any
	if len(options.SigningKeys) > 0 {
		resolver.Issuer = credential.NewIssuer(cmp.Or(options.PublicURL, options.localURL), options.SigningKeys, db.Now)
		keyDocuments = resolver.Issuer.KeyDocuments()
	}
	parts := engine.Parts{
		Schema:   graph.NewSchema(resolver),
		Accounts: resolver.Accounts,
		Live:     resolver.Live,
		Rates:    ratelimit.New(options.RateLimit, time.Now),
		Logger:   logger,
	}
	if options.ReplyCache {
		parts.Replies = replycache.New[*engine.Reply](db.PublicChanges)
	}
	resolver.Live.Start(ctx, logger)
	e := engine.New(ctx, parts)
	pages := site.New(e, site.Options{
		Name: options.SiteName, FeaturedSuite: options.FeaturedSuite,
		PublicURL: options.PublicURL, LocalURL: options.localURL, Providers: options.Providers,
	})
	return httpapi.New(ctx, httpapi.Parts{
		Engine: e, Directory: resolver.Directory, DB: db, KeyDocuments: keyDocuments, Pages: pages.Routes(),
		CORSOrigins: options.CORSOrigins, TrustedProxies: options.TrustedProxies, PublicURL: options.PublicURL,
		Tracer: options.Tracer, Local: options.local,
	})
}

// NewResolver builds the use cases.
func NewResolver(db *database.DB) *graph.Resolver {
	directory, competitions, accounts := profile.NewDirectory(db), arena.New(db), account.New(db)
	accounts.Directory, competitions.Directory = directory, directory
	return &graph.Resolver{
		Accounts:  accounts,
		Arena:     competitions,
		Directory: directory,
		Live:      live.New(directory, competitions, accounts),
	}
}
