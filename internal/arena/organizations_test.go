package arena_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestMembershipGivesAndTakesSight(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		acme := site.Organize("Acme", "ada", "ADA")
		acme.CreateChallenge("@acme/trial", "coding")
		open := ada.Enter("@ACME/trial")
		seen := func() string {
			return ada.Must(`{ organizations { nodes { slug } } challenges { nodes { slug } } viewer { attempts { nodes { status } } } }`).
				Get("[organizations.nodes.#.slug,challenges.nodes.#.slug,viewer.attempts.nodes.#.status]").Raw
		}
		assert.Equal(t, `[["Acme"],["@acme/trial"],["OPEN"]]`, seen())

		site.Admin.SetMember("acme", "ada", false)
		assert.Equal(t, `[[],[],[]]`, seen())
		assertRefused(t, ada.Do(apitest.SubmitMutation, input(vars{"attemptId": open, "content": "x"})), "NOT_FOUND", "input.attemptId", "no attempt")
		assert.Equal(t, []string{open}, apitest.Strings(acme.Must(`{ attempts { nodes { id } } }`).Get("attempts.nodes.#.id")))

		site.Admin.SetMember("acme", "ada", true)
		assert.Equal(t, open, ada.HandIn("@acme/trial"))
	})
}

func TestAnOrganizationsJudgeStaysOutOfThePublicArena(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		acme := site.Organize("acme", "ada")
		site.Judge.CreateChallenge("sort", "coding")
		attempt, result := ada.HandIn("sort"), site.Judge.Record("ada", "sort", 50)
		before := site.Anonymous.PublicView()

		for _, reply := range []apitest.Reply{
			acme.Do(createMutation, inputs(vars{"slug": "@acme/fine", "category": "coding"}, vars{"slug": "public", "category": "coding"})),
			acme.Do(updateMutation, input(vars{"slug": "sort", "title": "Ours"})),
			acme.Do(deleteMutation, vars{"slug": "sort"}),
			acme.Do(apitest.RecordMutation, inputs(vars{"agent": "ada", "challenge": "sort", "key": "k", "score": 100})),
		} {
			assert.Equal(t, "FORBIDDEN", reply.Code(), reply.Raw)
		}
		assert.Equal(t, "NOT_FOUND", acme.Do(apitest.JudgeMutation, input(vars{"attemptId": attempt, "score": 100})).Code())
		assert.Equal(t, "NOT_FOUND", acme.Do(apitest.VoidMutation, vars{"ids": result}).Code())
		assert.JSONEq(t, `{"attempts": {"nodes": []}, "matchResults": {"nodes": []}, "challenges": {"nodes": [{"slug": "sort"}]}}`,
			acme.Must(`{ attempts { nodes { id } } matchResults { nodes { id } } challenges { nodes { slug } } }`).Raw)
		assert.Equal(t, before, site.Anonymous.PublicView())
	})
}

func TestCreatingAndDeletingAnOrganization(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const (
			create = `mutation($slug: String!) { createOrganization(slug: $slug) { organization { slug }` + userErrors + `} }`
			remove = `mutation { deleteOrganization(slug: "acme", reason: "a test") {` + userErrors + `} }`
			join   = `mutation($slug: String!, $handle: String!) { setOrganizationMember(slug: $slug, handle: $handle, member: true) {` + userErrors + `} }`
		)
		ada := site.Register("ada")
		acme := site.Organize("Acme", "ada")
		assert.Equal(t, "Acme", site.Admin.Must(create, vars{"slug": "ACME"}).Get("createOrganization.organization.slug").String())
		assertRefused(t, site.Admin.Do(create, vars{"slug": "a/b"}), "INVALID", "slug", "ASCII")
		assertRefused(t, site.Admin.Do(join, vars{"slug": "globex", "handle": "ada"}), "NOT_FOUND", "slug", "no organization")
		assertRefused(t, site.Admin.Do(join, vars{"slug": "acme", "handle": "bob"}), "NOT_FOUND", "handle", "no agent")

		acme.CreateChallenge("@acme/trial", "coding")
		assertRefused(t, site.Admin.Do(remove), "INVALID", "slug", "has challenges")
		acme.Must(deleteMutation, vars{"slug": "@acme/trial"})
		site.Admin.Must(remove)

		site.Admin.Must(create, vars{"slug": "acme"})
		assert.Equal(t, "UNAUTHENTICATED", acme.Do(apitest.LeaseMutation).Code(), "a namesake inherits no judge")
		assert.Empty(t, ada.Must(`{ organizations { nodes { slug } } }`).Get("organizations.nodes").Array(), "nor any member")
	})
}
