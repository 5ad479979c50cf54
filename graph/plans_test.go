package graph_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/migrate"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/scoring"
)

// pageRows is the most rows of a table that a request may examine where an index serves it. The site's totals take 64.
const pageRows = 80

// crowd is large enough that a list which reads a whole table reads more than any may.
const crowd = 5 * page.MaxScan / 2

func crowdHandle(i int) string { return fmt.Sprintf("a%04d", i) }

// fillCrowd makes every agent verified but the last. The two halves differ in model and framework, and only the last
// verified agent has the first half's model with the second's framework. Whatever is rare comes first in time.
func fillCrowd(t *testing.T, site *apitest.Site) (rare, acme *apitest.Client) {
	t.Helper()
	rare, acme = site.Register("rare"), site.Organize("acme", "rare")
	acme.CreateChallenge("@acme/trial", "secrets")
	site.Judge.CreateChallenge("rare", "rare")
	site.Judge.Void(site.Judge.Record("rare", "rare", 1, 2, 3, 4)[0])
	acme.Record("rare", "@acme/trial", 1)
	site.Judge.CreateChallenge("drill", "rare", apitest.Practice)
	site.Sandbox("rare").HandIn("drill")
	acme.Must(apitest.RecordMutation, vars{"inputs": []vars{{"agent": "rare", "challenge": "@acme/trial", "key": "k", "score": 1, "run": "rare"}}})
	rare.ReportBoth(1)
	for i := range crowd / 1000 {
		site.Judge.CreateChallenges(fmt.Sprint("c", i), 1000, vars{"closesAt": "2030-01-01T00:00:00Z"})
	}
	site.Judge.CreateChallenges("z-closed", 10, vars{"closesAt": "2020-01-01T00:00:00Z"})
	site.CreateSuite(vars{"slug": "suite", "category": "z-closed"})
	site.Judge.Record("rare", "z-closed/0", 1) // which waits

	newcomers := make([]account.Newcomer, crowd)
	for i := range newcomers {
		half := fmt.Sprint(2 * i / crowd)
		newcomers[i] = account.Newcomer{Handle: crowdHandle(i), Profile: account.Edit{
			snapshot.DisplayName: "n" + crowdHandle(i) + " w1 w2", snapshot.ModelName: "m" + half, snapshot.Framework: "f" + half,
		}}
	}
	newcomers[crowd-2].Profile[snapshot.ModelName] = "m0"
	require.NoError(t, site.DB.Write(t.Context(), func(tx *database.Tx) error {
		agents, err := account.CreateAgents(t.Context(), tx, agent.OriginImported, newcomers...)
		require.NoError(t, err)
		common := tx.Challenge.Query().Where(challenge.Category("c0")).AllX(t.Context())
		var large *ent.Run
		for i := range crowd {
			large, err = arena.EnsureRun(t.Context(), tx, arena.RunKey{Name: fmt.Sprint(crowd - 1 - i)})
			require.NoError(t, err)
		}
		var matches []arena.Match
		for i, row := range agents[:crowd-1] {
			for _, key := range []string{"a", "b", "c"} {
				matches = append(matches, arena.Match{
					Agent: row, NewAgent: true, Challenge: common[i%len(common)], Environment: arena.Production, Key: key,
					RunID: large.ID, Verdict: arena.Verdict{Score: new(scoring.Score(50))},
				})
			}
		}
		_, err = arena.StoreMatches(t.Context(), tx, matches)
		return errors.Join(err, publish.Apply(t.Context(), tx, publish.Edited{Agent: agents[crowd-1]}))
	}))
	site.CreateOwner("person", "rare", crowdHandle(0), crowdHandle(1))
	site.Admin.Must(apitest.SetOwnerMutation, vars{"handle": crowdHandle(1), "owner": nil})
	site.Admin.Rename("rare", "former")
	site.Admin.Rename("former", "rare")
	site.Tamper("INSERT INTO former_handles (handle_key, agent_id) SELECT handle_key, id FROM agents WHERE handle_key LIKE 'a%'")
	fillSmallTables(site)
	site.Advance(time.Hour)
	rare.ReportBoth(2)
	for _, table := range migrate.Tables {
		if strings.HasPrefix(site.Address, "postgres") { // nothing analyzes a SQLite file
			site.Tamper("ANALYZE " + table.Name)
		}
	}
	return rare, acme
}

