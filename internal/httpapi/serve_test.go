package httpapi_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/engine/limits"
)

func registering(handle string) string {
	return `mutation { registerAgent(input: {handle: "` + handle + `"}) { agent { handle } } }`
}

var asEvents = headers{"Accept": "text/event-stream"}

func TestSlowSubscribersAreDroppedAndBlockNobody(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		require.NoError(t, site.request(watching("ada"), asEvents).Write(site.dial()))
		site.socket().initialize("").subscribe("1", watching("ada"))
		attentive := site.socket().initialize("")
		attentive.subscribe("1", watching("ada"))
		attentive.receive()
		assert.Contains(t, site.metrics(), "repute_open_streams 5\n")

		site.post(registering("ada"))
		began := time.Now()
		assert.Equal(t, "ada", attentive.receive().Get("payload.data.agentUpdated.handle").Str)
		assert.Less(t, time.Since(began), time.Second)

		attentive.CloseRead(t.Context()) // goes on answering pings
		time.Sleep(limits.WriteTimeout + time.Second)
		assert.Contains(t, site.metrics(), "repute_open_streams 2\n")
	})
}

func TestAQuietStreamOutlivesEveryTimeOut(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		events := make(chan string)
		go func() { events <- site.do(site.request(watching("ada"), asEvents)) }()
		time.Sleep(limits.IdleTimeout + time.Second)
		site.post(registering("ada"))
		time.Sleep(time.Second)
		site.stop()
		text := <-events
		assert.Contains(t, text, "\n:\n\n", "keep-alives")
		assert.Contains(t, text, `"handle":"ada"`)
		assert.NotContains(t, text, "event: complete", "the client should reconnect")
	})
}

func TestSlowSendersAreCutOff(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		answer := func(start string) string {
			conn := site.dial()
			_, _ = io.WriteString(conn, start)
			text, _ := io.ReadAll(conn)
			return string(text)
		}
		began := time.Now()
		answer("POST /graphql HTTP/1.1\r\n")
		assert.Equal(t, limits.HeaderTimeout, time.Since(began))

		text := answer("POST /graphql HTTP/1.1\r\nHost: repute.test\r\nContent-Type: application/json\r\nContent-Length: 100\r\n\r\n{")
		assert.Contains(t, text, "408 Request Timeout")
		assert.Contains(t, text, "LIMIT_EXCEEDED")
		assert.EqualValues(t, 4408, site.socket().closeCode())
	})
}

func TestAReplyThatNobodyReadsIsGivenUp(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		conn := site.dial()
		require.NoError(t, site.request(trivial).Write(conn))
		time.Sleep(limits.WriteTimeout + time.Second)
		text, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Empty(t, text)
	})
}

func TestARequestHasATimeLimit(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		defer site.blockWrites()()
		reply := site.post(registering("ada"))
		assert.Equal(t, "LIMIT_EXCEEDED", codeOf(reply))
		assert.Contains(t, reply.Get("errors.0.message").Str, "time limit")
	})
}

func TestWorkStopsWhenTheClientLeaves(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		release := site.blockWrites()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		socket := site.socket().initialize("")
		socket.subscribe("1", registering("grace"))
		site.do(site.request(registering("ada"), headers{"X-Request-Id": "left"}).WithContext(ctx))
		require.NoError(t, socket.CloseNow())
		synctest.Wait()
		release()

		assert.Equal(t, "[]", site.post(`{ agents { nodes { id } } }`).Get("data.agents.nodes").Raw)
		assert.EqualValues(t, 499, site.log.request(t, "left").Get("status").Int())
		assert.NotContains(t, site.log.String(), `"level":"ERROR"`)
	})
}

func TestStoppingFinishesWritesAndEndsSubscriptions(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		watcher := site.socket().initialize("")
		watcher.subscribe("1", watching("ada"))
		watcher.receive()
		release := site.blockWrites()
		writer := site.socket().initialize("")
		writer.subscribe("1", registering("grace"))
		var posting sync.WaitGroup
		posting.Go(func() {
			assert.Equal(t, "ada", site.post(registering("ada")).Get("data.registerAgent.agent.handle").Str)
		})
		synctest.Wait()

		began := time.Now()
		site.stop()
		assert.Equal(t, websocket.StatusGoingAway, watcher.closeCode())
		assert.Zero(t, time.Since(began))

		release()
		posting.Wait()
		time.Sleep(time.Second)
		select {
		case <-site.stopped:
			assert.Fail(t, "Serve returned before a socket had its reply")
		default:
		}
		assert.Equal(t, "grace", writer.receive().Get("payload.data.registerAgent.agent.handle").Str)
		assert.Equal(t, websocket.StatusGoingAway, writer.closeCode())
		<-site.stopped
		assert.Less(t, time.Since(began), 2*time.Second)
	})
}

func TestAPanicIsAnInternalError(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		site.post(registering("ada"))
		site.panicky.Store(true)
		const profile = `{ agent(handle: "ada") { id } }`
		for name, text := range map[string]string{
			"in a resolver":     site.post(profile).Raw,
			"before execution":  site.do(site.request(profile, bearer("any"))),
			"in a subscription": site.do(site.request(watching("ada"), asEvents)),
		} {
			assert.Contains(t, text, `"code":"INTERNAL"`, name)
			assert.NotContains(t, text, "clock", name)
		}
		assert.Equal(t, 3, strings.Count(site.log.String(), "panic: the clock broke"))
		site.panicky.Store(false)
		assert.True(t, site.post(profile).Get("data.agent.id").Exists())
	})
}

func TestReadinessFollowsTheDatabase(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		probe := func(path string) string { return site.do(newRequest(t, http.MethodGet, pipeOrigin+path, "")) }
		assert.Equal(t, "ok\n", probe("/readyz"))
		require.NoError(t, site.db.Close())
		assert.Equal(t, "the database does not answer\n", probe("/readyz"))
		assert.Equal(t, "ok\n", probe("/healthz"))
	})
}

func TestLogsAndMetricsHoldNoValueThatAClientWrote(t *testing.T) {
	onPipes(t, func(t *testing.T, site *pipeSite) {
		token := site.post(`mutation { private: registerAgent(input: {handle: "private", profile: {bio: "private"}}) { token } }`).Get("data.private.token").Str
		site.do(site.request(`query Named { private: agent(handle: "private") { id } }`, bearer(token), headers{"X-Request-Id": "from-proxy"}))
		site.do(site.request(`{ private }`, headers{"X-Request-Id": "private words"}))
		site.do(site.request(trivial, bearer("private")))
		for _, path := range []string{"/graphql?query=private", "/private", "/badge/private/usage.svg", "//private", "/api/v1/private"} {
			site.do(newRequest(t, http.MethodGet, pipeOrigin+path, ""))
			site.do(newRequest(t, "private", pipeOrigin+path, ""))
		}

		metrics := site.metrics()
		assert.NotContains(t, metrics+site.log.String(), "private")
		assert.NotContains(t, site.log.String(), token)
		line := site.log.request(t, "from-proxy")
		assert.Equal(t, `["/graphql",200,"Named","agent"]`, line.Get("[route,status,operation,field]").Raw)
		assert.Contains(t, line.Get("token_id").Str, "token:")
		assert.Contains(t, metrics, `repute_operations_total{code="OK",field="agent"} 1`)
		assert.Contains(t, metrics, `repute_requests_total{route="/graphql",status="401"} 1`)
	})
}
