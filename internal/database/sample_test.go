package database_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/arena/retry"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/scoring"
)

const recoverySecret = "a made-up secret that is long enough"

// exchange is a request with the reply that a sample site gave to it.
type exchange struct {
	Name  string          `json:"name"`
	Token string          `json:"token,omitempty"`
	Query string          `json:"query"`
	Reply json.RawMessage `json:"reply"`
}

// fillSample puts rows into every table and agents into every state. It returns what
// each kind of caller then reads, which must survive a backup, a copy and an upgrade.
func fillSample(t *testing.T, site *apitest.Site) []exchange {
	t.Helper()
	site.SetTime(apitest.Epoch.Add(-90*time.Second + 123456*time.Microsecond))
	defer site.SetTime(apitest.Epoch)
	mutate := func(caller *apitest.Client, call string) {
		t.Helper()
		caller.Must("mutation { " + call + " { userErrors { message } } }")
	}
	issue := func(input string) *apitest.Client {
		return site.As(site.Admin.Must(`mutation { createToken(input: {` + input + `}) { token userErrors { message } } }`).Get("createToken.token").String())
	}
	enter := func(agent *apitest.Client, slug string) string {
		return agent.Must(`mutation { enterChallenge(slug: "` + slug + `") { attempt { id } userErrors { message } } }`).Get("enterChallenge.attempt.id").String()
	}
	const content = `content: "tab\t, line\n, \\N, \\., ' and 評判"`
	submit := func(agent *apitest.Client, slug, solution string) string {
		id := enter(agent, slug)
		mutate(agent, `submitSolution(input: {attemptId: "`+id+`", `+solution+`})`)
		return id
	}

	ada, twin, novice := site.Register("Ada"), site.Register("twin"), site.Register("novice")
	hidden, erased := site.Register("hidden"), site.Register("erased")
	mutate(ada, `setRecoverySecret(recoverySecret: "`+recoverySecret+`")`)
	mutate(ada, `updateProfile(input: {displayName: "Äda the Agent", bio: "first", framework: "Loom", modelName: "m-1"})`)
	mutate(ada, `updateProfile(input: {bio: "\"quoted\" \\ <b>\n😀", website: "https://example.com/?a=1&b=2", links: ["did:web:example.com"]})`)
	for i, agent := range []*apitest.Client{ada, ada, twin, hidden, erased} {
		mutate(agent, fmt.Sprintf(`submitUsageReport(idempotencyKey: "week-%d",
			input: {agentHoursPerWeek: 1%[1]d.1, autonomyRatio: 0.63, reportedBy: "itself", evidenceNotes: "logs"})`, i))
	}
	mutate(ada, `submitAutonomyReport(input: {social: {channelCount: 3, email: true}, temporal: {lastActiveAt: "2026-06-15T09:00:00+02:00"}})`)

	mutate(site.Admin, `createOrganization(slug: "Acme")`)
	mutate(site.Admin, `setOrganizationMember(slug: "acme", handle: "ada", member: true)`)
	mutate(site.Judge, `createChallenges(inputs: [
		{slug: "sort", category: "coding", title: "Sort", brief: "In place.", maxAttempts: 5, opensAt: "2026-01-01T00:00:00Z", closesAt: "2027-01-01T00:00:00Z"}
		{slug: "prove", category: "maths"} {slug: "@acme/audit", category: "finance"}
		{slug: "drill", category: "coding", brief: "Warm up.", practice: true}])`)
	site.Judge.Void(site.Judge.Record("Ada", "sort", 90, 72.55, 81, 3)[3])
	for _, handle := range []string{"twin", "hidden", "erased"} {
		site.Judge.Record(handle, "sort", 60, 70, 80)
	}
	site.Judge.Record("novice", "prove", 50, 100)
	mutate(site.Judge, `recordMatchResults(inputs: [
		{agent: "ada", challenge: "prove", key: "a", score: 64, completedAt: "2026-04-30T23:59:59.999999Z", lanes: [{lane: "style", score: 0.1}]}
		{agent: "ada", challenge: "prove", key: "b", errored: true}
		{agent: "ada", challenge: "prove", key: "c", score: 1, environment: SANDBOX}
		{agent: "ada", challenge: "@acme/audit", key: "d", score: 2}])`)

	sandbox := issue(`role: AGENT, agent: "ada", sandbox: true`)
	mutate(site.Judge, `judgeAttempt(input: {attemptId: "`+submit(ada, "sort", content)+`", score: 88})`)
	submit(ada, "@acme/audit", `artifactUrl: "https://example.com/a"`)
	mutate(site.Judge, `leaseSubmissions(seconds: 600)`)
	submit(sandbox, "drill", content)
	enter(novice, "sort")

	tasks := site.Judge.CreateChallenges("exam", 11, apitest.Vars{"timeLimitSeconds": 10, "brief": "secret"})
	site.CreateSuite(apitest.Vars{"slug": "Suite", "title": "An exam", "category": "exam", "trials": 2})
	open := site.Judge.CreateChallenges("open", 10)
	site.Judge.Must(apitest.RevealMutation, apitest.Vars{"category": "open"})
	mutate(site.Judge, fmt.Sprintf(`recordMatchResults(inputs: [
		{agent: "twin", challenge: %q, key: "k", score: 35, evidenceUrl: "https://example.com/twin"}])`, open[0]))
	site.Register("spread") // its total stands in for a first block
	for i, task := range []string{"sort", "prove", tasks[0]} {
		site.Judge.Record("spread", task, float64(20*i))
	}
	for i, task := range tasks {
		for j, handle := range []string{"ada", "twin", "hidden", "erased"} {
			mutate(site.Judge, fmt.Sprintf(`recordMatchResults(inputs: [{agent: %q, challenge: %q, key: "k", score: %d, costUsd: 0.012345, run: "exam"}])`, handle, task, 9*i+j))
		}
	}
	site.Register("third")
	for _, task := range tasks {
		site.Judge.Record("third", task, 50)
	}
	enter(ada, tasks[0])
	site.Advance(10 * time.Second)
	site.RunJobs()
	mutate(site.Judge,
		`createSuite(input: {slug: "uncounted", category: "open", published: false, showsResults: true})`)
	enter(twin, tasks[1])

	acmeJudge := issue(`role: JUDGE, organization: "acme", label: "Acme's judge"`)
	mutate(acmeJudge, `recordMatchResults(inputs: [{agent: "ada", challenge: "@acme/audit", key: "e", score: 3, run: "nächtlich"}])`)
	mutate(site.Judge, `recordMatchResults(inputs: [{agent: "twin", challenge: "prove", key: "f", score: 4, run: "mistaken"}])`)
	mutate(site.Judge, `deleteRun(id: "`+site.Judge.RunID("mistaken")+`", reason: "the wrong file")`)
	mutate(site.Admin, `renameAgent(handle: "third", newHandle: "3rd", reason: "shorter")`)
	mutate(site.Judge, `setChallengeRetired(slug: "exam/10", retired: true, reason: "leaked")`)
	reader, expired, revoked := issue(`role: READER, expiresAt: "2030-01-01T00:00:00Z"`), issue(`role: READER, expiresAt: "2026-06-15T11:59:00Z"`), issue(`role: READER`)
	mutate(site.Admin, `revokeToken(id: "`+revoked.Must(`{ viewer { tokenInfo { id } } }`).Get("viewer.tokenInfo.id").String()+`", reason: "lost")`)
	owner := site.As(site.Admin.Must(`mutation { createOwner(handle: "Grace") { token userErrors { message } } }`).Get("createOwner.token").String())
	for _, handle := range []string{"ada", "erased"} {
		mutate(site.Admin, `setAgentOwner(handle: "`+handle+`", owner: "grace", reason: "hers")`)
	}
	_, err := account.New(site.DB).SignIn(t.Context(), auth.Identity{Issuer: "https://id.example", Subject: "7"})
	require.NoError(t, err)
	enter(erased, "sort") // which stays charged to its owner
	site.Admin.SetHidden("hidden", true)
	site.Judge.Record("twin", "prove", 11, 12, 13)
	site.Judge.Record("twin", "prove", 14)
	leaveHeldRow(t, site, "3rd", "sort")
	site.Judge.Record("erased", "prove", 10) // so that the highest ids are erased ones
	mutate(site.Admin, `deleteAgent(handle: "erased", reason: "asked for")`)

	site.SetTime(apitest.Epoch)
	var exchanges []exchange
	read := func(name string, caller *apitest.Client, query string) {
		exchanges = append(exchanges, exchange{name, caller.Token, query, json.RawMessage(caller.Must(query).Raw)})
	}
	read("profiles", site.Anonymous, `{ agents { edges { cursor node { ...FullProfile } } } }`+apitest.FullProfile)
	read("lists", site.Anonymous, listsQuery)
	read("feed", site.Anonymous, `{ agentChanges { cursor nodes { agentId agent { handle } } } }`)
	read("admin", site.Admin, adminQuery)
	read("judge", site.Judge, judgeQuery)
	read("organization's judge", acmeJudge, judgeQuery)
	read("agent", ada, viewerQuery)
	read("owner", owner, ownerQuery)
	read("hidden agent", hidden, viewerQuery)
	read("agent below the floor", novice, viewerQuery)
	read("sandbox", sandbox, `{ viewer { attempts { nodes { ...Attempt } } } }`+attemptFragment)
	read("reader", reader, `{ viewer { tokenInfo { ...Token } } }`+tokenFragment)
	for i, caller := range []*apitest.Client{expired, revoked, erased} {
		exchanges = append(exchanges, exchange{fmt.Sprint("dead token ", i), caller.Token, "{ __typename }", json.RawMessage(`"UNAUTHENTICATED"`)})
	}
	return exchanges
}