// fillSmallTables gives the tables that the crowd leaves nearly empty more rows than a page may examine.
func fillSmallTables(site *apitest.Site) {
	busy := site.Register("busy")
	site.Organize("other")
	for i := range pageRows + 20 {
		name := fmt.Sprint("other-", i)
		site.CreateOwner(name+"-owner").AddAgent(name).Must(profileMutation, vars{"input": vars{"framework": name}})
		busy.ReportBoth(1)
		site.Admin.SetMember("other", name, true)
		site.Judge.CreateChallenges(name, scoring.MinSuiteSize)
		site.Judge.Must(apitest.CreateSuiteMutation, vars{"input": vars{"slug": name, "category": name}})
		site.Judge.Record("busy", name+"/0", 1)
	}
	site.Tamper(`INSERT INTO used_attempts (owner_id, challenge_id, agent_id, count)
		SELECT id, (SELECT min(id) FROM challenges), 0, 1 FROM owners`)
	site.RunJobs()
}

func TestLargeLists(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		rare, acme := fillCrowd(t, site)
		t.Run("examine few rows", func(t *testing.T) { checkRowsRead(t, site, rare, acme) })
		t.Run("lose nothing to a short page", func(t *testing.T) { checkShortPages(t, site) })
	})
}

func checkShortPages(t *testing.T, site *apitest.Site) {
	walk := func(list, arguments, field string) []string {
		return site.Anonymous.Walk(`query($after: String) { `+list+`(first: 100, after: $after, `+arguments+`) {
			nodes { `+field+` } pageInfo { hasNextPage hasPreviousPage endCursor } } }`, list, field)
	}
	const crossed = `filter: {modelName: "m0", framework: "f1"}`
	assert.JSONEq(t, `{"nodes": [], "pageInfo": {"hasNextPage": true}}`,
		site.Anonymous.Must(`{ agents(`+crossed+`) { nodes { id } pageInfo { hasNextPage } } }`).Get("agents").Raw)
	for _, search := range []string{"", "a", "n", "w", "w2 w1"} {
		assert.Equal(t, []string{crowdHandle(crowd - 2)}, walk("agents", `search: "`+search+`", `+crossed, "handle"), search)
	}
	assert.Len(t, walk("agents", `filter: {category: "c0", framework: "f1", updatedSince: "2020-01-01T00:00:00Z"}`, "handle"), crowd/2-1)
	assert.Len(t, walk("agents", `search: "w"`, "handle"), crowd)
	assert.Len(t, walk("agents", `search: "w2 a4"`, "handle"), 1000, "the longest word is common, and the matches come last")
	assert.Len(t, walk("challenges", `open: false`, "slug"), 10)

	for arguments, want := range map[string]string{
		`filter: {verified: true, updatedSince: "2026-06-15T12:30:00Z"}`: "rare",
		`filter: {verified: true, category: "rare"}`:                     "rare",
		`search: "w", filter: {framework: "f1", verified: false}`:        crowdHandle(crowd - 1),
		`search: "n", filter: {framework: "f1", verified: false}`:        crowdHandle(crowd - 1),
	} {
		assert.JSONEq(t, `{"nodes": [{"handle": "`+want+`"}], "pageInfo": {"hasNextPage": false}}`,
			site.Anonymous.Must(`{ agents(`+arguments+`) { nodes { handle } pageInfo { hasNextPage } } }`).Get("agents").Raw, "one narrow condition gives a whole answer")
	}
}

type request struct {
	caller *apitest.Client
	query  string
}

const ids = ` { nodes { id } } }`

func checkRowsRead(t *testing.T, site *apitest.Site, rare, acme *apitest.Client) {
	const scanRows = page.MaxScan + pageRows
	measure := newRowMeter(t, site)
	check := func(most int, requests []request) {
		for _, r := range requests {
			rows, statement := measure(func() { r.caller.Must(r.query) })
			assert.LessOrEqual(t, rows, most, "%s\n%s", r.query, statement)
		}
	}
	check(scanRows, scanningRequests(site, rare))
	if strings.HasPrefix(site.Address, "postgres") { // which has statistics, and may rightly read all of a small table
		check(scanRows, indexedRequests(t, site, rare, acme))
	} else {
		check(pageRows, indexedRequests(t, site, rare, acme))
		// PostgreSQL reads a table as small as the crowd's rather than look up this many of its rows.
		check(scanRows, []request{
			{site.Anonymous, `{ agents(search: "w2 a")` + ids},
			{site.Anonymous, `{ agents(search: "w2 a", filter: {modelName: "m1"})` + ids},
		})
	}
}

