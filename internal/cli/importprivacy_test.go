package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestImportPublishesNothingThatOnlyPrivateOrSandboxRowsSay(t *testing.T) {
	const file = `agent,challenge,category,score,environment,organization,model_name,framework,version
WREN BOT,SORT A LIST,coding,10,sandbox,,,secret-kit,
wren bot,Secret Exam,secret-field,20,sandbox,,,,
wren bot,audit,secret-work,30,,globex,secret-model,,9-secret
Wren Bot,Sort a List,coding,40,,,,,1.0
Wren Bot,stored,coding,50,sandbox,,,,
Wren Bot,drill,coding,60,sandbox,globex,,,`

	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("stored", "coding")
		for _, args := range [][]string{{"-", "--dry-run"}, {"-"}} {
			report := mustImport(t, site, file, args...)
			assert.Contains(t, report, "Read 6 rows: 5 new, 0 already present, 1 skipped.")
			assert.Contains(t, report, "Skipped 1 row of unknown challenges that have only sandbox rows: line 3;")
			assert.Contains(t, report, "Took no profile text from 2 private or sandbox rows: line 2, line 4.")
		}
		public := site.Anonymous.Must(`{
			agents { nodes { displayName { value } modelName { value } framework { value } version { value } } }
			challenges { nodes { slug title } } categories { nodes { name } }
		}`)
		assert.NotContains(t, public.Raw, "secret")
		assert.Equal(t, []string{"Wren Bot", "1.0"}, apitest.Strings(public.Get("agents.nodes.0.[displayName.value,version.value]")))
		assert.ElementsMatch(t, []string{"", "Sort a List"}, apitest.Strings(public.Get("challenges.nodes.#.title")))

		site.Judge.CreateChallenge("secret-exam", "secret-field")
		assert.Contains(t, mustImport(t, site, file, "-"), "1 new, 5 already present, 0 skipped.")
	})
}
