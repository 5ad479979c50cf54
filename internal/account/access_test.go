package account_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// Groups of callers. The sandbox token is the member's, whose owner is the keeper; the stranger owns the other agent.
// The insider judges acme, and the outsider another organization.
const (
	agents   = "agent member "
	people   = "keeper stranger "
	judges   = "judge insider outsider admin "
	holders  = "reader sandbox " + agents + people + judges
	everyone = "none " + holders
	managers = "judge admin "
	acme     = "judge insider admin "
)

// access says who gets what from one field. Wherever it can, the call aims at something private to acme or its member.
type access struct {
	call   string
	served string // these get data
	blind  string // these get what a missing thing would give; all others are refused
}

const done = ` { userErrors { code } }`

var accessRules = map[string][]access{
	"Query": {
		{`agent(handle: "member") { id }`, everyone, ""},
		{`owner(handle: "keeper") { agents { id } }`, everyone, ""},
		{`agentsByHandle(handles: ["member"]) { id }`, everyone, ""},
		{`_entities(representations: [{__typename: "Agent", handle: "member"}]) { __typename }`, everyone, ""},
		{`_service { sdl }`, everyone, ""},
		{`agents { nodes { id } }`, everyone, ""},
		{`agentChanges { cursor }`, everyone, ""},
		{`credential(handle: "member")`, everyone, ""},
		{`leaderboard(board: REPUTATION) { totalCount }`, everyone, ""},
		{`categories { nodes { name } }`, everyone, ""},
		{`category(name: "coding") { name }`, everyone, ""},
		{`site { agentCount }`, everyone, ""},
		{`models { nodes { name } }`, everyone, ""},
		{`frameworks { nodes { name } }`, everyone, ""},
		{`scoringModels { __typename }`, everyone, ""},
		{`previewUsageScore(input: {reportedBy: "me"}) { modelVersion }`, everyone, ""},
		{`previewAutonomyScore(input: {}) { modelVersion }`, everyone, ""},
		{`node(id: <challengeId>) { id }`, acme + "member sandbox keeper", everyone},
		{`node(id: <ownerId>) { id }`, everyone, ""},
		{`nodes(ids: [<challengeId>]) { id }`, acme + "member sandbox keeper", everyone},
		{`challenge(slug: "@acme/trial") { id }`, acme + "member sandbox keeper", everyone},
		{`challenges(organization: "acme") { nodes { id } }`, acme + "member sandbox keeper", everyone},
		{`suite(slug: "unpublished") { id }`, managers, everyone},
		{`suites { nodes { id } }`, managers, everyone},
		{`pendingJobCount`, judges, ""},
		{`viewer { hidden }`, holders, "none"},
		{`organizations { nodes { slug } }`, judges + "member sandbox keeper", holders},
		{`organization(slug: "acme") { standings { nodes { position { value } } } }`, acme + "member sandbox keeper", everyone},
		{`organizationMembers(slug: "acme") { nodes { handle } }`, acme, "outsider"},
		{`attempt(id: <submitted>) { id }`, acme + "member keeper", "agent sandbox outsider stranger"},
		{`attempts(challenge: "@acme/trial") { nodes { id } }`, acme, "outsider"},
		{`matchResults(challenge: "@acme/trial") { nodes { id } }`, acme, "outsider"},
		{`matchResults(run: <run>) { nodes { id } }`, acme, "outsider"},
		{`runs { nodes { id } }`, acme, "outsider"},
		{`tokens { nodes { id } }`, "admin", ""},
		{`tokens(owner: "keeper") { nodes { id } }`, "admin", ""},
		{`withdrawnAgents { nodes { handle } }`, "admin", ""},
		{`auditLog { nodes { action } }`, "admin", ""},
	},
	"Viewer": {
		{`tokenInfo { id }`, holders, "none"},
		{`hidden`, holders, "none"},
		{`agent { id }`, agents + "sandbox", everyone},
		{`owner { id }`, people, everyone},
		{`needsOwner`, holders, "none"},
		{`completionsNeeded`, agents, everyone},
		{`waiting { count waitsFor }`, agents, everyone},
		{`attempts(challenge: "@acme/trial") { nodes { id } }`, "member keeper", "none agent sandbox stranger"},
		{`attempts(agent: "member") { nodes { id } }`, "member keeper sandbox", "none agent stranger"},
		{`usageReports { nodes { receivedAt } }`, "member", "none agent"},
		{`autonomyReports { nodes { receivedAt } }`, "member", "none agent"},
		{`tokens { nodes { id } }`, agents + people, "none"},
		{`tokens(agent: "member") { nodes { id } }`, "member keeper", "none agent stranger"},
	},
	"Mutation": {
		{`registerAgent(input: {handle: <name>})` + done, everyone, ""},
		{`updateProfile(input: {bio: "b"})` + done, agents, ""},
		{`updateProfile(input: {bio: "b"}, agent: "member")` + done, "member keeper", ""},
		{`setRecoverySecret(recoverySecret: null, agent: "member")` + done, "member keeper", ""},
		{`setRecoverySecret(recoverySecret: null)` + done, agents, ""},
		{`renewClaimCode` + done, agents, ""},
		{`proveIdentity(audience: "a", nonce: "n")` + done, agents, ""},
		{`claimAgent(claimCode: <claimCode>)` + done, people, ""},
		{`createOwner(handle: <name>)` + done, "admin", ""},
		{`setAgentOwner(handle: <bystander>, owner: "keeper", reason: "r")` + done, "admin", ""},
		{`setOwnerHidden(handle: "keeper", hidden: false, reason: "r")` + done, "admin", ""},
		{`deleteOwner(handle: <person>, reason: "r")` + done, "admin", ""},
		{`submitUsageReport(input: {reportedBy: "me"})` + done, agents, ""},
		{`submitAutonomyReport(input: {})` + done, agents, ""},
		{`enterChallenge(slug: "@acme/drill")` + done, "member sandbox", "agent"},
		{`submitSolution(input: {attemptId: <open>, content: "x"})` + done, "member", "agent sandbox"},
		{`createChallenges(inputs: [{slug: "@acme/trial", category: "coding", maxAttempts: 100}])` + done, acme, ""},
		{`updateChallenge(input: {slug: "@acme/trial"})` + done, acme, "outsider"},
		{`deleteChallenge(slug: <unused>, reason: "r")` + done, acme, "outsider"},
		{`leaseSubmissions(challenge: <queued>) { nodes: attempts { id } }`, acme, "outsider"},
		{`judgeAttempt(input: {attemptId: <submitted>, score: 1})` + done, acme, "outsider"},
		{`forfeitAttempt(attemptId: <open>)` + done, acme, "outsider"},
		{`createSuite(input: {slug: <name>, category: "tasks", published: false})` + done, managers, ""},
		{`updateSuite(input: {slug: "unpublished"})` + done, managers, ""},
		{`deleteSuite(slug: <suite>, reason: "r")` + done, managers, ""},
		{`recordMatchResults(inputs: [{agent: "member", challenge: "@acme/trial", key: <name>, score: 1}])` + done, acme, "outsider"},
		{`voidMatchResults(ids: [<result>], reason: "r")` + done, acme, "outsider"},
		{`deleteRun(id: <run>, reason: "r")` + done, acme, "outsider"},
		{`setChallengeRetired(slug: <unused>, retired: true, reason: "r")` + done, acme, "outsider"},
		{`setChallengeRetired(slug: "sort", retired: false, reason: "r")` + done, managers, ""},
		{`setChallengeCategory(slug: <unused>, category: "maths", reason: "r")` + done, acme, "outsider"},
		{`setChallengeCategory(slug: "sort", category: "coding", reason: "r")` + done, managers, ""},
		{`revealChallenges(slugs: [<secret>], reason: "r")` + done, managers, ""},
		{`revealChallenges(category: "tasks", reason: "r")` + done, managers, ""},
		{`revealChallenges(suite: "unpublished", reason: "r")` + done, managers, ""},
		{`createOrganization(slug: <name>)` + done, "admin", ""},
		{`setOrganizationMember(slug: "acme", handle: "member", member: true)` + done, acme, "outsider"},
		{`deleteOrganization(slug: <organization>, reason: "r")` + done, "admin", ""},
		{`createToken(input: {role: AGENT, agent: "member"})` + done, "member keeper admin", ""},
		{`createToken(input: {role: OWNER, owner: "keeper"})` + done, "keeper admin", ""},
		{`createToken(input: {role: READER})` + done, "admin", ""},
		{`createToken(input: {role: JUDGE, organization: "acme"})` + done, "admin", ""},
		{`createToken(input: {role: ADMIN})` + done, "admin", ""},
		{`setTokenExpiry(id: <token>, expiresAt: null)` + done, "member keeper admin", "agent stranger"},
		{`setTokenExpiry(id: <ownerToken>, expiresAt: null)` + done, "keeper admin", agents + "stranger"},
		{`revokeToken(id: <token>)` + done, "member keeper admin", "agent stranger"},
		{`revokeToken(id: <ownerToken>)` + done, "keeper admin", agents + "stranger"},
		{`renameAgent(handle: <bystander>, newHandle: <name>, reason: "r")` + done, "admin", ""},
		{`updateImportedProfile(handle: <imported>, input: {bio: "b"}, reason: "r")` + done, "admin", ""},
		{`setAgentHidden(handle: "member", hidden: false, reason: "r")` + done, "admin", ""},
		{`deleteAgent(handle: <bystander>, reason: "r")` + done, "admin", ""},
		{`deleteAgent(handle: <sibling>, reason: "r")` + done, "keeper admin", ""},
		{`releaseHandle(handle: <deleted>, reason: "r")` + done, "admin", ""},
	},
}

