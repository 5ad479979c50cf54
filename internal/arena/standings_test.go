package arena_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const standingsQuery = `query($category: String, $first: Int, $after: String) { organization(slug: "ACME") {
	standings(category: $category, first: $first, after: $after) {
		nodes { agent { handle } position { text } provenScore { text } averageScore { text } completionCount { text } }
		pageInfo { hasPreviousPage hasNextPage endCursor }
	} } }`

// standings has each row's position, handle, proven score, average and count.
func standings(reader *apitest.Client, arguments ...vars) (rows []string) {
	for _, row := range reader.Must(standingsQuery, arguments...).Get("organization.standings.nodes").Array() {
		rows = append(rows, fmt.Sprint(apitest.Strings(
			row.Get("[position.text,agent.handle,provenScore.text,averageScore.text,completionCount.text]"))))
	}
	return rows
}

func TestAnOrganizationRanksItsMembers(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		members := []string{"Bob", "ada", "cy", "few", "hidden", "left"}
		for _, handle := range members {
			site.Register(handle)
		}
		acme, other := site.Organize("acme", members...), site.Organize("other", "ada")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 1, 2, 3)
		site.Admin.SetHidden("hidden", true)
		before := site.Anonymous.PublicView()

		acme.CreateChallenge("@acme/trial", "code review")
		acme.CreateChallenge("@acme/proof", "maths")
		other.CreateChallenge("@other/trial", "code review")
		other.Record("ada", "@other/trial", 1, 2, 3)
		for _, handle := range []string{"Bob", "ada", "hidden", "left"} {
			acme.Record(handle, "@acme/trial", 100, 100, 100)
		}
		acme.Record("cy", "@acme/trial", 50)
		acme.Record("cy", "@acme/proof", 50, 50, 50)
		acme.Void(acme.Record("few", "@acme/trial", 100, 100, 100)[0])
		acme.Must(apitest.RecordMutation, inputs(
			match("few", "@acme/trial", 100, vars{"environment": "SANDBOX"}),
			match("few", "@acme/trial", 0, vars{"score": nil, "errored": true})))
		acme.SetMember("acme", "left", false)

		best := []string{"[1 ada 43.8 100 3]", "[1 Bob 43.8 100 3]"}
		assert.Equal(t, append(best, "[3 cy 15 50 4]"), standings(acme))
		assert.Equal(t, best, standings(acme, vars{"category": "Code Review"}))
		assert.Equal(t, []string{"[1 cy 12.5 50 3]"}, standings(acme, vars{"category": "maths"}))
		assert.Empty(t, standings(acme, vars{"category": "coding"}))
		assert.Empty(t, standings(acme, vars{"category": "\u200b"}))
		assert.Equal(t, "BAD_USER_INPUT", acme.Do(standingsQuery, vars{"category": ""}).Code())

		after := acme.Must(standingsQuery, vars{"first": 1}).Get("organization.standings.pageInfo.endCursor").Str
		assert.Equal(t, []string{best[1], "[3 cy 15 50 4]"}, standings(acme, vars{"after": after}))
		assert.Equal(t, "BAD_USER_INPUT", acme.Do(standingsQuery, vars{"after": after, "category": "maths"}).Code())

		acme.Must(apitest.RetireMutation, vars{"slug": "@acme/proof"})
		assert.Equal(t, best, standings(acme))
		acme.SetMember("acme", "left", true)
		assert.Equal(t, append(best, "[1 left 43.8 100 3]"), standings(acme))
		assert.Equal(t, before, site.Anonymous.PublicView())
	})
}

func TestStandingsJoinTheSpellingsOfACategory(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		acme := site.Organize("acme", "ada")
		acme.CreateChallenge("@acme/first", "straße")
		site.Judge.CreateChallenge("public", "strasse")
		acme.CreateChallenge("@acme/second", "strasse")
		acme.Record("ada", "@acme/first", 100, 100)
		acme.Record("ada", "@acme/second", 100)
		for _, spelling := range []string{"straße", "STRASSE"} {
			assert.Equal(t, []string{"[1 ada 43.8 100 3]"}, standings(acme, vars{"category": spelling}), spelling)
		}
	})
}

