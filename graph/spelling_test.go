package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func createIn(judge *apitest.Client, slugsAndCategories ...string) apitest.Reply {
	var inputs []vars
	for pair := range slices.Chunk(slugsAndCategories, 2) {
		inputs = append(inputs, vars{"slug": pair[0], "category": pair[1]})
	}
	return judge.Do(`mutation($inputs: [ChallengeInput!]!) {
		createChallenges(inputs: $inputs) { challenges { category } userErrors { code message } }
	}`, vars{"inputs": inputs})
}

func categoriesOf(reply apitest.Reply) []string {
	return apitest.Strings(reply.Get("data.createChallenges.challenges.#.category"))
}

func TestSpellingsOfACategoryAreOne(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		assert.Equal(t, []string{"strasse"}, categoriesOf(createIn(site.Organize("acme"), "@acme/a", "STRASSE")))
		assert.Equal(t, []string{"straße", "straße"}, categoriesOf(createIn(site.Judge, "a", "Straße", "b", "STRASSE")), "a private spelling decides nothing")
		assert.Equal(t, []string{"straße", "straße"}, categoriesOf(createIn(site.Judge, "b", "STRASSE", "c", "stras\u200bse")))
		site.Register("ada")
		site.Judge.Record("ada", "b", 50, 60, 70)
		matches := func(name string) string {
			return site.Anonymous.Must(`query($name: String) {
				leaderboard(board: REPUTATION, category: $name) { totalCount } challenges(category: $name) { nodes { slug } }
				agents(filter: {category: $name}) { nodes { position(board: REPUTATION, category: $name) { value } } }
			}`, vars{"name": name}).Get("[leaderboard.totalCount,challenges.nodes.#.slug,agents.nodes.#.position.value]").Raw
		}
		assert.Equal(t, `[1,["a","b","c"],[1]]`, matches("STRASSE"))

		site.Tamper("UPDATE challenges SET category = 'strasse' WHERE slug = 'c'") // as the first release could store
		assert.Equal(t, `[0,["c"],[]]`, matches("STRASSE"), "an exact match comes first")
		assert.Equal(t, `[1,["a","b"],[1]]`, matches("straße"))
	})
}

func TestSearchFindsTheDottedI(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada").Must(profileMutation, vars{"input": vars{"displayName": "İstanbul", "modelName": "İzmir"}})
		for _, arguments := range []string{`search: "istanbul"`, `search: "İST"`, `filter: {modelName: "IZMIR"}`} {
			assert.Equal(t, `["ada"]`, site.Anonymous.Must(`{ agents(`+arguments+`) { nodes { handle } } }`).Get("agents.nodes.#.handle").Raw, arguments)
		}
	})
}

func TestInvisibleNamesAreRefused(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		for _, name := range []string{"\u200b", "\u200d \ufeff", "\u3164", "\u2800"} {
			assert.Contains(t, createIn(site.Judge, "a", name).Raw, "inputs.0.category must have a visible character")
			assert.Contains(t, ada.Do(profileMutation, vars{"input": vars{"displayName": name}}).Raw, "input.displayName must have a visible character")
		}
		assert.Equal(t, []string{"👩\u200d💻"}, categoriesOf(createIn(site.Judge, "a", "👩\u200d💻")))
	})
}
