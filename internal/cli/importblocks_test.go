package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestImportSaysWhatWaitsAndForWhat(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const blocks = "Secret scores are published in blocks of 3 or more, so "
		assert.NotContains(t, mustImport(t, site, resultsHeader+runs("ada", 0, 10, "50")+runs("bo", 0, 6, "50"), "-", "--suite", "s"), "wait")

		assert.Contains(t, mustImport(t, site, resultsHeader+"cy,prove,maths,50", "-"),
			blocks+"1 result of these agents waits:\n  cy: 1 waits for 2 more results in the category \"maths\"\n"+ranAs)

		// cy's earlier result is listed too, and ada, who has none that waits, is not.
		file := resultsHeader + runs("bo", 6, 7, "50") + "cy,ask,support,50\ncy,reply,support,50\n" + strings.Repeat("ada,ask,support,50\n", 3)
		report := mustImport(t, site, file, "-", "--suite", "s", "--accept", "trials")
		assert.Contains(t, report, "  bo: 6 of 10 challenges, score 30.0; 1 more result waits\n")
		assert.Contains(t, report, blocks+`4 results of these agents wait:
  bo: 1 waits for 3 more results, to finish the suite s
  cy: 1 waits for 2 more results in the category "maths" (already in the overall average)
  cy: 2 wait for 1 more result in the category "support" (already in the overall average)
`+ranAs)

		assert.Contains(t, mustImport(t, site, resultsHeader+runs("di", 0, 9, "50"), "-", "--suite", "s"),
			"  di: 9 of 10 challenges, score 45.0; the 1 missing trial is too few for a block, and would count only if revealed\n")

		var crowd strings.Builder
		for i := range 12 {
			fmt.Fprintf(&crowd, "bot-%d,prove,maths,50\n", i)
		}
		assert.Regexp(t, blocks+`12 results of these agents wait:\n(  bot-.*\n){10}  and 2 more\n`, mustImport(t, site, resultsHeader+crowd.String(), "-"))
	})
}

func TestImportRefusesASuiteThatWouldGiveAScoreAway(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		mustImport(t, site, resultsHeader+runs("ada", 0, 10, "50"), "-", "--suite", "first")
		mustImport(t, site, resultsHeader+runs("ada", 20, 31, "50"), "-")
		state := func() string {
			return site.Anonymous.PublicView() + site.Admin.Must(`{ pendingJobCount runs { nodes { id resultCount } } }`).Raw
		}
		before := state()
		shared, dividing := resultsHeader+runs("bo", 9, 19, "80"), resultsHeader+runs("bo", 21, 35, "80")
		for file, cause := range map[string]string{
			shared: `--suite "second" includes t/9, which is secret and in a suite already, so that two standings could differ by one score; ` +
				"leave out the shared challenges, or reveal them",
			dividing: `--suite "second" would divide a block of stored results and leave fewer than 3 on one side, ` +
				"which could give secret scores away; make a suite before its results, or reveal its challenges",
		} {
			for _, dryRun := range []string{"--dry-run", "--dry-run=false"} {
				status, output := runImport(t.Context(), site, strings.NewReader(file), "-", "--suite", "second", dryRun)
				assert.Equal(t, 1, status)
				assert.Equal(t, "repute: cannot import this file; nothing was stored:\n  "+cause+"\n", output)
			}
		}
		assert.Equal(t, before, state())

		operator{t, site.Address}.must("challenge", "reveal", "--all")
		assert.Contains(t, mustImport(t, site, shared, "-", "--suite", "second"), "bo: 10 of 10 challenges, score 80.0\n")
		assert.Contains(t, mustImport(t, site, dividing, "-", "--suite", "third"), "bo: 14 of 14 challenges, score 80.0\n")
		assert.Empty(t, site.Differences())
	})
}

func TestImportOnlyNotesARefusedSuiteThatNobodyAskedFor(t *testing.T) {
	t.Parallel()
	site := apitest.Start(t, databasetest.SQLite(t))
	log := filepath.Join(harnessSamples, "openhands")
	mustImport(t, site, "", log, "--suite", "mine")
	report := mustImport(t, site, "", log, "--set", "agent=other", "--accept", "figure") // without the suite, its errored task is no 0
	assert.Regexp(t, `Did not make 1 suite: "chores" includes \S+, which is secret and in a suite already`, report)
	assert.Contains(t, report, "Created 1 agent: other.")
	assert.Equal(t, `["mine"]`, site.Anonymous.Must(`{ suites { nodes { slug } } }`).Get("suites.nodes.#.slug").Raw)
}

// A suite counts the earliest trial, so an older run takes every trial over.
func TestAnOlderRunTakesANewerOnesPlaceInASuite(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		mustImport(t, site, benchFile(2, "2026-06-01"), "-", "--suite", "bench", "--run", "newer")
		assert.Equal(t, everySecond, benchStanding(site))
		mustImport(t, site, benchFile(3, "2026-05-01"), "-", "--suite", "bench", "--run", "older", "--accept", "trials")
		assert.Equal(t, everyThird, benchStanding(site))
		// The newer run's blocks leave the suite whole: (86 + 129) ÷ 516.
		assert.Equal(t, "516 completions, 0 waiting, average 41.7", overallOf(site, "ada"))
		assert.Empty(t, site.Differences())
	})
}

func TestDeletingTheFirstOfTwoRunsLeavesTheSecondsExactFigure(t *testing.T) {
	for name, days := range map[string][2]string{"in order": {"2026-05-01", "2026-06-01"}, "backdated": {"2026-06-01", "2026-05-01"}} {
		t.Run(name, func(t *testing.T) {
			apitest.Each(t, func(t *testing.T, site *apitest.Site) {
				var file string
				rows := strings.Join(benchRows(2, days[0]), "")
				for i := range 7 { // so that ada's results are erased in two chunks
					file += strings.ReplaceAll(rows, "ada,", fmt.Sprintf("a%d,", i))
				}
				mustImport(t, site, datedHeader+file+rows, "-", "--suite", "bench", "--run", "first")
				mustImport(t, site, benchFile(3, days[1]), "-", "--suite", "bench", "--run", "second", "--accept", "trials")
				operator{t, site.Address}.must("run", "delete", site.Judge.RunID("first"))
				assert.Equal(t, everyThird, benchStanding(site))
				assert.Equal(t, "258 completions, 0 waiting, average 33.3", overallOf(site, "ada"))
				count, average := categoryFigures(site, "ada", "kind-0")
				assert.Equal(t, []any{84, 100.0}, []any{count, average})
				assert.Empty(t, site.Differences())
			})
		})
	}
}