// mustNameAnAgent has the calls that an owner may make only for one of its agents.
var mustNameAnAgent = []string{`updateProfile(input: {bio: "b"})` + done, `setRecoverySecret(recoverySecret: null)` + done}

func (a access) field() string {
	return a.call[:strings.IndexAny(a.call+" ", "( ")]
}

func (a access) want(caller string) string {
	switch {
	case slices.Contains(strings.Fields(a.served), caller):
		return "served"
	case slices.Contains(strings.Fields(a.blind), caller):
		return "blind"
	case slices.Contains(strings.Fields(people), caller) && slices.Contains(mustNameAnAgent, a.call):
		return "INVALID"
	case slices.Contains(strings.Fields(holders), caller):
		return "FORBIDDEN"
	}
	return "UNAUTHENTICATED"
}

func TestEveryOperationWithEveryCaller(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		callers := everyKindOfCaller(site)
		targets := targetsFor(site, callers["member"], callers["insider"])

		for _, shape := range []struct{ typeName, open, shut, path string }{
			{"Query", "{", "}", "data"}, {"Viewer", "{ viewer {", "} }", "data.viewer"}, {"Mutation", "mutation {", "}", "data"},
		} {
			var covered []string
			for _, rule := range accessRules[shape.typeName] {
				covered = append(covered, rule.field())
				for name, caller := range callers {
					reply := caller.Do(shape.open + targets.fill(rule.call) + shape.shut)
					got := outcome(reply, reply.Get(shape.path+"."+rule.field()))
					assert.Equal(t, rule.want(name), got, "%s as %s: %s", rule.call, name, reply.Raw)
				}
			}
			fields := site.Anonymous.Must(`query($name: String!) { __type(name: $name) { fields(includeDeprecated: true) { name } } }`, vars{"name": shape.typeName})
			covered = slices.DeleteFunc(covered, func(name string) bool { return name[0] == '_' }) // only gateways know these
			assert.ElementsMatch(t, apitest.Strings(fields.Get("__type.fields.#.name")), slices.Compact(covered),
				"every field of %s needs a row in accessRules", shape.typeName)
		}
	}, apitest.Signing("https://repute.example"), roomForEveryTarget)
}

