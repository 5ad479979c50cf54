package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/cors"

	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
)

var (
	errHost = withStatus(http.StatusForbidden, fault.New(fault.Forbidden,
		"this server answers only to localhost; to reach it by another name, set --public-url or --trusted-proxies"))
	errOrigin = withStatus(http.StatusForbidden,
		fault.New(fault.Forbidden, "this origin is neither that of --public-url nor among --cors-origins"))
)

// newCORS lets any page call a public server, and only its own machine's pages a local one, unless origins are listed.
func newCORS(listed []string, local bool) *cors.Cors {
	options := cors.Options{
		AllowedOrigins: listed,
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"Etag", "Retry-After", requestIDHeader, rateLimitHeader, policyHeader, costHeader},
		MaxAge:         int((2 * time.Hour).Seconds()),
	}
	if local && len(listed) == 0 {
		options.AllowOriginFunc = func(origin string) bool { return isLoopback(hostOf(origin)) }
	}
	return cors.New(options)
}

// guardHost keeps a local server from a page that has pointed its own name at loopback, and so needs no CORS.
func (a *API) guardHost(next http.Handler) http.Handler {
	if !a.Local {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "" && !isLoopback(r.Host) { // only HTTP/1.0 may leave it out, as some health checks do
			// The metrics' listener reports no requests, so its context has none.
			ctx := telemetry.With(r.Context(), cmp.Or(telemetry.From(r.Context()), &telemetry.Request{}))
			writeRefusal(w, r, a.Engine.Refuse(ctx, errHost))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// mayCallMCP holds if a request has no origin, the site's, or a listed one. An origin that only matches the Host
// header could be such a page's, unless it is on loopback.
func (a *API) mayCallMCP(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || origin == a.publicOrigin || hostOf(origin) == r.Host && isLoopback(r.Host) ||
		len(a.CORSOrigins) > 0 && a.cors.OriginAllowed(r)
}

// originOf is a URL's origin as a browser sends it, or empty.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

func hostOf(origin string) string {
	_, host, _ := strings.Cut(origin, "://")
	return host
}

// isLoopback takes a host with or without a port.
func isLoopback(host string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || parseAddress(name).IsLoopback()
}
