package audit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestTheLogSaysWhoDidWhatAndWhy(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		admin, grader, ada := site.Admin, site.Issue(account.TokenRequest{Role: auth.Judge, Label: new("grader")}), site.Register("Ada")
		site.Organize("acme")
		grader.CreateChallenge("sort", "coding")
		grader.CreateChallenge("typo", "coding")
		result, spare := grader.Record("ada", "sort", 50)[0], site.Sandbox("ada").TokenID()
		log := func(arguments, field string) []string {
			return admin.Walk(`query($after: String) { auditLog(first: 5, after: $after, `+arguments+`) {
				nodes { at action actor actorTokenId subject agentHandle reason } pageInfo { hasNextPage hasPreviousPage endCursor }
			} }`, "auditLog", field)
		}
		const entry = "[action,actor,subject,agentHandle,reason]"
		want := log("", entry)
		assert.Equal(t, `["TOKEN_CREATED","admin (command line)","`+spare+`","ada",null]`, want[0])

		for _, step := range []struct {
			caller      *apitest.Client
			call, entry string // a retry or a refusal has no entry
		}{
			{grader, `voidMatchResults(ids: ["` + result + `"], reason: " flaky ")`, `["RESULT_VOIDED","judge (grader)","` + result + `","ada","flaky"]`},
			{grader, `deleteChallenge(slug: "TYPO", reason: "typo")`, `["CHALLENGE_DELETED","judge (grader)","typo",null,"typo"]`},
			{grader, `deleteChallenge(slug: "sort", reason: "in use")`, ``},
			{admin, `setAgentHidden(handle: "ada", hidden: true, reason: "spam")`, `["AGENT_HIDDEN","admin","Ada","ada","spam"]`},
			{admin, `setAgentHidden(handle: "ada", hidden: true, reason: "spam")`, ``},
			{admin, `setAgentHidden(handle: "ada", hidden: false, reason: "cleared")`, `["AGENT_RESTORED","admin","Ada","ada","cleared"]`},
			{admin, `setOrganizationMember(slug: "acme", handle: "ada", member: true)`, `["MEMBER_ADDED","admin","acme","ada",null]`},
			{admin, `setOrganizationMember(slug: "acme", handle: "ada", member: true)`, ``},
			{admin, `setOrganizationMember(slug: "acme", handle: "ada", member: false)`, `["MEMBER_REMOVED","admin","acme","ada",null]`},
			{admin, `deleteOrganization(slug: "acme", reason: "left")`, `["ORGANIZATION_DELETED","admin","acme",null,"left"]`},
			{ada, `setTokenExpiry(id: "` + spare + `", expiresAt: null, reason: " ")`, `["TOKEN_EXPIRY_SET","agent","` + spare + `","ada",null]`},
			{admin, `revokeToken(id: "` + spare + `", reason: "leaked")`, `["TOKEN_REVOKED","admin","` + spare + `","ada","leaked"]`},
			{admin, `revokeToken(id: "` + spare + `", reason: "leaked")`, ``},
			{ada, `deleteAgent(handle: "ada", reason: "retiring")`, `["AGENT_DELETED","agent","Ada","ada","retiring"]`},
			{admin, `releaseHandle(handle: "ada", reason: "asked for")`, `["HANDLE_RELEASED","admin","Ada","ada","asked for"]`},
		} {
			site.Advance(time.Minute)
			token := step.caller.TokenID()
			step.caller.Must(`mutation {` + step.call + `{ __typename } }`)
			if step.entry != "" {
				want = slices.Insert(want, 0, step.entry)
				assert.Equal(t, `["`+site.Now().Format(time.RFC3339)+`","`+token+`"]`, log("", "[at,actorTokenId]")[0])
			}
			assert.Equal(t, want, log("", entry), step.call)
		}

		assert.Equal(t, []string{"spam"}, log(`action: AGENT_HIDDEN`, "reason"))
		assert.Equal(t, []string{spare}, log(`action: TOKEN_CREATED, agent: "ADA"`, "subject"))
	})
}
