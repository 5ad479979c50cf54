package cli_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/auditentry"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// A Site runs no jobs, so the figures change only if the command does the work.
func TestCorrectionCommandsFinishTheirJobs(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		repute := operator{t, site.Address}
		site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.CreateChallenge("prove", "maths")
		site.Judge.Record("ada", "sort", 50, 50, 50)
		site.Judge.Record("ada", "prove", 50, 50, 50)
		site.Judge.Must(apitest.RecordMutation, apitest.Vars{"inputs": []apitest.Vars{{"agent": "ada", "challenge": "sort", "key": "k", "score": 0, "run": "two\nlines"}}})
		site.Judge.Record("ada", "sort", 50, 50) // with the run's, a second block
		categories := func() string {
			return site.Admin.Must(`{ agent(handle: "ada") { reputation { stats { categoryStrengths { category count { value } } } } } }`).
				Get("agent.reputation.stats.categoryStrengths.#.[category,count.value]").Raw
		}

		id := site.Judge.Must(`{ runs { nodes { id } } }`).Get("runs.nodes.0.id").String()
		assert.Regexp(t, "^ID .*\n"+id+` +2026-06-15T12:00:00Z +1 +- +"two\\nlines"\n$`, repute.must("run", "list"))
		site.Tamper("UPDATE runs SET result_count = 8")
		assert.Contains(t, repute.must("recompute"), id+`": count is off by +7`)
		assert.Equal(t, `[["coding",6],["maths",3]]`, categories())
		assert.Equal(t, `Deleted the run "two\nlines" with 1 result.`+"\n", repute.must("run", "delete", id))
		assert.Equal(t, `[["coding",3],["maths",3]]`, categories())
		assert.Contains(t, operate(t, 1, "run", "delete", id, "--database", site.Address), "names no run")

		assert.Contains(t, operate(t, 1, "challenge", "retire", "typo", "prove", "--database", site.Address), `"typo": slug names no challenge`)
		assert.Equal(t, `[["coding",3]]`, categories())
		assert.Equal(t, "Restored prove.\n", repute.must("challenge", "restore", "prove"))
		assert.Equal(t, "Moved sort to \"logic\".\nMoved prove to \"logic\".\n", repute.must("challenge", "move", "sort", "prove", "--to", "Logic", "--reason", "one field"))
		assert.Equal(t, `[["logic",6]]`, categories())
		assert.Equal(t, `["one field","one field","from the command line"]`, site.Admin.Must(`{ auditLog(first: 3) { nodes { reason } } }`).Get("auditLog.nodes.#.reason").Raw)
		site.Admin.Must(`mutation { createOrganization(slug: "globex") { userErrors { message } } }`)
		site.Judge.CreateChallenge("@globex/own", "logic")
		assert.Equal(t, "Moved prove to \"maths\".\nMoved sort to \"maths\".\n", repute.must("challenge", "move", "--from", "LOGIC", "--to", "maths"))
		assert.Equal(t, `[["maths",6]]`, categories())

		acme := site.Organize("acme", "ada")
		acme.CreateChallenge("@acme/trial", "coding")
		acme.Must(apitest.RecordMutation, apitest.Vars{"inputs": []apitest.Vars{{"agent": "ada", "challenge": "@acme/trial", "key": "k", "score": 0, "run": "theirs"}}})
		assert.Regexp(t, `ORGANIZATION +NAME\n.* 1 +acme +"theirs"\n$`, repute.must("run", "list"))
	})
}

// Each challenge holds one result of a block, so moving them one at a time would break it up.
func TestMovingACategoryKeepsItsBlocksWhole(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		var results []string
		for i, slug := range site.Judge.CreateChallenges("old", 61) {
			results = append(results, site.Judge.Record("ada", slug, float64(i))...)
		}
		blocks := func() []int {
			return site.DB.Read.Completion.Query().Order(completion.ByID()).Select(completion.FieldBlock).IntsX(t.Context())
		}
		before := blocks()
		// As a server, which takes up each job as soon as it may.
		ctx, stop := context.WithCancel(t.Context())
		var server sync.WaitGroup
		server.Go(func() {
			for ctx.Err() == nil {
				assert.NoError(t, arena.FinishJobs(t.Context(), site.DB))
				time.Sleep(time.Millisecond)
			}
		})
		status, _, complaint := operator{t, site.Address}.run("challenge", "move", "--from", "old", "--to", "new")
		stop()
		server.Wait()
		require.Zero(t, status, complaint)
		assert.Equal(t, "61 completions, 1 waiting, average 30", overallOf(site, "ada"))
		count, _ := categoryFigures(site, "ada", "new")
		assert.Equal(t, 60, count)
		assert.Equal(t, before, blocks())

		site.Judge.Void(results[0]) // the two left of its block join the one that waits
		assert.Equal(t, "60 completions, 0 waiting, average 31", overallOf(site, "ada"))
		assert.Empty(t, site.Differences())
	})
}

func TestManyChallengesAreCorrectedInFewStatements(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		slugs := append(site.Judge.CreateChallenges("old", 1000), site.Judge.CreateChallenges("other", 5)...)
		site.Organize("acme").CreateChallenge("@acme/trial", "own")
		args := append([]string{"challenge", "retire", "--database", site.Address, "@acme/trial"}, slugs[1:]...)
		assert.Contains(t, operate(t, 1, append(args, "typo", slugs[1])...), `"typo": slug names no challenge`)
		assert.EqualValues(t, 1, site.Anonymous.Must(`{ site { challengeCount } }`).Get("site.challengeCount").Int())
		assert.Equal(t, 1005, site.DB.Read.Challenge.Query().Where(challenge.Retired(true)).CountX(t.Context()))
		logged := site.DB.Read.AuditEntry.Query().Where(auditentry.Action("CHALLENGE_RETIRED"))
		assert.Equal(t, 1005, logged.CountX(t.Context()))

		admin := auth.With(t.Context(), auth.Caller{Role: auth.Admin})
		for _, change := range []arena.Correction{{Category: new("new")}, {Retired: false}} {
			change.Reason = "a test"
			before := site.DB.Statements()
			_, err := arena.New(site.DB).CorrectAll(admin, slugs[:1000], change)
			require.NoError(t, err)
			assert.Less(t, site.DB.Statements()-before, uint64(50))
		}
		before := site.DB.Statements()
		site.Judge.Must(apitest.RevealMutation, apitest.Vars{"slugs": slugs[:1000]})
		assert.Less(t, site.DB.Statements()-before, uint64(50))
		assert.Equal(t, 1000, site.DB.Read.Challenge.Query().
			Where(challenge.Category("new"), challenge.Retired(false), challenge.Secret(false)).CountX(t.Context()))
		site.RunJobs()
		assert.Empty(t, site.Differences())
	})
}
