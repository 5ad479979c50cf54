package arena_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestListsArePagedAndFiltered(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.Register("Bob")
		site.Register("a_z")
		acme := site.Organize("acme", "Bob", "ada", "a_z")
		site.Organize("Zeta", "ada")
		site.Organize("a-team")
		for slug, category := range map[string]string{"b": "coding", "C": "math", "a": "coding", "@acme/x": "coding"} {
			site.Judge.CreateChallenge(slug, category)
		}
		site.Judge.Record("ada", "a", 1, 2)
		site.Judge.Void(site.Judge.Record("Bob", "a", 3)...)
		acme.Record("ada", "@acme/x", 4)
		record(site, match("ada", "b", 5, vars{"environment": "SANDBOX"}))
		ada.HandIn("C")
		ada.Enter("b")

		for _, c := range []struct {
			caller                     *apitest.Client
			list, arguments, field, is string
		}{
			{site.Anonymous, "challenges", ``, "slug", "[a b C]"},
			{ada, "challenges", ``, "slug", "[@acme/x a b C]"},
			{ada, "challenges", `category: " Coding"`, "slug", "[@acme/x a b]"},
			{ada, "challenges", `organization: "ACME"`, "slug", "[@acme/x]"},
			{site.Admin, "organizations", ``, "slug", "[a-team acme Zeta]"},
			{ada, "organizations", ``, "slug", "[acme Zeta]"},
			{acme, "organizations", ``, "slug", "[acme]"},
			{acme, "organizationMembers", `slug: "acme"`, "handle", "[a_z ada Bob]"},
			{site.Judge, "attempts", ``, "status", "[OPEN SUBMITTED JUDGED JUDGED JUDGED JUDGED JUDGED]"},
			{site.Judge, "attempts", `agent: "bob"`, "agentHandle", "[Bob]"},
			{site.Judge, "attempts", `challenge: "A"`, "agentHandle", "[Bob ada ada]"},
			{site.Judge, "attempts", `status: SUBMITTED`, "content", "[a solution]"},
			{site.Judge, "attempts", `challenge: "b", environment: PRODUCTION`, "status", "[OPEN]"},
			{site.Judge, "matchResults", ``, "score", "[5 4 3 2 1]"},
			{site.Judge, "matchResults", `agent: "ADA", challenge: "a"`, "score", "[2 1]"},
			{site.Judge, "matchResults", `voided: true`, "score", "[3]"},
			{site.Judge, "matchResults", `voided: false, environment: PRODUCTION`, "score", "[4 2 1]"},
			{site.Judge, "matchResults", `agent: "\u0000"`, "score", "[]"},
			{acme, "matchResults", ``, "challengeSlug", "[@acme/x]"},
		} {
			query := `query($first: Int = 2, $after: String) { list: ` + c.list + `(first: $first, after: $after, ` + c.arguments + `) {
				nodes { ` + c.field + ` } pageInfo { hasNextPage hasPreviousPage endCursor } } }`
			assert.Equal(t, c.is, fmt.Sprint(c.caller.Walk(query, "list", c.field)), "%s(%s)", c.list, c.arguments)
			assert.Equal(t, "BAD_USER_INPUT", c.caller.Do(query, vars{"after": "nonsense"}).Code(), c.list)
			assert.Equal(t, "BAD_USER_INPUT", c.caller.Do(query, vars{"first": 101}).Code(), c.list)
		}

		own := ada.Walk(`query($after: String) { viewer { attempts(first: 2, after: $after, status: JUDGED) {
			nodes { result { score } } pageInfo { hasNextPage hasPreviousPage endCursor } } } }`, "viewer.attempts", "result.score")
		assert.Equal(t, []string{"5", "4", "2", "1"}, own)
	})
}