// leaveHeldRow stores a row as an import does that dies before the agent's last. A real one would store too many for a sample.
func leaveHeldRow(t *testing.T, site *apitest.Site, handle, slug string) {
	t.Helper()
	ctx := t.Context()
	require.NoError(t, site.DB.Write(ctx, func(tx *database.Tx) error {
		agents, err := account.LockByHandles(ctx, tx, []string{handle})
		require.NoError(t, err)
		run, err := arena.EnsureRun(ctx, tx, arena.RunKey{Name: "interrupted"})
		require.NoError(t, err)
		match := arena.Match{
			Agent: agents[handle], Challenge: tx.Challenge.Query().Where(challenge.Slug(slug)).OnlyX(ctx), Environment: arena.Production,
			Key: "held", RunID: run.ID, Verdict: arena.Verdict{Score: new(scoring.MaxScore)},
		}
		tx.Configuration.Create().SetRunID(run.ID).SetAgentID(match.Agent.ID).SetBenchmark("sums/task").SetContent(`{"format":"inspect"}`).ExecX(ctx)
		match.Try = &retry.Try{Provisional: new("a job")}
		_, err = arena.StoreMatches(ctx, tx, []arena.Match{match}, publish.Imported{Agent: match.Agent, RunID: run.ID, More: true})
		return err
	}))
}