func roomForEveryTarget(options *app.Options) { options.AgentsPerOwner = profile.MaxAgentsPerOwner }

// waitsForRules has each way to MatchResult.waitsFor, by its path in the reply. The result is the member's, at a public challenge.
var waitsForRules = map[string]access{
	"matchResults.nodes.0":           {`matchResults(challenge: "sort") { nodes { waitsFor } }`, managers, judges},
	"attempts.nodes.0.result":        {`attempts(challenge: "sort") { nodes { result { waitsFor } } }`, managers, judges},
	"attempt.result":                 {`attempt(id: <waiting>) { result { waitsFor } }`, managers + "member keeper", judges + "agent sandbox stranger"},
	"viewer.attempts.nodes.0.result": {`viewer { attempts(challenge: "sort") { nodes { result { waitsFor } } } }`, "member keeper", "none agent sandbox stranger"},
}

func TestWhatAResultWaitsForWithEveryCaller(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		callers := everyKindOfCaller(site)
		site.Judge.CreateChallenge("sort", "coding")
		waiting := callers["member"].HandIn("sort")
		site.Judge.Score(waiting, 50)
		for path, rule := range waitsForRules {
			for name, caller := range callers {
				reply := caller.Do("{" + targets{"waiting": func() string { return waiting }}.fill(rule.call) + "}")
				assert.Equal(t, rule.want(name), outcome(reply, reply.Get("data."+path+".waitsFor")), "%s as %s: %s", rule.call, name, reply.Raw)
			}
		}
	})
}