func TestAnOrganizationsJudgeGivesResultsOnlyToMembers(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const join = `mutation($handle: String!) { setOrganizationMember(slug: "acme", handle: $handle, member: true) {` + userErrors + `} }`
		ada, acme := site.Register("ada"), site.Organize("acme")
		site.Register("hidden")
		site.Admin.SetHidden("hidden", true)
		acme.CreateChallenge("@acme/trial", "coding")
		acme.CreateChallenge("@acme/proof", "maths")
		for _, handle := range []string{"ada", "hidden", "missing"} {
			reply := acme.Do(apitest.RecordMutation, inputs(match(handle, "@acme/trial", 1)))
			assertRefused(t, reply, "NOT_FOUND", "inputs.0.agent", "setOrganizationMember")
		}
		assert.Equal(t, acme.Do(join, vars{"handle": "missing"}).Raw, acme.Do(join, vars{"handle": "hidden"}).Raw)

		acme.SetMember("acme", "ada", true)
		submitted, open := ada.HandIn("@acme/trial"), ada.Enter("@acme/proof")
		acme.SetMember("acme", "ada", false)
		assert.Empty(t, acme.Lease())
		verdict := acme.Do(apitest.JudgeMutation, input(vars{"attemptId": submitted, "score": 1}))
		assertRefused(t, verdict, "INVALID", "input.attemptId", "not a member")
		forfeit := acme.Do(`mutation($id: ID!) { forfeitAttempt(attemptId: $id) {`+userErrors+`} }`, vars{"id": open})
		assertRefused(t, forfeit, "INVALID", "attemptId", "not a member")
		site.Judge.Record("ada", "@acme/trial", 100, 100)

		acme.SetMember("acme", "ada", true)
		assert.Equal(t, []string{submitted}, acme.Lease())
		acme.Score(submitted, 100)
		assert.Equal(t, []string{"[1 ada 43.8 100 3]"}, standings(ada))
		assert.Equal(t, "null", site.Sandbox("ada").Must(standingsQuery).Get("organization.standings").Raw)
	})
}

const (
	erase      = `mutation($handle: String!) { deleteAgent(handle: $handle, reason: "a test") {` + userErrors + `} }`
	eraseOwner = `mutation($handle: String!) { deleteOwner(handle: $handle, reason: "a test") {` + userErrors + `} }`
)

func TestAnOrganizationKeepsResultsUntilAnAdminErasesThem(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const release = `mutation { releaseHandle(handle: "ada", reason: "a test") {` + userErrors + `} }`
		acme := site.Organize("acme")
		acme.CreateChallenge("@acme/trial", "coding")
		acme.CreateChallenge("@acme/proof", "maths")
		site.Judge.CreateChallenge("sort", "coding")
		agents := map[string]*apitest.Client{}
		for _, handle := range []string{"ada", "bob", "cy", "dee", "eve"} {
			agents[handle] = site.Register(handle)
			acme.SetMember("acme", handle, true)
			record(site, match(handle, "sort", 1, vars{"run": "mixed"}), match(handle, "@acme/trial", 2, vars{"run": "mixed"}))
		}
		judged := acme.Score(agents["ada"].HandIn("@acme/trial"), 3)
		agents["ada"].HandIn("@acme/proof")
		assertKept := func(handles ...string) {
			t.Helper()
			kept := apitest.Strings(site.Judge.Must(`{ attempts { nodes { agentHandle } } }`).Get("attempts.nodes.#.agentHandle"))
			assert.ElementsMatch(t, handles, kept)
			assert.Empty(t, site.Differences())
		}

		ada := vars{"handle": "ada"}
		agents["ada"].Must(erase, ada)
		site.CreateOwner("grace", "bob").Must(erase, vars{"handle": "bob"})
		site.CreateOwner("alan", "cy").Must(eraseOwner, vars{"handle": "alan"})
		site.CreateOwner("joan", "dee")
		site.Admin.Must(eraseOwner, vars{"handle": "joan"})
		site.Admin.Must(erase, vars{"handle": "eve"})
		assertKept("ada", "ada", "bob", "cy")
		assert.JSONEq(t, `[{"score": 3, "agent": null}, {"score": 2, "agent": null}]`,
			acme.Must(`{ matchResults(agent: "ada") { nodes { score agent { id } } } }`).Get("matchResults.nodes").Raw)
		acme.Must(apitest.VoidMutation, vars{"ids": judged, "requeue": true})
		assert.Empty(t, site.Judge.Lease())

		before := site.DB.PublicChanges()
		assertRefused(t, site.Admin.Do(release), "CONFLICT", "handle", "deleteAgent")
		site.Admin.Must(erase, ada)
		assertKept("bob", "cy")
		assert.Equal(t, before, site.DB.PublicChanges())
		assertRefused(t, site.Admin.Do(erase, ada), "NOT_FOUND", "handle", "no agent")
		assert.Equal(t, []string{"admin", "agent"}, apitest.Strings(site.Admin.Must(
			`{ auditLog(agent: "ada", action: AGENT_DELETED) { nodes { actor } } }`).Get("auditLog.nodes.#.actor")))
		site.Admin.Must(release)

		site.Judge.Must(apitest.DeleteRunMutation, vars{"id": site.Judge.RunID("mixed")})
		site.RunJobs()
		assertKept()
	})
}

