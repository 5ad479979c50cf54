package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const (
	traceID, callerID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	traceparent       = "00-" + traceID + "-" + callerID + "-01"
	typename          = `{"query": "query Hello { __typename }"}`
)

// collector takes OTLP over HTTP.
type collector struct {
	mutex        sync.Mutex
	raw          string
	key, service string
	spans        []*otlp.Span
}

func startCollector(t *testing.T) *collector {
	c := &collector{}
	listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		assert.Equal(t, "/v1/traces", r.URL.Path)
		body, _ := io.ReadAll(r.Body)
		var data otlp.TracesData // the same on the wire as the service's request
		assert.NoError(t, proto.Unmarshal(body, &data))
		c.raw, c.key = c.raw+string(body), r.Header.Get("Api-Key")
		for _, resource := range data.ResourceSpans {
			c.service = attribute(resource.Resource.Attributes, "service.name")
			c.spans = append(c.spans, resource.ScopeSpans[0].Spans...)
		}
	}))
	t.Cleanup(listener.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", listener.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "600000") // so that only the shutdown sends
	return c
}

func attribute(list []*common.KeyValue, key string) string {
	if i := slices.IndexFunc(list, func(a *common.KeyValue) bool { return a.Key == key }); i >= 0 {
		return list[i].Value.GetStringValue()
	}
	return ""
}

// children returns the spans below one, by name.
func (c *collector) children(parent string) map[string]*otlp.Span {
	found := map[string]*otlp.Span{}
	for _, span := range c.spans {
		if hex.EncodeToString(span.ParentSpanId) == parent {
			found[span.Name] = span
		}
	}
	return found
}

func idOf(span *otlp.Span) string { return hex.EncodeToString(span.GetSpanId()) }

func TestSpansLeadFromTheCallerToEachStatementAndHoldNoSecret(t *testing.T) {
	for system, database := range map[string]func(testing.TB) string{"sqlite": databasetest.SQLite, "postgresql": databasetest.Postgres} {
		t.Run(system, func(t *testing.T) {
			c := startCollector(t)
			t.Setenv("OTEL_SERVICE_NAME", "repute-eu")
			t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "api-key=opens,Bearer hush")
			s := startServer(t, database(t))

			name := "Join" + strings.Repeat("n", 100)
			registered := gjson.Get(s.send(http.MethodPost, "/graphql", `{"variables": {"bio": "hush"}, "query":
				"mutation `+name+`($bio: String) { hush: registerAgent(input: {handle: \"hush\", profile: {bio: $bio}}) { token claimCode } }"}`,
				"Traceparent", traceparent, "Tracestate", "vendor=hush").body, "data.hush")
			token, code := registered.Get("token").Str, registered.Get("claimCode").Str
			require.NotEmpty(t, code)
			s.send(http.MethodPost, "/graphql", `{"query": "{ agent(handle: \"hush\") { hush } }"}`, "Authorization", "Bearer "+token)
			s.send(http.MethodPost, "/graphql", `{"query": "{ leaderboard(board: USAGE, after: \"hush\") { totalCount } }"}`)
			s.send(http.MethodPost, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
				"params": {"name": "get_my_status", "arguments": {"token": "`+token+`"}}}`)
			for _, path := range []string{"/agents/hush?hush", "/hush", "/badge/hush/usage.svg", "/sign-in/oidc/callback?code=hush", "/healthz"} {
				s.send(http.MethodGet, path, "")
			}
			s.send("hush", "/graphql", "")
			socket, _, err := websocket.Dial(t.Context(), s.url+"/graphql", //nolint:bodyclose // the library does
				&websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
			require.NoError(t, err)
			for _, message := range []string{
				`{"type": "connection_init", "payload": {"Authorization": "Bearer ` + token + `"}}`,
				`{"type": "subscribe", "id": "hush", "payload": {"query": "subscription { agentUpdated(handle: \"hush\") { handle } }"}}`,
			} {
				require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(message)))
				_, _, err = socket.Read(t.Context())
				require.NoError(t, err)
			}
			require.NoError(t, socket.CloseNow())
			log := s.stop()

			assert.Equal(t, []string{"repute-eu", "opens"}, []string{c.service, c.key})
			for _, secret := range []string{"hush", token, code, "healthz"} {
				assert.NotContains(t, c.raw, secret)
				assert.NotContains(t, log, secret)
			}
			assert.Contains(t, log, "ignored a bad OTEL_ variable")
			assert.Equal(t, name[:64], gjson.Get(log, `..#(trace_id=="`+traceID+`").operation`).Str)

			request := c.children(callerID)["POST /graphql"]
			require.NotNil(t, request)
			assert.Equal(t, traceID, hex.EncodeToString(request.TraceId))
			operation := c.children(idOf(request))["mutation registerAgent"]
			require.NotNil(t, operation)
			assert.Equal(t, name[:64], attribute(operation.Attributes, "graphql.operation.name"))
			statements := c.children(idOf(operation))
			for _, verb := range []string{"BEGIN", "INSERT", "COMMIT"} {
				require.Contains(t, statements, verb)
				assert.Equal(t, system, attribute(statements[verb].Attributes, "db.system.name"))
			}
			assert.Contains(t, attribute(statements["INSERT"].Attributes, "db.query.text"), "INSERT INTO")

			roots := c.children("")
			assert.Contains(t, c.children(idOf(roots["POST /mcp"])), "query viewer")
			require.Contains(t, roots, "websocket operation")
			assert.Equal(t, roots["GET websocket"].GetSpanId(), roots["websocket operation"].Links[0].SpanId)
			assert.Len(t, c.children(idOf(roots["websocket operation"])), 1, "the token's check, and no update")
			assert.True(t, slices.ContainsFunc(c.spans, func(span *otlp.Span) bool {
				return span.Name == "query leaderboard" && attribute(span.Attributes, "error.type") == "BAD_USER_INPUT"
			}))
		})
	}
}

func TestTracingStaysOffUnlessAskedFor(t *testing.T) {
	for name, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": "", "OTEL_SDK_DISABLED": "TRUE", "OTEL_TRACES_EXPORTER": "none", "OTEL_TRACES_SAMPLER": "always_off",
	} {
		t.Run(name, func(t *testing.T) {
			c := startCollector(t)
			t.Setenv(name, value)
			s := startServer(t, databasetest.SQLite(t))
			s.send(http.MethodPost, "/graphql", typename, "Traceparent", traceparent)
			assert.Equal(t, "Hello", gjson.Get(s.stop(), `..#(trace_id=="`+traceID+`").operation`).Str)
			assert.Empty(t, c.spans)
		})
	}
}

func TestAnExporterThatCannotWorkStopsTheStart(t *testing.T) {
	for name, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_TRACES_EXPORTER": "zipkin", "OTEL_EXPORTER_OTLP_ENDPOINT": "localhost:4318",
	} {
		t.Run(name, func(t *testing.T) {
			startCollector(t)
			t.Setenv(name, value)
			var complaint strings.Builder
			args := []string{"--listen", "127.0.0.1:0", "--database", databasetest.SQLite(t)}
			assert.NotZero(t, cli.Run(t.Context(), args, cli.Streams{Out: io.Discard, Err: &complaint}, serve))
			assert.Contains(t, complaint.String(), name+" must be")
		})
	}
}
