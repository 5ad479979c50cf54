package httpapi_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

const trivial = `{ __typename }`

// A request comes back only after 20 s at this rate, so a test sees none of it.
const fewRequests = 3

func rateLimit(perMinute int) apitest.Option {
	return func(o *app.Options) { o.RateLimit = perMinute }
}

func TestAnAddressSharesOneAllowanceAmongRoutesAndTransports(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(fewRequests), withReplyCache)
	socket := connect(t, site.URL, "")
	assert.Equal(t, http.StatusOK, post(t, site, trivial).Status)
	assert.Equal(t, http.StatusUnauthorized, post(t, site, trivial, bearer("unknown")).Status)

	refused := post(t, site, trivial, headers{"X-Forwarded-For": "192.0.2.1"})
	assert.Equal(t, http.StatusTooManyRequests, refused.Status)
	assert.Equal(t, "RATE_LIMITED", refused.Code())
	seconds, err := strconv.Atoi(refused.Header.Get("Retry-After"))
	require.NoError(t, err)
	assert.InDelta(t, 10.5, seconds, 9.5)
	assert.EqualValues(t, seconds, refused.Get("errors.0.extensions.retryAfter").Int())

	assert.Equal(t, http.StatusTooManyRequests, post(t, site, trivial, bearer("unknown")).Status)
	assert.Equal(t, "RATE_LIMITED", send(t, http.MethodGet, site.URL+"/badge/ada/usage.svg", "").Get("error.code").Str)
	assert.Equal(t, "RATE_LIMITED", send(t, http.MethodGet, site.URL+"/mcp", "").Get("error.data.code").Str)
	socket.subscribe("1", trivial)
	assert.Equal(t, "RATE_LIMITED", socket.receive().Get("payload.0.extensions.code").Str)

	site.Judge.Must(trivial)
	assert.Equal(t, http.StatusOK, send(t, http.MethodGet, site.URL+"/readyz", "").Status)
}

func TestClientsBehindATrustedProxyAreToldApart(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(1), func(o *app.Options) { o.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} })
	from := func(forwarded string) int {
		return post(t, site, trivial, headers{"X-Forwarded-For": forwarded}).Status
	}
	assert.Equal(t, http.StatusOK, from("192.0.2.1"))
	assert.Equal(t, http.StatusOK, from("192.0.2.2"))
	assert.Equal(t, http.StatusTooManyRequests, from("192.0.2.3, 192.0.2.1"))
}

func TestAnAgentGainsNothingByAliasesOrMoreTokens(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(fewRequests))
	ada := site.Register("ada")
	edits := func(count int) string {
		return `mutation {` + numbered(count, ` a%d: updateProfile(input: {bio: "%d"}) { userErrors { message } }`) + `}`
	}
	ada.Must(edits(fewRequests))
	assert.Equal(t, "RATE_LIMITED", site.Issue(account.TokenRequest{Role: auth.Agent, Agent: new("ada")}).Do(trivial).Code())
	assert.Equal(t, "LIMIT_EXCEEDED", site.Register("grace").Do(edits(fewRequests+1)).Code())
}

func TestRegistrationIsTighter(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(1200))
	const each = 5
	var newest *apitest.Client
	for round := range ratelimit.RegistrationsPerHour / each {
		made := site.Anonymous.Must(`mutation {` + numbered(each, ` a%d: registerAgent(input: {handle: "a%d-`+strconv.Itoa(round)+`"}) { token }`) + `}`)
		newest = site.As(made.Get("a0.token").Str)
	}
	const oneMore = `mutation { registerAgent(input: {handle: "ada"}) { token } }`
	assert.Equal(t, "RATE_LIMITED", site.Anonymous.Do(oneMore).Code())
	assert.Equal(t, "RATE_LIMITED", newest.Do(oneMore).Code())
	setBio(newest, "all else still works")
	site.Admin.Must(oneMore)
}

func TestALargeRequestPaysForItsSizeEvenIfItIsRefused(t *testing.T) {
	padding := strings.Repeat("a", 5*ratelimit.BytesPerRequest)
	invalid := `{ auditLog(action: "` + padding + `") { nodes { at } } }`
	for name, refused := range map[string]func(*pipeSite) string{
		"POST": func(site *pipeSite) string { return site.post(invalid).Raw },
		"GET": func(site *pipeSite) string {
			return site.do(newRequest(site.t, http.MethodGet, pipeOrigin+"/graphql?query="+padding, ""))
		},
		"broken JSON": func(site *pipeSite) string {
			return site.do(newRequest(site.t, http.MethodPost, pipeOrigin+"/graphql", padding))
		},
		"MCP": func(site *pipeSite) string {
			call := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
				"params": {"name": "get_agent", "arguments": {"handle": ["` + padding + `"]}}}`
			return site.do(newRequest(site.t, http.MethodPost, pipeOrigin+"/mcp", call, asMCP))
		},
	} {
		t.Run(name, func(t *testing.T) {
			onPipes(t, func(t *testing.T, site *pipeSite) {
				assert.Contains(t, refused(site), "errors")
				assert.Equal(t, 60-6, site.spendAll())
				time.Sleep(3 * time.Second)
				assert.Contains(t, refused(site), "RATE_LIMITED", "three requests are too few")
			}, rateLimit(60))
		})
	}
}

func TestAShortQueryPaysForItsValidation(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		query := `{ unknown ` + strings.Repeat("a: __typename b: __typename ", 240) + `}` // 57,360 pairs
		assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", codeOf(site.post(query)))
		assert.Equal(t, 60-1-7, site.spendAll())
		time.Sleep(3 * time.Second)
		assert.EqualValues(t, 6, site.post(query).Get("errors.0.extensions.retryAfter").Int())
	}, rateLimit(60))
}

func TestASocketsMessagesPayForTheirSize(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		padding := strings.Repeat("a", 5*ratelimit.BytesPerRequest)
		socket := site.socket().initialize("")
		socket.subscribe("1", padding)
		assert.Equal(t, "error", socket.receive().Get("type").Str)
		assert.Equal(t, 60-1-6, site.spendAll())
		socket.send(vars{"type": "ping", "payload": padding})
		assert.Equal(t, websocket.StatusTryAgainLater, socket.closeCode())
	}, rateLimit(60))
}

func TestAHashPaysForAQueryThatMustBeCompiledAgain(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		// This is too large to be kept in its compiled form.
		query := `query Small { __typename } query Large { nodes(ids: [` + strings.Repeat("1 ", 45_000) + `]) { id } }`
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(query)))
		for _, text := range []string{query, ""} {
			request := vars{
				"query": text, "operationName": "Small",
				"extensions": vars{"persistedQuery": vars{"version": 1, "sha256Hash": hash}},
			}
			time.Sleep(time.Minute)
			reply := site.do(newRequest(t, http.MethodPost, pipeOrigin+"/graphql", encode(t, request)))
			assert.JSONEq(t, `{"data": {"__typename": "Query"}}`, reply)
			assert.Equal(t, 60-1-11, site.spendAll())
		}
	}, rateLimit(60))
}