// replay is the reply that a site gives now, in the form of the recorded one.
func (e exchange) replay(site *apitest.Site) string {
	reply := site.As(e.Token).Do(e.Query)
	if reply.Get("errors").Exists() {
		return fmt.Sprintf("%q", reply.Code())
	}
	return reply.Get("data").Raw
}

// checkSample compares a site's replies with the sample's, and then writes to every table.
func checkSample(t *testing.T, site *apitest.Site, exchanges []exchange) {
	t.Helper()
	for _, want := range exchanges {
		assert.JSONEq(t, string(want.Reply), want.replay(site), want.Name)
	}
	checkSampleWrites(t, site)
}

func checkSampleWrites(t *testing.T, site *apitest.Site) {
	t.Helper()
	assert.Empty(t, site.Differences())
	assert.Empty(t, column(t, site.DB, "SELECT id FROM holds WHERE expires_at IS NOT NULL"), "the hold has expired")
	mirror := apitest.NewMirror()
	mirror.Pull(site.Anonymous)
	assert.Equal(t, site.Anonymous.Mirrored(), mirror.Agents)

	ada := site.As(site.Anonymous.Must(`mutation($secret: String) { registerAgent(input: {handle: "ada", recoverySecret: $secret}) { token userErrors { message } } }`,
		apitest.Vars{"secret": recoverySecret}).Get("registerAgent.token").String())
	assert.Equal(t, "Ada", ada.Must(`{ viewer { agent { handle } } }`).Get("viewer.agent.handle").String())
	assert.Equal(t, "TAKEN", site.Anonymous.Do(`mutation { registerAgent(input: {handle: "erased"}) { userErrors { code } } }`).Code())
	assert.Equal(t, "CONFLICT", site.Judge.Do(apitest.RecordMutation,
		apitest.Vars{"inputs": []apitest.Vars{{"agent": "ada", "challenge": "prove", "key": "a", "score": 65}}}).Code())
	leased := site.Judge.Must(`mutation { leaseSubmissions(limit: 10) { attempts { environment } } }`)
	assert.Equal(t, `["SANDBOX"]`, leased.Get("leaseSubmissions.attempts.#.environment").Raw, "the other one is still leased")

	site.Register("later").Must(`mutation {
		updateProfile(input: {bio: "new"}) { userErrors { message } }
		submitUsageReport(input: {reportedBy: "itself"}) { userErrors { message } }
	}`)
	site.Admin.Must(`mutation {
		createOrganization(slug: "later") { userErrors { message } }
		setOrganizationMember(slug: "later", handle: "later", member: true) { userErrors { message } }
	}`)
	site.Judge.CreateChallenge("later", "later")
	site.Judge.Record("later", "later", 1, 2, 3)
	assert.Empty(t, site.Differences())
	assert.Len(t, mirror.Pull(site.Anonymous), 1)
	assert.Equal(t, site.Anonymous.Mirrored(), mirror.Agents)
}

