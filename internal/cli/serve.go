package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/database"
)

const demoDatabase = "repute-demo.db"

// Serve is the flags of the server.
type Serve struct {
	Listen   string `default:"127.0.0.1:8080" help:"The address to listen on."`
	Database string `placeholder:"FILE|URL" help:"${databaseHelp} (default: repute.db, or repute-demo.db with --demo)."`
	PoolSize int    `default:"10" help:"The most database connections to hold."`
	Demo     bool   `help:"${demoHelp}"`

	SiteName      string `placeholder:"NAME" help:"The name on the site's pages (default: Repute)."`
	FeaturedSuite string `placeholder:"SLUG" help:"${featuredHelp}"`

	Registration   *account.Mode  `enum:"claimed,open,closed" placeholder:"MODE" help:"${registrationHelp}"`
	AgentsPerOwner agentsPerOwner `default:"${agentsPerOwner}" help:"The most agents for one owner, up to 20."`
	SignIn         SignIn         `embed:""`

	PublicURL      publicURL `placeholder:"URL" help:"Where the public reaches the site, for links and credentials."`
	SigningKeys    []string  `name:"signing-key" placeholder:"FILE" help:"${signingKeyHelp}"`
	CORSOrigins    origins   `name:"cors-origins" placeholder:"ORIGIN" help:"${originsHelp}"`
	RateLimit      uint32    `default:"1200" placeholder:"N" help:"${rateLimitHelp} (default: ${default})."`
	TrustedProxies proxies   `placeholder:"ADDRESS|CIDR" help:"The proxies whose X-Forwarded-For names the client."`
	ReplyCache     bool      `default:"true" help:"${replyCacheHelp}"`
	MetricsListen  string    `placeholder:"ADDRESS" help:"Serve Prometheus metrics at /metrics on this address."`
	LogLevel       string    `default:"info" enum:"debug,info,warn,error" help:"${logLevelHelp}"`
}

// serveHelp is what does not fit in a tag.
var serveHelp = kong.Vars{
	"databaseHelp": "A SQLite file or a postgres:// URL",
	"demoHelp":     "Fill an empty database with made-up agents, judge its challenges, and sign with a throw-away key.",
	"featuredHelp": "The suite to rank on the front page (default: the only suite, or else the adjusted score).",
	"registrationHelp": "claimed: anyone may register, but entering a ranked challenge takes an owner " +
		"or an admin's token. open: any agent may enter. closed: only admins register agents and owners " +
		"(default: claimed, or open with --demo).",
	"agentsPerOwner": strconv.Itoa(account.DefaultAgentsPerOwner),
	"signingKeyHelp": "A P-256 key in PEM to sign credentials with. Of several, the first signs and all are published.",
	"originsHelp": "The web origins that may call the API and MCP (default: any may call the API, or only those " +
		"on localhost if the server is on loopback with neither --public-url nor --trusted-proxies).",
	"rateLimitHelp":  "Requests a minute for each client; 0 turns all rate limits off",
	"replyCacheHelp": "Share replies to anonymous queries for a moment; --reply-cache=false turns it off.",
	"logLevelHelp":   "The least level to log; info has a line for each request.",
}

// items splits a flag's value at commas, spaces or both. kong would keep the spaces.
func items(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// proxies are networks, or single addresses.
type proxies []netip.Prefix

func (p *proxies) UnmarshalText(text []byte) error {
	for _, item := range items(text) {
		network, err := netip.ParsePrefix(item)
		if address, notAddress := netip.ParseAddr(item); notAddress == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is neither an IP address nor a network such as 10.0.0.0/8", item)
		}
		*p = append(*p, network)
	}
	return nil
}

var originForm = regexp.MustCompile(`^(\*|[a-z][a-z0-9+.-]*://[^/\s?#]+)$`)

// origins are web origins as a browser sends them: without their schemes' default ports.
type origins []string

// UnmarshalText refuses an origin that no browser would send, and that so would never match.
func (o *origins) UnmarshalText(text []byte) error {
	for _, item := range items(text) {
		if !originForm.MatchString(item) {
			return fmt.Errorf("%q must be a scheme and a host with no path, such as https://example.com", item)
		}
		scheme, _, _ := strings.Cut(item, "://")
		*o = append(*o, strings.TrimSuffix(item, map[string]string{"http": ":80", "https": ":443"}[scheme]))
	}
	return nil
}

// publicURLForm leaves out all that would need escaping in a page, a command or a DID.
var publicURLForm = regexp.MustCompile(`^https?://[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?(/[\w-][\w.-]*)*/?$`)

// publicURL has no slash at its end.
type publicURL string

func (u *publicURL) UnmarshalText(text []byte) error {
	if len(text) > 0 && !publicURLForm.Match(text) {
		return fmt.Errorf("%q must be http:// or https://, a host in lower case "+
			"and at most a port and a plain path, such as https://repute.example.com", text)
	}
	*u = publicURL(strings.TrimSuffix(string(text), "/"))
	return nil
}

// Options is what the flags say about the API. Its log goes to logs, as lines of JSON.
func (s *Serve) Options(logs io.Writer) (options app.Options, err error) {
	var level slog.Level
	_ = level.UnmarshalText([]byte(s.LogLevel)) // one of the flag's choices
	options = app.Options{
		SiteName: s.SiteName, FeaturedSuite: s.FeaturedSuite, PublicURL: string(s.PublicURL), Demo: s.Demo,
		Registration: s.registration(), AgentsPerOwner: int(s.AgentsPerOwner),
		CORSOrigins: s.CORSOrigins, TrustedProxies: []netip.Prefix(s.TrustedProxies),
		RateLimit: int(s.RateLimit), ReplyCache: s.ReplyCache,
		Logger: slog.New(slog.NewJSONHandler(logs, &slog.HandlerOptions{Level: level})),
	}
	for _, file := range s.SigningKeys {
		key, err := readKey(strings.TrimSpace(file))
		if err != nil {
			return options, err
		}
		options.SigningKeys = append(options.SigningKeys, key)
	}
	if len(s.SigningKeys) > 0 && s.PublicURL == "" && !s.Demo {
		return options, errors.New("--signing-key needs --public-url, which names the issuer")
	}
	options.Providers, err = s.SignIn.providers(s.PublicURL)
	return options, err
}

func (s *Serve) registration() account.Mode {
	switch {
	case s.Registration != nil:
		return *s.Registration
	case s.Demo:
		return account.Open
	}
	return account.Claimed
}

// Run hands over to the server.
func (s *Serve) Run(ctx context.Context, streams Streams, serve ServeFunc) error {
	return serve(ctx, s, streams)
}

func (s *Serve) address() string {
	if s.Demo {
		return cmp.Or(s.Database, demoDatabase)
	}
	return cmp.Or(s.Database, defaultDatabase)
}

// Open opens the server's database, and fills it for a demo.
func (s *Serve) Open(ctx context.Context, logger *slog.Logger) (*database.DB, error) {
	db, err := database.Open(ctx, database.Options{Address: s.address(), PoolSize: s.PoolSize, Logger: logger})
	if err != nil || !s.Demo {
		return db, err
	}
	if err := demo.Fill(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
