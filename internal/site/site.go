// Package site serves the website. A page is a GraphQL operation and a template, both named after it in pages/.
// It is a client of the engine, so it can show nothing that the API would not.
package site

import (
	"cmp"
	"crypto/rand"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzhttp"

	"github.com/agentrepute/repute/internal/auth/provider"
	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/lru"
)

//go:embed pages static
var files embed.FS

// Options is a site's settings. The zero value of each is a working one.
type Options struct {
	Name          string
	FeaturedSuite string
	PublicURL     string // with no slash at its end
	LocalURL      string // stands in for it where an address must be whole; a Host header could be anyone's

	Providers []*provider.Provider // which need the PublicURL
}

// Site serves the pages.
type Site struct {
	Options
	engine    *engine.Engine
	root      string // the public URL's path, which a proxy strips
	version   string // changes with each start, and so with the templates and settings
	templates map[string]func() *template.Template
	featured  atomic.Pointer[board]        // as the front page last found it
	drawings  *lru.Cache[string, *drawing] // by path and query
	origins   http.CrossOriginProtection
}

// New returns a Site.
func New(e *engine.Engine, options Options) *Site {
	options.Name = cmp.Or(options.Name, "Repute")
	s := &Site{Options: options, engine: e, version: rand.Text()[:8]}
	if public, err := url.Parse(options.PublicURL); err == nil {
		s.root = public.Path
		// For a proxy that rewrites the Host. This fails only without a public URL.
		_ = s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	s.drawings = lru.New[string, *drawing](drawingsBytes)
	s.templates = s.parseTemplates()
	s.featured.Store(&adjustedBoard)
	return s
}

// Routes returns the handler of each pattern.
func (s *Site) Routes() map[string]http.Handler {
	routes := map[string]http.Handler{"GET /static/{file}": gzhttp.GzipHandler(http.HandlerFunc(serveStatic))}
	for pattern, page := range map[string]func(*visit) error{
		"GET /{$}":              (*visit).home,
		"GET /boards":           (*visit).boards,
		"GET /boards/{name}":    (*visit).namedBoard,
		"GET /suites/{slug...}": (*visit).suite,
		"GET /tasks":            (*visit).tasks,
		"GET /agents/{handle}":  (*visit).agent,
		"GET /owners/{handle}":  (*visit).owner,
		"GET /search":           (*visit).search,
		"GET /compare":          (*visit).compare,
		"GET /methods":          (*visit).methods,
		"GET /sitemap.xml":      (*visit).sitemap,
		"GET /robots.txt":       (*visit).robots,
	} {
		routes[pattern] = gzhttp.GzipHandler(s.serve(s.admitAnyone, unlessDrawn(page)))
	}
	routes["/"] = gzhttp.GzipHandler(s.serve(s.admitAnyone, (*visit).missing)) // takes every method, so no kept page
	// These are not compressed, as their length could then give a secret away.
	for path, page := range map[string]func(*visit) error{
		"/sign-in":                     (*visit).signIn,
		"/sign-in/{provider}":          (*visit).leaveForProvider,
		"/sign-in/{provider}/callback": (*visit).returnFromProvider,
		"/sign-up":                     (*visit).signUp,
		"/claim":                       (*visit).claimAgent,
		"/account":                     signedIn((*visit).account),
		"/account/agents/{handle}":     asOwner((*visit).ownAgent),
		"/account/results":             asOwner((*visit).ownResults),
		"/account/tokens":              asOwner((*visit).ownTokens),

		"/account/organizations/{slug}": signedIn((*visit).organization),
	} {
		routes["GET "+path], routes["POST "+path] = s.servePrivate(page), s.servePrivate(page)
	}
	routes["POST /sign-out"] = s.servePrivate((*visit).signOut)
	return routes
}

// methods takes its constants from the API, so that they are those of the running models.
func (v *visit) methods() error { return v.showPlain("methods", object{}) }

func (v *visit) missing() error {
	if path, cut := strings.CutSuffix(v.r.URL.EscapedPath(), "/"); cut && path != "" {
		return v.redirect(v.root + path)
	}
	return notFound("There is no page at this address.")
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=3600") // pages ask for them by version
	http.FileServerFS(files).ServeHTTP(w, r)
}

// link is the path of a page, from its segments.
func (s *Site) link(segments ...string) string {
	path := s.root
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// origin is the site's whole address.
func (s *Site) origin() string { return cmp.Or(s.PublicURL, s.LocalURL) }
