package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestFloorHoldsOnEveryRouteForEveryRole(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		expect := floorFixture(t, site)
		site.Judge.Record("ada", "c1", 80, 90)
		expect(false)

		third := site.Judge.Record("ada", "c1", 70)
		expect(true)

		site.Judge.Void(third...)
		expect(false)
		stored, err := site.DB.Read.Snapshot.Query().Only(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []any{0, 0.0}, []any{stored.Completions, stored.Proven}, "storage is the second lock")
		assert.JSONEq(t, `[0, 0, 0, 0, 0, 0, [], [], []]`, gjson.Get(stored.Reputation, "@values").Raw)
	}, apitest.Signing("https://repute.example"))
}

func TestFloorHoldsAgainstAWrongSnapshot(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		expect := floorFixture(t, site)
		site.Judge.Record("ada", "c1", 80, 90, 70)
		expect(true) // which fills the cache of rows
		// All figures and board entries stay, so only the guard is left.
		site.Tamper("UPDATE snapshots SET completions = 2")
		expect(false)

		const query = `{ agent(handle: "ada") { ...F } leaderboard(board: USAGE) { nodes { ...F } } }
			fragment F on Agent { reputation { stats { provenScore { value } } } }`
		const hidden = `{"reputation":{"stats":null}}`
		plain := apitest.NewClient(t, servePlainGqlgen(t, site), "")
		assert.JSONEq(t, `{"agent":`+hidden+`,"leaderboard":{"nodes":[`+hidden+`]}}`, plain.Must(query).Raw)
	}, apitest.Signing("https://repute.example"))
}

// floorFixture registers ada on every board, and returns a check of each way to her reputation.
func floorFixture(t *testing.T, site *apitest.Site) func(verified bool) {
	const fields = `fragment F on Agent { reputation { isVerified belowFloor badge { value } stats { completionCount { value } } } }`
	site.Judge.CreateChallenge("c1", "debugging")
	site.Admin.Must(`mutation { createOrganization(slug: "acme") { userErrors { message } } }`)
	ada := site.Register("ada")
	ada.Must(usageMutation, vars{"input": vars{"reportedBy": "me"}, "key": "first"})
	ada.Must(autonomyMutation, vars{"input": vars{}, "key": "first"})
	id := profileOf(site, "ada").Get("id").String()
	callers := []*apitest.Client{
		site.Anonymous, ada, site.Judge, site.Admin,
		site.Issue(account.TokenRequest{Role: auth.Reader}),
		site.Issue(account.TokenRequest{Role: auth.Agent, Agent: new("ada"), Sandbox: true}),
		site.Issue(account.TokenRequest{Role: auth.Judge, Organization: new("acme")}),
	}

	return func(verified bool) {
		t.Helper()
		want := `{"isVerified":false,"belowFloor":true,"badge":{"value":"Building Reputation"},"stats":null}`
		ranked := 0
		if verified {
			want = `{"isVerified":true,"belowFloor":false,"badge":{"value":"Verified Competitor"},"stats":{"completionCount":{"value":3}}}`
			ranked = 1
		}
		site.RunJobs()
		for _, caller := range callers {
			_, signed := caller.OpenCredential("ada")
			assert.Equal(t, verified, signed.Get("credentialSubject.reputation.stats").IsObject())
			data := caller.Must(`query($id: ID!) {
				agent(handle: "ada") { ...F position(board: REPUTATION) { value } inCategory: position(board: REPUTATION, category: "debugging") { value } }
				node(id: $id) { ...F }
				nodes(ids: [$id]) { ...F }
				agentsByHandle(handles: ["ada"]) { ...F }
				_entities(representations: [{__typename: "Agent", id: $id}, {__typename: "Agent", handle: "ada"}]) { ...F }
				agents { nodes { ...F } }
				agentChanges { nodes { agent { ...F } } }
				usage: leaderboard(board: USAGE) { edges { node { ...F } } }
				autonomy: leaderboard(board: AUTONOMY) { edges { node { ...F } } }
				reputation: leaderboard(board: REPUTATION) { edges { node { handle } } }
				category: leaderboard(board: REPUTATION, category: "debugging") { edges { node { handle } } }
				verified: agents(filter: {verified: true}) { edges { cursor } }
				inCategory: agents(filter: {category: "debugging"}) { edges { cursor } }
			}`+fields, vars{"id": id})
			for _, path := range []string{"agent", "node", "nodes.0", "agentsByHandle.0", "_entities.0", "_entities.1", "agents.nodes.0", "agentChanges.nodes.0.agent", "usage.edges.0.node", "autonomy.edges.0.node"} {
				assert.JSONEq(t, want, data.Get(path+".reputation").Raw, path)
			}
			for _, path := range []string{"reputation", "category", "verified", "inCategory"} {
				assert.Len(t, data.Get(path+".edges").Array(), ranked, path)
			}
			assert.Equal(t, verified, data.Get("agent.position").IsObject())
			assert.Equal(t, verified, data.Get("agent.inCategory").IsObject())
		}

		// These mutations are replays, so that they do not mend a wrong snapshot.
		own := []string{
			`{ payload: viewer { agent { ...F } } }`,
			`mutation { payload: submitUsageReport(input: {reportedBy: "me"}, idempotencyKey: "first") { agent { ...F } } }`,
			`mutation { payload: submitAutonomyReport(input: {}, idempotencyKey: "first") { agent { ...F } } }`,
		}
		for _, operation := range own {
			assert.JSONEq(t, want, ada.Must(operation+fields).Get("payload.agent.reputation").Raw, operation)
		}
	}
}

func TestAccountPayloadsObeyTheFloor(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const register = `mutation { registerAgent(input: {handle: "ada", recoverySecret: "correct horse battery staple"}) {
			token agent { reputation { stats { completionCount { value } } } }
		} }`
		stats := func() string {
			registered := site.Anonymous.Must(register).Get("registerAgent")
			updated := site.As(registered.Get("token").String()).Must(`mutation { updateProfile(input: {bio: "hello"}) {
				agent { reputation { stats { completionCount { value } } } }
			} }`)
			assert.Equal(t, registered.Get("agent").Raw, updated.Get("updateProfile.agent").Raw)
			return registered.Get("agent.reputation.stats").Raw
		}
		assert.Equal(t, "null", stats())
		site.Judge.CreateChallenge("c1", "debugging")
		site.Judge.Record("ada", "c1", 80, 90)
		assert.Equal(t, "null", stats())
		site.Judge.Record("ada", "c1", 70)
		assert.JSONEq(t, `{"completionCount":{"value":3}}`, stats())
	})
}
