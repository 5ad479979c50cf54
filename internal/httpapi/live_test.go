package httpapi_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func watching(handle string) string {
	return `subscription { agentUpdated(handle: "` + handle + `") { handle bio { value } reputation { stats { completionCount { value } } } } }`
}

func setBio(agent *apitest.Client, bio string) {
	agent.Must(`mutation($bio: String) { updateProfile(input: {bio: $bio}) { userErrors { message } } }`, vars{"bio": bio})
}

// watchers is one subscription on each streaming transport.
type watchers map[string]stream

func watch(t *testing.T, origin, token, handle string) watchers {
	all := watchers{}
	for name, over := range streaming {
		all[name] = over(t, origin, token, vars{"query": watching(handle)})
	}
	return all
}

// expect holds the next reply on every transport to a value, as JSON.
func (w watchers) expect(t *testing.T, path, want string) {
	t.Helper()
	for name, updates := range w {
		reply := updates.next(t)
		require.Equal(t, want, reply.Get(path).Raw, "%s: %s", name, reply.Raw)
	}
}

func TestSubscribersSeeOnlyTheAgentsOwnPublicChanges(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replica := apitest.Start(t, site.Address)
		ada, grace := site.Register("ada"), site.Register("grace")
		site.Admin.Must(`mutation { createOrganization(slug: "acme") { userErrors { message } }
			setOrganizationMember(slug: "acme", handle: "ada", member: true) { userErrors { message } } }`)
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.CreateChallenge("@acme/sort", "coding")

		const bio, completions = "data.agentUpdated.bio.value", "data.agentUpdated.reputation.stats.completionCount.value"
		onAda, onGrace := watch(t, replica.URL, "", "ADA"), watch(t, replica.URL, "", "grace")
		onAda.expect(t, "data.agentUpdated.handle", `"ada"`)
		onGrace.expect(t, "data.agentUpdated.handle", `"grace"`)
		round := 0
		unseenActivity := func() {
			site.Advance(time.Minute)
			site.Judge.Record("ada", "@acme/sort", 10, 20, 30)
			site.Judge.Must(apitest.RecordMutation, vars{"inputs": []vars{
				{"agent": "ada", "challenge": "sort", "key": strconv.Itoa(round), "score": 5, "environment": "SANDBOX"},
			}})
			// Once Grace's change has arrived, a poll has seen all of that. An event for Ada would now be next in line.
			round++
			setBio(grace, strconv.Itoa(round))
			onGrace.expect(t, bio, fmt.Sprintf(`"%d"`, round))
		}

		site.Judge.Record("ada", "sort", 80, 90) // below the floor
		unseenActivity()
		third := site.Judge.Record("ada", "sort", 70)
		onAda.expect(t, completions, "3")

		unseenActivity()
		setBio(ada, "hello")
		onAda.expect(t, bio, `"hello"`)

		site.Judge.Void(third...)
		onAda.expect(t, "data.agentUpdated.reputation.stats", "null")
		site.Admin.SetHidden("ada", true)
		onAda.expect(t, "data.agentUpdated", "null")
		site.Admin.SetHidden("ada", false)
		onAda.expect(t, bio, `"hello"`)
	})
}

func TestASubscriberCanWaitForAnAgentToRegister(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		onAda := watch(t, site.URL, "", "ada")
		onAda.expect(t, "data.agentUpdated", "null")
		site.Register("ada")
		onAda.expect(t, "data.agentUpdated.handle", `"ada"`)
	})
}

