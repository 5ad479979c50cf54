package publish_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

type statement struct {
	query string
	args  []any
}

// statementsWith returns those of some work's statements that contain a text.
func statementsWith(site *apitest.Site, text string, work func()) (found []statement) {
	var mutex sync.Mutex
	site.DB.Trace(func(query string, args []any) {
		mutex.Lock()
		defer mutex.Unlock()
		if strings.Contains(query, text) {
			found = append(found, statement{query, args})
		}
	})
	defer site.DB.Trace(func(string, []any) {})
	work()
	return found
}

func TestACheckRunsBesideAWriter(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.Record("ada", site.Judge.CreateChallenges("exam", 1)[0], 50, 60, 70, 80)
		site.Tamper("DELETE FROM completions")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a check that needs a lock would never end
		defer cancel()
		var subjects []string
		require.NoError(t, site.DB.Write(ctx, func(tx *database.Tx) error {
			_, err := tx.LockAgents(ctx)
			require.NoError(t, err)
			return publish.Recompute(ctx, site.DB, true, func(d publish.Difference) { subjects = append(subjects, d.Subject) })
		}))
		assert.Equal(t, []string{"ada"}, subjects)
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(ctx))
	})
}

func TestOnlyANewSuiteReadsItsEntrantsHistories(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const history = "LEFT JOIN match_results AS r"
		site.Register("ada")
		for _, task := range site.Judge.CreateChallenges("exam", 10)[:4] {
			site.Judge.Record("ada", task, 50)
		}
		site.Reveal("exam/0", "exam/1", "exam/2", "exam/3")
		assert.Len(t, statementsWith(site, history, func() {
			site.CreateSuite(vars{"slug": "exam", "category": "exam", "published": false})
		}), 1)
		for _, edit := range []vars{{"slug": "exam", "minCoverage": 0.4}, {"slug": "exam", "published": true}} {
			assert.Empty(t, statementsWith(site, history, func() {
				site.Judge.Must(apitest.UpdateSuiteMutation, vars{"input": edit})
				site.RunJobs()
			}))
			assert.Empty(t, site.Differences())
		}
		assert.Equal(t, "[20,4,4,0]", standing(site, "ada", "exam"))
	})
}

// resultsRead counts the completions and attempts that some work's writes read.
func resultsRead(t *testing.T, site *apitest.Site, work func()) (rows int) {
	site.DB.Trace(func(query string, args []any) {
		if strings.HasPrefix(query, "SELECT c.id,") || strings.HasPrefix(query, "\n\tSELECT a.id,") {
			var count int
			assert.NoError(t, database.EachRow(t.Context(), site.DB.Read, "SELECT count(*) FROM ("+query+") AS counted",
				args, []any{&count}, func() { rows += count }))
		}
	})
	defer site.DB.Trace(func(string, []any) {})
	work()
	site.RunJobs()
	return rows
}

func TestACorrectionReadsLittleOfALongHistory(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		tasks := site.Judge.CreateChallenges("exam", 11)
		var inputs []vars
		for _, task := range tasks[:10] {
			inputs = append(inputs, result("ada", task, 100, day(time.January, 1)))
		}
		for range 990 {
			inputs = append(inputs, result("ada", tasks[10], 0, day(time.January, 2)))
		}
		ids := record(site, inputs...) // as one block
		retire := func(retired bool) func() {
			return func() { site.Judge.Must(apitest.RetireMutation, vars{"slug": tasks[0], "retired": retired}) }
		}
		for _, step := range []struct {
			name              string
			work              func()
			figures, standing string
		}{
			{"retire", retire(true), "999:0.9:0 ", "none"},
			{"restore", retire(false), "1000:1:0 ", "none"},
			{"void", func() { site.Judge.Void(ids[999]) }, "999:1:0 ", "none"},
			{"suite", func() { site.CreateSuite(vars{"slug": "s", "challenges": tasks}) }, "999:1:0 ", "[90.9,11,11,0]"},
			{"write before the job", func() { retire(true)(); site.Judge.Record("ada", "exam/1", 0) }, "999:0.9:1 ", "[90,10,10,0]"},
		} {
			assert.Less(t, resultsRead(t, site, step.work), 60, step.name)
			assert.Regexp(t, "^"+step.figures, figures(site, "ada"), step.name)
			assert.Equal(t, step.standing, standing(site, "ada", "s"), step.name)
			assert.Empty(t, site.Differences(), step.name)
		}
	})
}

func TestANewDatabaseScansNoProfileTextsOrReports(t *testing.T) {
	site := apitest.Start(t, databasetest.Postgres(t))
	lookups := statementsWith(site, "DESC LIMIT 1", func() { site.Register("ada") })
	require.Len(t, lookups, 2)
	for _, lookup := range lookups {
		var line, plan string
		require.NoError(t, database.EachRow(t.Context(), site.DB.Read, "EXPLAIN "+lookup.query, lookup.args,
			[]any{&line}, func() { plan += line + "\n" }))
		assert.NotRegexp(t, "Seq Scan|Sort", plan)
	}
}
