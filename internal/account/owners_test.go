package account_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func publicAgents(site *apitest.Site) []string {
	return apitest.Strings(site.Anonymous.Must(`{ agents { nodes { handle } } }`).Get("agents.nodes.#.handle"))
}

func TestCreatingAnOwner(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("alice")
		alice := site.CreateOwner("Alice")
		assert.JSONEq(t, `{"tokenInfo": {"role": "OWNER", "ownerHandle": "Alice"}, "agent": null, "owner": {"agents": []}, "needsOwner": false}`,
			alice.Must(`{ viewer { tokenInfo { role ownerHandle } agent { id } owner { agents { id } } needsOwner } }`).Get("viewer").Raw)
		for handle, want := range map[string]string{"ALICE": "TAKEN", "a": "INVALID", "two words": "INVALID"} {
			assert.Equal(t, want, site.Admin.Do(apitest.CreateOwnerMutation, vars{"handle": handle}).Code(), handle)
		}
		for want, token := range map[string]vars{
			"is needed for an owner token": {"role": "OWNER"},
			"names no owner":               {"role": "OWNER", "owner": "typo"},
			"applies to owner tokens only": {"role": "READER", "owner": "alice"},
		} {
			assert.Contains(t, site.Admin.Do(createMutation, vars{"input": token}).Raw, "input.owner "+want)
		}
	})
}

func TestHidingAnOwnerHidesItsAgents(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const restore = `mutation { setAgentHidden(handle: "ada", hidden: false, reason: "r") {` + userErrors + `} }`
		compete(site, "ada", 1)
		site.Register("before")
		site.Register("during")
		_, code := site.Anonymous.SignUp("other")
		alice := site.CreateOwner("alice", "ada", "before", "during")
		site.Admin.SetHidden("before", true)
		assert.Equal(t, []string{"ada", "during"}, agentsOf(site, "alice"))
		page := func() string {
			return site.Anonymous.Must(`{ owner(handle: "alice") { handle } }`).Get("owner").Raw +
				alice.Must(`{ viewer { hidden owner { handle } } }`).Get("viewer.@values").Raw
		}

		site.Admin.SetOwnerHidden("ALICE", true)
		site.Admin.SetOwnerHidden("alice", true)
		assert.Equal(t, `null[true,null]`, page())
		assert.Equal(t, []string{"other"}, publicAgents(site))
		assert.Contains(t, site.Admin.Do(restore).Raw, "whose owner is hidden")
		assert.Contains(t, claim(alice, code).Raw, "owner that is hidden")
		assert.Contains(t, alice.Do(apitest.SignUpMutation, vars{"handle": "new"}).Raw, "owner that is hidden")
		site.Admin.SetHidden("during", true)
		assert.Empty(t, site.Differences())

		site.Admin.SetOwnerHidden("alice", false)
		assert.Equal(t, `{"handle":"alice"}[false,{"handle":"alice"}]`, page())
		assert.Equal(t, []string{"ada", "other"}, publicAgents(site), "those hidden by themselves stay so")
		assert.Equal(t, `["OWNER_RESTORED","AGENT_HIDDEN","OWNER_HIDDEN"]`,
			site.Admin.Must(`{ auditLog(first: 3) { nodes { action } } }`).Get("auditLog.nodes.#.action").Raw)
		assert.Empty(t, site.Differences())
	})
}

func TestErasingAnOwner(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := compete(site, "ada", 1)
		bob := compete(site, "bob", 2)
		alice, other := site.CreateOwner("alice", "ada"), site.CreateOwner("other", "bob")
		hidden := alice.AddAgent("hidden")
		site.Admin.SetHidden("hidden", true)
		alice.Must(createMutation, vars{"input": vars{"role": "OWNER", "label": "Personal"}})
		for _, handle := range []string{"alice", "typo"} {
			assert.Equal(t, "FORBIDDEN", other.Do(apitest.DeleteOwnerMutation, vars{"handle": handle}).Code())
		}

		alice.Must(apitest.DeleteOwnerMutation, vars{"handle": "ALICE"})
		assert.Equal(t, []bool{false, false, false, true, true}, []bool{works(alice), works(ada), works(hidden), works(bob), works(other)})
		assert.Equal(t, []string{"bob"}, publicAgents(site))
		assert.Equal(t, "null", site.Anonymous.Must(`{ owner(handle: "alice") { id } }`).Get("owner").Raw)
		assert.Empty(t, column(t, site, `SELECT handle FROM owners WHERE handle || handle_key || bare_key LIKE '%alice%'`))
		assert.Empty(t, column(t, site, `SELECT label FROM tokens WHERE label IS NOT NULL`))
		assert.Equal(t, `["OWNER_DELETED","AGENT_DELETED","AGENT_DELETED"]`,
			site.Admin.Must(`{ auditLog(first: 3) { nodes { action } } }`).Get("auditLog.nodes.#.action").Raw)
		for _, attempt := range []string{
			`deleteOwner(handle: "alice", reason: "r")`,
			`setOwnerHidden(handle: "alice", hidden: false, reason: "r")`,
			`setAgentOwner(handle: "bob", owner: "alice", reason: "r")`,
			`createToken(input: {role: OWNER, owner: "alice"})`,
		} {
			assert.Equal(t, "NOT_FOUND", site.Admin.Do(`mutation {`+attempt+`{`+userErrors+`} }`).Code(), attempt)
		}
		assert.Empty(t, site.Differences())

		back := site.CreateOwner("alice").Must(`{ viewer { owner { agents { id } deletedAgentCount { value } } } }`)
		assert.JSONEq(t, `{"agents": [], "deletedAgentCount": {"value": 2}}`, back.Get("viewer.owner").Raw)
		assert.False(t, works(alice))
	})
}
