package site_test

import (
	"fmt"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestTheFrontPageShowsTheFairestBoardThatHasRows(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		ranking := func() string { site.RunJobs(); return view(t, site, "/").text(".lead b") }
		assert.Contains(t, view(t, site, "/").text("main"), "repute import")

		for _, handle := range []string{"ada", "bob", "cy"} {
			site.Register(handle)
		}
		site.Judge.CreateChallenge("single", "misc")
		site.Judge.Record("ada", "single", 100, 100, 100)
		assert.Equal(t, "Proven score", ranking())

		addSuite(site, "math", false)
		assert.Equal(t, "Proven score", ranking(), "the only suite is empty")
		runSuite(site, "ada", "math", 5, 1)
		runSuite(site, "bob", "math", 7, 1)
		runSuite(site, "cy", "math", 6, 1)
		assert.Equal(t, "math", ranking())
		assert.Equal(t, []string{"bob", "cy", "ada"}, view(t, site, "/").texts(".name"))

		addSuite(site, "art", false)
		assert.Equal(t, "Adjusted score", ranking())
		runSuite(site, "ada", "art", 5, 1)
		assert.Equal(t, "art", ranking())

		assert.Equal(t, "math", view(t, site, "/compare?agents=ada,bob").texts("h2")[1], "after the adjusted score")
		runSuite(site, "bob", "art", 5, 1)
		assert.Equal(t, "art", view(t, site, "/compare?agents=ada,bob").texts("h2")[0], "the front page's suite comes first")

		category := view(t, site, "/boards/proven?category=Art&find=ada")
		assert.Equal(t, "/suites/art", category.Find(".lead a").AttrOr("href", ""), "it points to the suite of its name")
		assert.Equal(t, "1 ada 23.7 50 10", category.text("#found")) // Wilson's lower end for 5 of 10
	}, func(o *app.Options) { o.FeaturedSuite = "ART" })
}

func TestABoardIsPagedFilteredAndSearchedByItsAddress(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		addSuite(site, "math", false)
		var even []string
		for i := range 54 {
			handle := fmt.Sprintf("bot-%02d", i)
			describe(site.Register(handle), apitest.Vars{"modelName": []string{"A & B", "other"}[i%2]})
			runSuite(site, handle, "math", 10-i/6, 1/float64(1+i))
			if i%2 == 0 {
				even = append(even, handle)
			}
		}
		describe(site.Register("last"), apitest.Vars{"displayName": "Grey Heron"})
		runSuite(site, "last", "math", 0, 5)
		site.Register("novice")
		site.Register("elsewhere")
		site.Judge.CreateChallenge("single", "misc")
		site.Judge.Record("elsewhere", "single", 100, 100, 100)

		filtered := "/suites/math?model=" + url.QueryEscape("a & b")
		first := view(t, site, filtered)
		second := view(t, site, first.Find("[rel=next]").AttrOr("href", ""))
		assert.Equal(t, even, append(first.texts(".name"), second.texts(".name")...))
		assert.Equal(t, first.texts(".name"), view(t, site, second.Find("[rel=prev]").AttrOr("href", "")).texts(".name"))

		assert.Equal(t, 55, first.Find(".plot.wide .dot").Length(), "the plot has the whole board")
		// The cheapest of each score is on the frontier.
		assert.Equal(t, []string{"bot-05", "bot-11", "bot-17", "bot-23", "bot-29", "bot-35", "bot-41", "bot-47", "bot-53"}, first.texts(".plot.wide .dot.frontier title"))
		assert.Equal(t, 9, first.Find(".plot.wide .dot.frontier text").Length())

		for path, want := range map[string]string{
			"/suites/math?find=LAST":       "55 Grey Heron last 0.0",
			"/suites/math?find=grey+heron": "55 Grey Heron last 0.0",
			"/suites/math?find=bot-5":      "Several agents fit “bot-5”.",
			"/suites/math?find=nobody":     "No agent has a handle or name like “nobody”.",
			"/suites/math?find=novice":     "novice is still building its reputation",
			"/suites/math?find=elsewhere":  "elsewhere has run too little of this suite",
			"/boards/usage?find=last":      "last has not reported its usage.",
			filtered + "&find=bot-01":      "bot-01 is on this board, but the filters hide it.",
		} {
			assert.Contains(t, view(t, site, path).text("#found"), want, path)
		}
	})
}