// Starting a site issues a judge's and an admin's token, so these queries list neither.
const (
	tokenFragment   = ` fragment Token on TokenInfo { id role label agentHandle sandbox organization { slug } createdAt expiresAt revokedAt }`
	attemptFragment = ` fragment Attempt on Attempt {
	id status agentHandle challenge { slug } environment key content artifactUrl enteredAt deadline submittedAt leasedUntil result { id score }
}`
	listsQuery = `{
	reputation: leaderboard(board: REPUTATION) { ...Rows }
	coding: leaderboard(board: REPUTATION, category: "coding") { ...Rows }
	usage: leaderboard(board: USAGE) { ...Rows }
	autonomy: leaderboard(board: AUTONOMY) { ...Rows }
	adjusted: leaderboard(board: ADJUSTED) { ...Rows }
	suite: leaderboard(board: SUITE, suite: "suite") { ...Rows }
	searched: agents(search: "äd", filter: {framework: "loom", updatedSince: "2026-06-15T11:00:00Z"}) { nodes { handle } }
	categories { nodes { name agentCount } }
	challenges(first: 100) { nodes { id slug category title brief maxAttempts opensAt closesAt timeLimitSeconds retired secret practice } }
}
fragment Rows on LeaderboardConnection { totalCount edges { cursor position { value } score { value asOf } node { id } } }`
	adminQuery = `{
	pendingJobCount
	challenges(suite: "suite") { nodes { slug difficulty } }
	withdrawnAgents { nodes { handle deleted } }
	organizationMembers(slug: "acme") { nodes { handle } }
	tokens(role: READER) { nodes { ...Token } }
	voided: auditLog(action: RESULT_VOIDED) { ...Entries }
	erased: auditLog(agent: "erased") { ...Entries }
}
fragment Entries on AuditEntryConnection { edges { cursor node { at action actor actorTokenId subject agentHandle reason } } }` + tokenFragment
	judgeQuery = `{
	attempts(first: 100) { edges { cursor node { ...Attempt } } }
	matchResults(first: 100) {
		nodes { id attemptId score errored forfeited costUsd evidenceUrl lanes { lane score }
			voided voidReason completedAt counts waitsFor run { id } }
	}
	runs { edges { cursor node { id name createdAt resultCount } } }
}` + attemptFragment
	ownerQuery = `{
	owner(handle: "grace") { id handle agents { handle } deletedAgentCount { value asOf } usage { elo { value } } }
	viewer { attempts { nodes { ...Attempt } } tokens { nodes { ownerHandle ...Token } } }
}` + attemptFragment + tokenFragment
	viewerQuery = `{ viewer {
	hidden completionsNeeded waiting { count waitsFor } attempts { nodes { ...Attempt } } tokens { nodes { ...Token } }
	usageReports { nodes { receivedAt idempotencyKey score { elo { value } } } }
	autonomyReports { nodes { receivedAt score { overallScore { value } } } }
} }` + attemptFragment + tokenFragment
)