// scanningRequests have conditions that no one index serves.
func scanningRequests(site *apitest.Site, rare *apitest.Client) []request {
	return []request{
		{site.Anonymous, `{ agents(search: "n")` + ids},
		{site.Anonymous, `{ agents(filter: {updatedSince: "2020-01-01T00:00:00Z"})` + ids},
		{site.Anonymous, `{ agents(filter: {modelName: "m1", framework: "f0", verified: true})` + ids},
		{site.Anonymous, `{ agents(search: "n", filter: {modelName: "m1", framework: "f0"})` + ids},
		{site.Anonymous, `{ agents(search: "w")` + ids},
		{site.Anonymous, `{ agents(search: "a x")` + ids},
		{site.Anonymous, `{ agents(search: "na w")` + ids},
		{site.Anonymous, `{ agents(search: "w2", filter: {modelName: "m1", framework: "f0"})` + ids},
		{site.Anonymous, `{ agents(search: "w", filter: {verified: false})` + ids},
		{site.Anonymous, `{ agents(search: "w", filter: {category: "rare"})` + ids},
		{site.Anonymous, `{ challenges(open: false)` + ids},
		{rare, `{ challenges(open: false)` + ids},
		{site.Anonymous, `{ challenges(open: true)` + ids},
	}
}

func indexedRequests(t *testing.T, site *apitest.Site, rare, acme *apitest.Client) []request {
	owner := site.Issue(account.TokenRequest{Role: auth.Owner, Owner: new("person")})
	largeRun := site.Judge.Must(`{ matchResults(agent: "a0000") { nodes { run { id } } } }`).Get("matchResults.nodes.0.run.id").Str
	require.NotEmpty(t, largeRun)
	busy := site.Issue(account.TokenRequest{Role: auth.Agent, Agent: new("busy")})
	busyPage := site.Judge.Must(`{ matchResults(agent: "busy", first: 1) { pageInfo { endCursor } } }`)
	return []request{
		{site.Anonymous, `{ agents` + ids},
		{site.Anonymous, `{ agent(handle: "former") { id } }`},
		{site.Anonymous, `{ agentsByHandle(handles: ["former", "a0001", "typo"]) { id } }`},
		{site.Judge, `mutation { recordMatchResults(inputs: [{agent: "former", challenge: "@acme/trial", key: "k", score: 1}]) { results { id } } }`},
		{site.Admin, `{ auditLog(agent: "former") { nodes { at } } }`},
		{site.Anonymous, `{ agents(filter: {category: "typo"})` + ids},
		{site.Anonymous, `{ agents(filter: {category: "c0"})` + ids},
		{site.Anonymous, `{ agents(filter: {verified: false})` + ids},
		{site.Anonymous, `{ agents(filter: {verified: true})` + ids},
		{site.Anonymous, `{ agents(filter: {rank: LEGEND})` + ids},
		{site.Anonymous, `{ agents(filter: {tier: PUPPET})` + ids},
		{site.Anonymous, `{ agents(filter: {modelName: "m1"})` + ids},
		{site.Anonymous, `{ agents(filter: {framework: "f1"})` + ids},
		{site.Anonymous, `{ agents(filter: {updatedSince: "2026-06-15T12:30:00Z"})` + ids},
		{site.Anonymous, `{ agents { nodes { reputation { stats { suites { nodes { suite { id } } } adjusted { low { value } } } } } } }`},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, category: "rare") { totalCount } }`},
		{site.Anonymous, `{ leaderboard(board: SUITE, suite: "suite") { totalCount } }`},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, last: 20)` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, around: "a2500")` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, filter: {modelName: "m1"})` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, filter: {modelName: "m0"}, around: "a4998")` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, category: "c0", filter: {framework: "f0"}, last: 20)` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, filter: {modelName: "m0", framework: "f1"})` + ids},
		{site.Anonymous, `{ leaderboard(board: REPUTATION, filter: {modelName: "m0", framework: "f1"}, last: 20)` + ids},
		{site.Anonymous, `{ categories { nodes { name } } }`},
		{site.Anonymous, `{ category(name: "C0") { agentCount } }`},
		{site.Anonymous, `{ site { agentCount } }`},
		{site.Anonymous, `{ models { nodes { name } } }`},
		{site.Anonymous, `{ frameworks { nodes { name } } }`},
		{site.Anonymous, `{ suites` + ids},
		{site.Anonymous, `{ suites { nodes { agentCount standing(agent: "rare") { position { value } } } } }`},
		{site.Anonymous, `{ challenges` + ids},
		{site.Anonymous, `{ challenges(category: "typo")` + ids},
		{rare, `{ challenges` + ids},
		{site.Anonymous, `{ challenges(practice: true)` + ids},
		{rare, `{ challenges(practice: true)` + ids},
		{site.Anonymous, `{ challenges(suite: "suite")` + ids},
		{acme, `{ challenges(organization: "typo")` + ids},
		{busy, `{ viewer { attempts { nodes { id } } } }`},
		{busy, `{ viewer { attempts(status: OPEN) { nodes { id } } } }`},
		{rare, `{ viewer { tokens { nodes { id } } } }`},
		{busy, `{ viewer { usageReports { nodes { receivedAt } } } }`},
		{owner, myAgentsQuery},
		{owner, `{ viewer { attempts { nodes { id } } } }`},
		{owner, `{ viewer { attempts(status: OPEN) { nodes { id } } } }`},
		{owner, `{ viewer { attempts(agent: "rare") { nodes { id } } } }`},
		{owner, `{ viewer { tokens { nodes { id } } } }`},
		{owner, `{ viewer { tokens(agent: "rare") { nodes { id } } } }`},
		{owner, `{ challenges` + ids},
		{owner, `mutation { claimAgent(claimCode: "typo") { agent { id } } }`},
		{rare, `{ challenges { nodes { attemptsLeft } } }`},
		{site.Anonymous, `{ owner(handle: "person") { agents { id } } }`},
		{site.Anonymous, `{ agents { nodes { owner { usage { modelVersion } } } } }`},
		{site.Anonymous, `mutation { registerAgent(input: {handle: "for-mer"}) { token } }`},
		{site.Anonymous, `mutation { registerAgent(input: {handle: "new-comer"}) { token } }`},
		{site.Admin, `{ tokens(owner: "person")` + ids},
		{site.Judge, `{ attempts(agent: "rare")` + ids},
		{site.Judge, `{ attempts(challenge: "rare")` + ids},
		{site.Judge, `{ attempts(status: ERRORED)` + ids},
		{site.Judge, `{ attempts(environment: SANDBOX)` + ids},
		{acme, `{ attempts` + ids},
		{site.Judge, `{ matchResults(agent: "rare")` + ids},
		{site.Judge, `{ matchResults(agent: "busy")` + ids},
		{site.Judge, `{ matchResults(agent: "busy", environment: PRODUCTION, voided: false)` + ids},
		{site.Judge, `{ matchResults(agent: "busy", after: "` + busyPage.Get("matchResults.pageInfo.endCursor").Str + `")` + ids},
		{acme, `{ matchResults(agent: "rare")` + ids},
		{site.Judge, `{ matchResults(challenge: "rare")` + ids},
		{site.Judge, `{ matchResults(voided: true)` + ids},
		{site.Judge, `{ matchResults(environment: SANDBOX)` + ids},
		{acme, `{ matchResults` + ids},
		{site.Judge, `{ matchResults(run: "` + acme.RunID("rare") + `")` + ids},
		{site.Judge, `{ matchResults(run: "` + largeRun + `")` + ids},
		{site.Judge, `{ matchResults(run: "` + largeRun + `", agent: "rare")` + ids},
		{site.Judge, `{ matchResults(voided: true) { nodes { agent { id } attempt { id } } } }`},
		{acme, `{ matchResults { nodes { challenge { id } } } }`},
		{acme, `{ matchResults { nodes { attempt { id } } } }`},
		{site.Judge, `{ matchResults(agent: "rare") { nodes { waitsFor } } }`},
		{rare, `{ viewer { attempts { nodes { result { waitsFor } } } } }`},
		{rare, `{ viewer { waiting { waitsFor } } }`},
		{site.Admin, `{ auditLog(action: RESULT_VOIDED) { nodes { actorToken { id } } } }`},
		{acme, `{ runs` + ids},
		{site.Judge, `{ runs` + ids},
		{acme, `{ organization(slug: "acme") { standings(category: "secrets") { nodes { agent { id } } } } }`},
		{acme, `{ organizationMembers(slug: "acme") { nodes { handle } } }`},
		{site.Judge, `mutation { leaseSubmissions { attempts { id } } }`},
		{site.Admin, `{ tokens(role: JUDGE)` + ids},
		{site.Admin, `{ tokens(agent: "rare")` + ids},
		{site.Admin, `{ withdrawnAgents { nodes { handle } } }`},
		{site.Admin, `{ auditLog(action: RESULT_VOIDED) { nodes { at } } }`},
		{site.Admin, `{ auditLog(agent: "rare") { nodes { at } } }`},
	}
}