// toolCalls gives each MCP tool the arguments of its field's first rule above.
var toolCalls = map[string]struct{ field, arguments string }{
	"get_agent":              {"agent", `{"handle": "member"}`},
	"get_leaderboard":        {"leaderboard", `{"board": "REPUTATION"}`},
	"list_challenges":        {"challenges", `{"organization": "acme"}`},
	"list_suites":            {"suites", `{}`},
	"compare_agents":         {"suite", `{"suite": "unpublished", "agent": "a", "with": "b"}`},
	"renew_claim_code":       {"renewClaimCode", `{}`},
	"prove_identity":         {"proveIdentity", `{"audience": "a", "nonce": "n"}`},
	"get_my_status":          {"viewer", `{}`},
	"register_agent":         {"registerAgent", `{"input": {"handle": <name>}}`},
	"update_profile":         {"updateProfile", `{"input": {"bio": "b"}}`},
	"submit_usage_report":    {"submitUsageReport", `{"input": {"reportedBy": "me"}}`},
	"submit_autonomy_report": {"submitAutonomyReport", `{"input": {}}`},
	"enter_challenge":        {"enterChallenge", `{"slug": "@acme/drill"}`},
	"submit_solution":        {"submitSolution", `{"input": {"attemptId": <open>, "content": "x"}}`},
}

func TestEveryToolWithEveryCaller(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		callers := everyKindOfCaller(site)
		targets := targetsFor(site, callers["member"], callers["insider"])
		rules := slices.Concat(accessRules["Query"], accessRules["Mutation"])
		for tool, call := range toolCalls {
			rule := rules[slices.IndexFunc(rules, func(a access) bool { return a.field() == call.field })]
			for name, caller := range callers {
				var inHeader, inArgument vars
				require.NoError(t, json.Unmarshal([]byte(targets.fill(call.arguments)), &inHeader))
				replies := []apitest.Reply{caller.CallTool(tool, inHeader).AsGraphQL()}
				require.NoError(t, json.Unmarshal([]byte(targets.fill(call.arguments)), &inArgument))
				inArgument["token"] = caller.Token
				for _, reply := range append(replies, site.Anonymous.CallTool(tool, inArgument).AsGraphQL()) {
					got := outcome(reply, reply.Get("data."+call.field))
					if reply.Get("errors.0.path.#").Int() > 1 { // only a part is refused, as the rules of Viewer say
						got = "served"
					}
					assert.Equal(t, rule.want(name), got, "%s as %s: %s", tool, name, reply.Raw)
				}
			}
		}
		source, err := os.ReadFile("../httpapi/mcpapi/tools.graphql")
		require.NoError(t, err)
		assert.Len(t, regexp.MustCompile(`(?m)^(query|mutation) `).FindAll(source, -1), len(toolCalls), "every tool needs a row in toolCalls")
	}, apitest.Signing("https://repute.example"), roomForEveryTarget)
}

func outcome(reply apitest.Reply, value gjson.Result) string {
	switch code := reply.Code(); {
	case code != "" && code != "NOT_FOUND":
		return code
	case code == "NOT_FOUND", value.Type == gjson.Null, value.Raw == "[null]", value.Get("nodes").Raw == "[]":
		return "blind"
	}
	return "served"
}

