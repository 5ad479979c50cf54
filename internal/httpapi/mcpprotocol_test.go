package httpapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// batchOf repeats listTools, with ids from 1 up.
func batchOf(count int) string {
	messages := make([]string, count)
	for i := range messages {
		messages[i] = strings.Replace(listTools, `"id": 1`, fmt.Sprintf(`"id": %d`, i+1), 1)
	}
	return "[" + strings.Join(messages, ",") + "]"
}

func toolCall(id int, name string, arguments vars) vars {
	return vars{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": vars{"name": name, "arguments": arguments}}
}

func TestABatchHoldsOnlyOneLargeReply(t *testing.T) {
	t.Parallel()
	site := start(t, rateLimit(1200))
	site.Judge.CreateChallenges("coding", 50, vars{"practice": true, "brief": strings.Repeat("a", 5000)})
	var batch []vars
	for id := range 10 {
		batch = append(batch, toolCall(id, "list_challenges", vars{"first": 100}))
	}
	reply := send(t, http.MethodPost, site.URL+"/mcp", encode(t, batch), asMCP)
	// Each reply has 250,000 bytes of briefs, so the third passes 512 KiB.
	assert.Equal(t, "[50,50,50]", reply.Get("#(result.structuredContent)#.result.structuredContent.challenges.nodes.#").Raw)
	refusals := reply.Get("#(result.isError==true)#.result.content.0.text").Array()
	require.Len(t, refusals, 7)
	assert.Contains(t, refusals[0].Str, "send this call again on its own")
}

func TestEachMessageOfABatchIsAnsweredForItsOwnToken(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		batch := []vars{{"jsonrpc": "2.0", "method": "notifications/initialized"}}
		for id, token := range []string{site.Register("ada").Token, "", site.Register("grace").Token, ""} {
			batch = append(batch, toolCall(id, "get_my_status", vars{"token": token}))
		}
		reply := send(t, http.MethodPost, site.URL+"/mcp", encode(t, batch), asMCP, headers{"Mcp-Protocol-Version": "2025-03-26"})
		require.Len(t, reply.Array(), 4, reply.Raw)
		for id, handle := range []string{"ada", "", "grace", ""} {
			assert.Equal(t, handle, reply.Get(fmt.Sprintf("#(id==%d).result.structuredContent.viewer.agent.handle", id)).Str)
		}
		assert.Equal(t, "no-store", reply.Header.Get("Cache-Control"))
	}, rateLimit(1200))
}

func TestEveryRefusalAtMCPIsAJSONRPCError(t *testing.T) {
	t.Parallel()
	site := start(t, func(o *app.Options) { o.CORSOrigins = []string{"https://app.example"} })
	check := func(reply apitest.Reply, status, code int, id string) {
		t.Helper()
		assert.Equal(t, status, reply.Status, reply.Raw)
		assert.Equal(t, "application/json", reply.Header.Get("Content-Type"))
		assert.Equal(t, fmt.Sprintf(`["2.0",%s,%d]`, id, code), reply.Get("[jsonrpc,id,error.code]").Raw)
		assert.NotEmpty(t, reply.Get("error.message").Str)
	}
	try := func(body string, more ...headers) apitest.Reply {
		return send(t, http.MethodPost, site.URL+"/mcp", body, append([]headers{asMCP}, more...)...)
	}
	const invalid, refused = -32600, -32000
	check(try(`{"jsonrpc"`), 400, -32700, "null")
	check(try(``), 400, -32700, "null")
	check(try(`{"jsonrpc": "2.0", "id": "a", "method": "unknown"}`), 400, -32601, `"a"`)
	check(try(`{"id": {}}`), 400, invalid, "null")
	check(try(`[]`), 400, invalid, "null")
	check(try(batchOf(11)), 400, invalid, "null")
	for _, same := range []string{"1", "1.0", "1.5"} { // the SDK drops a fraction
		check(try(strings.Replace(batchOf(3), `"id": 3`, `"id": `+same, 1)), 400, invalid, "null")
	}
	check(try(batchOf(2), headers{"Mcp-Protocol-Version": "2025-06-18"}), 400, invalid, "null")
	check(try(`{"a":`+strings.Repeat("[", 30)+strings.Repeat("]", 30)+"}"), 400, invalid, "null")
	check(try(listTools, headers{"Mcp-Protocol-Version": "2020-01-01"}), 400, invalid, "1")
	check(try(listTools, headers{"Accept": "text/html"}), 400, invalid, "1")
	check(try(listTools, bearer("unknown")), 401, refused, "null")
	check(try(listTools, headers{"Origin": "https://other.example"}), 403, refused, "null")
	check(send(t, http.MethodGet, site.URL+"/mcp", "", asMCP), 405, refused, "null")
	check(try(listTools+strings.Repeat(" ", 2<<20)), 413, refused, "null")
	check(try(listTools, headers{"Content-Type": "text/plain"}), 415, refused, "null")
	assert.Len(t, try(batchOf(10), headers{"Origin": "https://app.example"}).Array(), 10)

	site = start(t, rateLimit(fewRequests))
	check(try(batchOf(fewRequests+1)), 400, invalid, "null")
	limited := try(batchOf(fewRequests))
	check(limited, 429, refused, "null")
	assert.Equal(t, `["RATE_LIMITED",`+limited.Header.Get("Retry-After")+`]`, limited.Get("error.data.[code,retryAfter]").Raw)
}
