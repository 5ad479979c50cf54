package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestStoredPrivateResultsCountInStandings(t *testing.T) {
	// Ada has 2 and 3 at Acme's challenge. This adds her 64, an errored, a sandbox and a voided result,
	// and 60, 70 and 80 of a second member, whose other results stay public.
	const setUp = `
		INSERT INTO memberships (organization_id, agent_id)
			SELECT o.id, a.id FROM organizations AS o, agents AS a WHERE a.handle = 'twin';
		UPDATE attempts SET challenge_id = (SELECT id FROM challenges WHERE slug = '@acme/audit')
		WHERE key IN ('a', 'b', 'c') OR id IN (4, 5, 6, 7)`
	databasetest.Each(t, func(t *testing.T, address string) {
		acme := upgrade(t, 2, address, setUp).caller("organization's judge")
		standings := func() string {
			return acme.Must(`{ organization(slug: "acme") { standings(category: "finance") {
				nodes { agent { handle } provenScore { value } averageScore { value } completionCount { value } }
			} } }`).Get("organization.standings.nodes.#.[agent.handle,provenScore.value,averageScore.value,completionCount.value]").Raw
		}
		assert.Equal(t, `[["twin",22.6,70,3],["Ada",3.2,23,3]]`, standings())
		acme.Must(apitest.RetireMutation, apitest.Vars{"slug": "@acme/audit"})
		assert.Equal(t, `[]`, standings())
	})
}