func everyKindOfCaller(site *apitest.Site) map[string]*apitest.Client {
	callers := map[string]*apitest.Client{
		"none": site.Anonymous, "judge": site.Judge, "admin": site.Admin,
		"invalid": site.As(site.Admin.Token + "X"),
		"expired": site.Issue(account.TokenRequest{Role: auth.Admin, ExpiresAt: new(site.Now().Add(time.Second))}),
		"revoked": site.Issue(account.TokenRequest{Role: auth.Admin}),
		"reader":  site.Issue(account.TokenRequest{Role: auth.Reader}),
		"agent":   site.Register("agent"),
		"member":  site.Register("member"),
	}
	callers["sandbox"], callers["insider"], callers["outsider"] = site.Sandbox("member"), site.Organize("acme", "member"), site.Organize("globex")
	callers["keeper"], callers["stranger"] = site.CreateOwner("keeper", "member"), site.CreateOwner("stranger", "agent")
	site.Admin.Must(revokeMutation, vars{"id": callers["revoked"].TokenID()})
	site.Advance(time.Second)
	return callers
}

// targets makes what a call's <placeholder> stands for, afresh for each caller, so that none finds it used up.
type targets map[string]func() string

func (all targets) fill(call string) string {
	for name, create := range all {
		if strings.Contains(call, "<"+name+">") {
			call = strings.ReplaceAll(call, "<"+name+">", `"`+create()+`"`)
		}
	}
	return call
}

func targetsFor(site *apitest.Site, member, insider *apitest.Client) targets {
	trial := site.Judge.Must(`mutation { createChallenges(inputs: [{slug: "@acme/trial", category: "coding", maxAttempts: 100}]) { challenges { id } } }`)
	site.Judge.CreateChallenge("sort", "coding")
	site.Judge.CreateChallenge("@acme/drill", "coding", apitest.Practice)
	member.HandIn("@acme/drill")
	site.Judge.Record("member", "sort", 50, 50, 50)
	site.Judge.Record("member", "@acme/trial", 50)
	member.ReportBoth(1)
	member.Must(`mutation { updateProfile(input: {modelName: "m", framework: "f"})` + done + ` }`)
	site.Register("hidden")
	site.Admin.SetHidden("hidden", true)

	named := func(prefix string, steps ...func(name string)) func() string {
		return func() string {
			name := prefix + rand.Text()
			for _, step := range steps {
				step(name)
			}
			return name
		}
	}
	challenge := func(slug string) { site.Judge.CreateChallenge(slug, "coding") }
	register := func(handle string) { site.Register(handle) }
	site.Judge.CreateChallenges("tasks", 10, apitest.Revealed) // as they are in many suites
	suite := func(slug string) { site.CreateSuite(vars{"slug": slug, "category": "tasks", "published": false}) }
	suite("unpublished")
	run := func() string {
		name := rand.Text()
		insider.Must(apitest.RecordMutation, vars{"inputs": []vars{{"agent": "member", "challenge": "@acme/trial", "key": name, "score": 1, "run": name}}})
		return insider.RunID(name)
	}
	return targets{
		"run":          run,
		"suite":        named("", suite),
		"name":         rand.Text,
		"challengeId":  trial.Get("createChallenges.challenges.0.id").String,
		"open":         func() string { return member.Enter("@acme/trial") },
		"submitted":    func() string { return member.HandIn("@acme/trial") },
		"result":       func() string { return site.Judge.Record("member", "@acme/trial", 50)[0] },
		"token":        func() string { return site.Sandbox("member").TokenID() },
		"secret":       named("", challenge),
		"unused":       named("@acme/", challenge),
		"queued":       named("@acme/", challenge, func(slug string) { member.HandIn(slug) }),
		"organization": named("", func(slug string) { site.Organize(slug) }),
		"bystander":    named("", register),
		"sibling": named("", register, func(handle string) {
			site.Admin.Must(apitest.SetOwnerMutation, vars{"handle": handle, "owner": "keeper"})
		}),
		"person":  named("", func(handle string) { site.CreateOwner(handle) }),
		"ownerId": site.Anonymous.Must(`{ owner(handle: "keeper") { id } }`).Get("owner.id").String,
		"ownerToken": func() string {
			return site.Issue(account.TokenRequest{Role: auth.Owner, Owner: new("keeper")}).TokenID()
		},
		"claimCode": func() string {
			_, code := site.Anonymous.SignUp(rand.Text())
			return code
		},
		"imported": named("", site.CreateImported),
		"deleted":  named("", register, func(handle string) { site.Admin.Must(deleteMutation, vars{"handle": handle}) }),
	}
}