func TestATokensEndEndsItsSubscriptionsAndSockets(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		others := watch(t, site.URL, site.Judge.Token, "ada")
		others.expect(t, "data.agentUpdated.handle", `"ada"`)

		for _, end := range []func(*apitest.Client){
			func(reader *apitest.Client) {
				id := reader.Must(`{ viewer { tokenInfo { id } } }`).Get("viewer.tokenInfo.id").Str
				site.Admin.Must(`mutation($id: ID!) { revokeToken(id: $id) { userErrors { message } } }`, vars{"id": id})
			},
			func(*apitest.Client) { site.Advance(2 * time.Hour) },
		} {
			reader := site.Issue(account.TokenRequest{Role: auth.Reader, ExpiresAt: new(site.Now().Add(time.Hour))})
			own := watch(t, site.URL, reader.Token, "ada")
			own.expect(t, "data.agentUpdated.handle", `"ada"`)
			byHeader, err := tryDial(t, site.URL, websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + reader.Token}}})
			require.NoError(t, err)
			idle := []socket{connect(t, site.URL, reader.Token), byHeader.initialize("")}

			end(reader)
			own.expect(t, "errors.0.extensions.code", `"UNAUTHENTICATED"`)
			for _, updates := range own {
				updates.requireEnd(t)
			}
			for _, socket := range idle {
				assert.EqualValues(t, 4403, socket.closeCode())
			}
		}

		setBio(ada, "still here")
		others.expect(t, "data.agentUpdated.bio.value", `"still here"`)
	})
}

func TestAnUpdatesErrorHasItsWholePath(t *testing.T) {
	t.Parallel()
	site := start(t)
	site.Register("ada")
	for name, over := range streaming {
		replies := over(t, site.URL, "", vars{"query": `subscription { her: agentUpdated(handle: "ada") { eloHistory(last: 101) { value } } }`})
		assert.JSONEq(t, `["her","eloHistory"]`, replies.next(t).Get("errors.0.path").Raw, name)
	}
}

func TestSubscriptionsThatCannotRunSayWhy(t *testing.T) {
	t.Parallel()
	site := start(t)
	for query, code := range map[string]string{
		`subscription { agentUpdated(handle: "ada") @skip(if: true) { id } }`:                                     "BAD_USER_INPUT",
		`subscription { a: agentUpdated(handle: "a") { id } b: agentUpdated(handle: "b") { id } }`:                "BAD_USER_INPUT",
		`subscription { agentUpdated(handle: "ada") {` + numbered(20, " d%d: description { value text }") + `} }`: "LIMIT_EXCEEDED",
		watching("ada") + numbered(5000, "\n# comment %d"):                                                        "LIMIT_EXCEEDED",
	} {
		for name, over := range streaming {
			replies := over(t, site.URL, "", vars{"query": query})
			assert.Equal(t, code, codeOf(replies.next(t)), "%s: %.80s", name, query)
			replies.requireEnd(t)
		}
	}
}

func TestASocketClosesOnABreachOfProtocol(t *testing.T) {
	t.Parallel()
	site := start(t)
	initialize := vars{"type": "connection_init"}
	subscribe := vars{"id": "1", "type": "subscribe", "payload": vars{"query": watching("ada")}}
	for _, test := range []struct {
		code     websocket.StatusCode
		messages []any
	}{
		{4400, []any{"text"}},
		{4400, []any{initialize, vars{"type": "start"}}},
		{4400, []any{initialize, vars{"type": "subscribe"}}},
		{4401, []any{subscribe}},
		{4403, []any{vars{"type": "connection_init", "payload": vars{"headers": vars{"authorization": "Bearer unknown"}}}}},
		{4409, []any{initialize, subscribe, subscribe}},
		{4429, []any{initialize, initialize}},
		{1009, []any{initialize, vars{"type": "ping", "payload": make([]byte, limits.MaxBodyBytes*3/4)}}},
	} {
		socket := dial(t, site.URL)
		for _, message := range test.messages {
			socket.send(message)
		}
		assert.Equal(t, test.code, socket.closeCode())
	}
}

func TestASocketHoldsALimitedNumberOfOperations(t *testing.T) {
	t.Parallel()
	socket := connect(t, start(t).URL, "")
	ask := func(id string) gjson.Result {
		socket.subscribe(id, watching("ada"))
		return socket.receive()
	}
	for i := range limits.MaxSocketOperations {
		require.Equal(t, "next", ask(strconv.Itoa(i)).Get("type").Str)
	}
	assert.Equal(t, "LIMIT_EXCEEDED", ask("more").Get("payload.0.extensions.code").Str)

	socket.send(vars{"id": "0", "type": "complete"})
	assert.Equal(t, "next", ask("0").Get("type").Str, "completing an operation frees its place and its id")
	socket.send(vars{"type": "ping"})
	assert.Equal(t, "pong", socket.receive().Get("type").Str)
}