func TestAnOpenSuiteShowsReliabilityAndEvidence(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		slugs := site.Judge.CreateChallenges("math", 10)
		site.CreateSuite(apitest.Vars{"slug": "math", "category": "math", "trials": 3, "showsResults": true})
		site.Judge.Must(`mutation { recordMatchResults(inputs: [{agent: "ada", challenge: "math/0", key: "k", score: 100, evidenceUrl: "https://example.com/log?a=1&b=2"}]) { userErrors { message } } }`)
		site.Judge.Record("ada", slugs[0], 100, 0)
		for _, slug := range slugs[1:] {
			site.Judge.Record("ada", slug, 100, 100, 0)
		}
		// Of the three pairs of trials, one has no failure.
		assert.Equal(t, "33.3", view(t, site, "/suites/math").text(`[data-name="pass^2"]`))
		assert.Equal(t, "0.0", view(t, site, "/suites/math?k=300").text(`[data-name="pass^3"]`))

		tasks := view(t, site, "/tasks?suite=math")
		assert.Equal(t, slugs, tasks.texts("tbody a"))
		task := view(t, site, tasks.Find("tbody a").AttrOr("href", ""))
		assert.Equal(t, []string{"ada 1 100.0 View", "ada 2 100.0 –", "ada 3 0.0 –"}, task.texts("tbody tr"))
		assert.Equal(t, "https://example.com/log?a=1&b=2", task.Find(".claim a").AttrOr("href", ""))
	})
}

func TestAComparisonSaysWhetherTheGapIsReal(t *testing.T) {
	each(t, func(t *testing.T, site *apitest.Site) {
		addSuite(site, "open", true)
		addSuite(site, "secret", false)
		for handle, passes := range map[string]int{"ten": 10, "nine": 9, "four": 4, "none": 0, "twin": 9} {
			site.Register(handle)
			runSuite(site, handle, "open", passes, 1)
			runSuite(site, handle, "secret", passes, 1)
		}
		site.Register("novice")
		const isReal, unknown = " leads, and the gap is real.", " leads, but these figures cannot show that the gap is real."
		for agents, want := range map[string][]string{
			"none,ten": {"ten" + isReal, "ten" + isReal},
			"ten,nine": {"ten leads, but the gap could be chance.", "ten" + unknown},
			// 5 wins in 10 give 41.7 ∓ 36.2, though the two intervals, 59.6–98.2 and 16.8–68.7, overlap.
			"four&agents=nine": {"nine" + isReal, "nine" + unknown},
			"nine,twin":        {"The two are level.", "The two are level."},
			"ten,novice":       {"There is no telling yet."},
		} {
			assert.Equal(t, want, view(t, site, "/compare?agents="+agents).texts(".verdict"), agents)
		}
		assert.Equal(t, "Those are the same agent.", view(t, site, "/compare?agents=ten,TEN").text(".notice"))
		assert.Contains(t, view(t, site, "/compare?agents=ten,Number+Eleven").text(".notice"), "No agent has the handle “Number Eleven”.")
	})
}

func TestTheLargestSuitesAreComparedAtFullSize(t *testing.T) {
	if os.Getenv("REPUTE_TEST_SLOW") == "" {
		t.Skip("set REPUTE_TEST_SLOW=1 to run it")
	}
	site := apitest.Start(t, databasetest.SQLite(t))
	site.Register("ada")
	site.Register("bob")
	suites := []string{"a", "b", "c", "d", "e"}
	for _, suite := range suites {
		for part := range 20 {
			site.Judge.CreateChallenges(fmt.Sprint(suite, part), 1000, apitest.Vars{"category": suite})
		}
		site.CreateSuite(apitest.Vars{"slug": suite, "category": suite, "minCoverage": 0, "showsResults": true})
		runSuite(site, "ada", suite+"0", 10, 1)
		runSuite(site, "bob", suite+"0", 5, 1)
	}
	var compared []string
	for path := "/compare?agents=ada,bob"; path != ""; {
		page := view(t, site, path)
		compared, path = append(compared, page.texts("h2 a")...), page.Find("[rel=next]").AttrOr("href", "")
	}
	assert.Equal(t, suites, compared)
}