func TestErasingAnOwnerReachesTheAgentsThatItDeleted(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		acme, grace := site.Organize("acme"), site.CreateOwner("grace")
		acme.CreateChallenge("@acme/trial", "coding", vars{"maxAttempts": 4})
		compete := func(handle string) *apitest.Client {
			agent := grace.AddAgent(handle)
			acme.SetMember("acme", handle, true)
			acme.Score(agent.HandIn("@acme/trial"), 50)
			return agent
		}
		kept := func() []string {
			attempts := acme.Must(`{ attempts { nodes { agentHandle } } }`)
			return apitest.Strings(attempts.Get("attempts.nodes.#.agentHandle"))
		}
		// A deleted agent takes no room, and its attempt stays charged once.
		compete("ada").Must(erase, vars{"handle": "ada"})
		for _, handle := range []string{"bob", "cy"} {
			compete(handle)
			grace.Must(erase, vars{"handle": handle})
		}
		site.Admin.Must(erase, vars{"handle": "cy"})
		fifth := compete("dee").Do(apitest.EnterMutation, vars{"slug": "@acme/trial"})
		assert.Equal(t, "ATTEMPTS_USED_UP", fifth.Reason())

		site.Admin.SetOwnerHidden("grace", true)
		site.Admin.SetOwnerHidden("grace", false)
		assert.Equal(t, `[["dee"],["dee"],3]`, grace.Must(`{ viewer {
			attempts { nodes { agentHandle } } owner { agents { handle } deletedAgentCount { value } }
		} }`).Get("viewer.[attempts.nodes.#.agentHandle,owner.agents.#.handle,owner.deletedAgentCount.value]").Raw)

		grace.Must(eraseOwner, vars{"handle": "grace"})
		assert.Equal(t, []string{"dee", "bob", "ada"}, kept())
		site.CreateOwner("grace")
		site.Admin.Must(eraseOwner, vars{"handle": "grace"})
		assert.Empty(t, kept())
		assert.EqualValues(t, 4, site.CreateOwner("grace").Must(`{ viewer { owner { deletedAgentCount { value } } } }`).
			Get("viewer.owner.deletedAgentCount.value").Int())
		assert.Empty(t, site.Differences())
	})
}

// fillOrganization gives each of acme's 100 members a result at so many challenges.
func fillOrganization(site *apitest.Site, challenges int) (acme *apitest.Client) {
	acme = site.Organize("acme")
	drafts := make([]vars, challenges)
	for i := range drafts {
		drafts[i] = vars{"slug": fmt.Sprint("@acme/", i), "category": fmt.Sprint("c", i%5)}
	}
	acme.Must(createMutation, inputs(drafts...))
	for n := range 100 {
		handle, matches := fmt.Sprint("agent-", n), make([]vars, challenges)
		site.CreateImported(handle)
		acme.SetMember("acme", handle, true)
		for i := range matches {
			matches[i] = match(handle, fmt.Sprint("@acme/", i), float64(i*n%101))
		}
		acme.Must(apitest.RecordMutation, inputs(matches...))
	}
	return acme
}

func TestStandingsAreChargedByTheOrganizationsSize(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	acme, query := fillOrganization(site, 30), ""
	for i := range 24 { // as many as the estimate admits
		query += fmt.Sprintf(`s%d: standings(first: 1) { nodes { position { value } } } `, i)
	}
	reply := acme.Do(`{ organization(slug: "acme") {` + query + `} }`)
	assert.Equal(t, "LIMIT_EXCEEDED", reply.Code())
	assert.NotContains(t, reply.Raw, "would cost")
}

// BenchmarkStandings reads those of an organization with 100,000 results over HTTP.
func BenchmarkStandings(b *testing.B) {
	for dialect, address := range map[string]func(testing.TB) string{
		"sqlite": databasetest.SQLite, "postgres": databasetest.Postgres,
	} {
		b.Run(dialect, func(b *testing.B) {
			acme := fillOrganization(apitest.Start(b, address(b)), 1000)
			for name, arguments := range map[string]vars{"all": {}, "category": {"category": "c1"}} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.Len(b, standings(acme, arguments), 20)
					}
				})
			}
		})
	}
}
