package arena_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestRunsAndTheirJobsBelongToAnOrganization(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		acme := site.Organize("acme", "ada")
		acme.CreateChallenge("@acme/trial", "coding")
		record(site, match("ada", "@acme/trial", 1, vars{"run": "nightly"}))
		ours, theirs := site.Judge.RunID("nightly"), inputs(match("ada", "@acme/trial", 2, vars{"run": "nightly"}))
		for range 2 { // fresh, then a replay
			assert.Contains(t, acme.Must(`mutation($inputs: [MatchResultInput!]!) { recordMatchResults(inputs: $inputs) { results { run { organization { slug } } } } }`, theirs).Raw, `"acme"`)
		}
		seen := site.Judge.Must(`{ runs { nodes { organization { slug } } } matchResults { nodes { run { organization { slug } } } } attempts { nodes { result { run { organization { slug } } } } } }`)
		for _, path := range []string{"runs.nodes.#", "matchResults.nodes.#.run", "attempts.nodes.#.result.run"} {
			assert.ElementsMatch(t, []any{map[string]any{"slug": "acme"}, nil}, seen.Get(path+".organization").Value(), path)
		}

		pending := func(judge *apitest.Client) int64 {
			return judge.Must(`{ pendingJobCount }`).Get("pendingJobCount").Int()
		}
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Must(apitest.RetireMutation, vars{"slug": "sort", "retired": true})
		site.Judge.Must(apitest.DeleteRunMutation, vars{"id": ours})
		assert.Zero(t, pending(acme))
		assert.Contains(t, acme.Must(`mutation($id: ID!) { deleteRun(id: $id, reason: "a test") { run { organization { slug } } } }`, vars{"id": acme.RunID("nightly")}).Raw, `"acme"`)
		assert.Equal(t, []int64{1, 3}, []int64{pending(acme), pending(site.Judge)})
	})
}

func TestACursorOutlastsItsRun(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		in := func(name string) vars { return match("ada", "sort", 1, vars{"run": name}) }
		record(site, in("c"), in("a"), in("d"), in("b"))
		assert.Equal(t, []string{"a", "b", "c", "d"}, site.DB.Read.Run.Query().Order(run.ByID()).Select(run.FieldName).StringsX(t.Context()),
			"batches that create runs in different orders can deadlock")

		const list = `query($after: String) { runs(first: 2, after: $after) { nodes { name } pageInfo { endCursor } } }`
		first := site.Judge.Must(list).Get("runs")
		deleteRun(site, first.Get("nodes.1.name").String())
		site.RunJobs()
		names := []any{first.Get("nodes.0.name").Value(), first.Get("nodes.1.name").Value()}
		for _, name := range site.Judge.Must(list, vars{"after": first.Get("pageInfo.endCursor").String()}).Get("runs.nodes.#.name").Array() {
			names = append(names, name.Value())
		}
		assert.ElementsMatch(t, []any{"a", "b", "c", "d"}, names)

		for _, key := range []string{"yesterday " + site.Judge.RunID(names[0].(string)), "2026-06-15T12:00:00Z 7"} {
			assert.Equal(t, "BAD_USER_INPUT", site.Judge.Do(list, vars{"after": base64.RawURLEncoding.EncodeToString([]byte("runs\n" + key))}).Code())
		}
	})
}