func TestAnOwnersAttemptsArePagedAcrossItsAgents(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("sort", "coding")
		for _, handle := range []string{"ada", "other", "bob"} {
			site.Register(handle)
		}
		owner, childless := site.CreateOwner("grace", "ada", "bob"), site.CreateOwner("lin")
		for score, handle := range []string{"ada", "ada", "ada", "other", "bob", "ada", "bob", "bob", "other", "bob"} {
			site.Judge.Record(handle, "sort", float64(score))
		}
		acme := site.Organize("acme", "ada")
		acme.CreateChallenge("@acme/x", "coding")
		acme.Record("ada", "@acme/x", 10)
		site.Admin.SetMember("acme", "ada", false)

		const page = ` { nodes { result { score } } pageInfo { hasNextPage hasPreviousPage endCursor } } `
		own := func(caller *apitest.Client, arguments string) string {
			query := `query($after: String) { viewer { attempts(first: 2, after: $after, ` + arguments + `)` + page + `} }`
			return fmt.Sprint(caller.Walk(query, "viewer.attempts", "result.score"))
		}
		assert.Equal(t, "[9 7 6 5 4 2 1 0]", own(owner, ``))
		assert.Equal(t, "[5 2 1 0]", own(owner, `agent: "ada", status: JUDGED`))
		assert.Equal(t, "[]", own(owner, `agent: "other"`))
		assert.Equal(t, "[]", own(childless, ``))
		assert.Equal(t, "[]", own(site.Sandbox("ada"), `agent: "ada"`))

		const ofAda = `query($after: String) { attempts(first: 2, after: $after, agent: "ada")` + page + `}`
		assert.Equal(t, "[10 5 2 1 0]", fmt.Sprint(site.Judge.Walk(ofAda, "attempts", "result.score")))
		assert.Equal(t, "[10]", fmt.Sprint(acme.Walk(ofAda, "attempts", "result.score")))
	})
}

func TestACursorAtAnErasedRowIsNotTheEndOfTheList(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("sort", "coding")
		for _, handle := range []string{"ada", "bob"} {
			site.Register(handle)
			site.Judge.Record(handle, "sort", 50)
		}
		cursors := site.Admin.Must(`{ attempts { edges { cursor } } matchResults { edges { cursor } } tokens { edges { cursor } } }`)
		site.Admin.Must(`mutation { deleteAgent(handle: "bob", reason: "a test") {` + userErrors + `} }`)

		for list, page := range cursors.Map() {
			reply := site.Admin.Do(`query($after: String) { `+list+`(after: $after) { nodes { id } } }`, vars{"after": page.Get("edges.0.cursor").String()})
			assert.Equal(t, "BAD_USER_INPUT", reply.Code(), list)
		}
	})
}

func TestChallengesAreListedByWhetherTheyAreForPractice(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenges("ranked", 1)
		site.Judge.CreateChallenges("warm-up", 1, apitest.Vars{"practice": true})
		lists := site.Anonymous.Must(`{ yes: challenges(practice: true, open: true) { nodes { slug } } no: challenges(practice: false) { nodes { slug } } }`)
		assert.Equal(t, `[["warm-up/0"],["ranked/0"]]`, lists.Get("[yes.nodes.#.slug,no.nodes.#.slug]").Raw)
	})
}

func TestAnAgentsResultsAreListedByVerdictNotByEntry(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada, _ := site.Register("ada"), site.Register("bob")
		acme := site.Organize("acme", "ada")
		site.Judge.CreateChallenge("sort", "coding")
		acme.CreateChallenge("@acme/trial", "coding")
		first := ada.HandIn("sort")
		acme.Record("ada", "@acme/trial", 1)
		site.Judge.Record("bob", "sort", 2)
		site.Judge.Record("ada", "sort", 3)
		site.Judge.Score(first, 4)
		site.Admin.Rename("ada", "lovelace")
		scores := func(judge *apitest.Client, filter string) []string {
			return judge.Walk(`query($after: String) { matchResults(first: 1, after: $after, `+filter+`) {
				nodes { id score } pageInfo { hasNextPage hasPreviousPage endCursor } } }`, "matchResults", "score")
		}
		assert.Equal(t, []string{"4", "3", "1"}, scores(site.Judge, `agent: "ADA"`))
		assert.Equal(t, []string{"1"}, scores(acme, `agent: "lovelace"`))
		assert.Empty(t, scores(acme, `agent: "bob"`))
		assert.Empty(t, scores(site.Judge, `agent: "ada", environment: SANDBOX`))
	})
}
