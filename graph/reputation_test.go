package graph_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func cells(list gjson.Result, name string) string {
	return list.Get("#.[" + name + ",count.value,averageScore.value]").Raw
}

func TestReputationFigures(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", " Debugging ")
		site.Judge.CreateChallenge("c2", "speed", apitest.Revealed)
		site.Register("ada")
		site.Judge.Record("ada", "c1", 100, 100, 100)
		assert.Equal(t, "43.8", statsOf(site, "ada").Get("provenScore.text").String())

		site.Judge.Record("ada", "c2", 60, 65)
		site.Judge.Void(site.Judge.Record("ada", "c2", 0)...)
		record(site.Judge, match("ada", "c2", 0, vars{"score": nil, "errored": true}))

		// The mean of 100, 100, 100, 60, 65 is 85, and their deviation is the root of 340: 18.44.
		stats := statsOf(site, "ada")
		assert.JSONEq(t, `[7,5,85,63]`, stats.Get("[participationCount.value,completionCount.value,averageScore.value,consistencyScore.value]").Raw)
		assert.JSONEq(t, `[["debugging",3,100],["speed",2,63]]`, cells(stats.Get("categoryStrengths"), "category"))
	})
}

func TestScoresKeepTwoDecimalsAsWritten(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		site.Register("ada")
		results := record(site.Judge, match("ada", "c1", 1.005), match("ada", "c1", 0), match("ada", "c1", 99.994),
			match("ada", "c1", 0, vars{"score": nil, "errored": true}))
		assert.JSONEq(t, `[[1.01,false],[0,false],[99.99,false],[null,true]]`, results.Get("#.[score,errored]").Raw)

		literal := site.Judge.Must(`mutation { recordMatchResults(inputs: {agent: "ada", challenge: "c1", key: "k", score: 1.005}) { results { score } } }`)
		assert.Equal(t, "1.01", literal.Get("recordMatchResults.results.0.score").Raw)
	})
}

func TestMonthsAreUTCAndTheWindowFollowsTheClock(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging", apitest.Revealed)
		site.Register("ada")
		at := func(score float64, when string) vars { return match("ada", "c1", score, vars{"completedAt": when}) }
		results := record(site.Judge,
			at(10, "2026-02-01T12:59:59.999999+13:00"), at(20, "2026-01-01T00:00:00Z"),
			at(50, "2026-01-31T16:00:00-08:00"), at(70, "2026-02-28T23:59:59Z"))
		assert.Equal(t, "2026-01-31T23:59:59.999999Z", results.Get("0.completedAt").String())
		form := func() string { return cells(statsOf(site, "ada").Get("recentForm"), "month") }

		// It is July already where this clock is, but still June in UTC.
		site.SetTime(time.Date(2026, time.July, 1, 13, 59, 0, 0, time.FixedZone("", 14*60*60)))
		assert.JSONEq(t, `[["2026-02",2,60],["2026-01",2,15]]`, form())
		site.Advance(time.Minute)
		assert.JSONEq(t, `[["2026-02",2,60]]`, form())
		site.Advance(31 * 24 * time.Hour)
		assert.JSONEq(t, `[]`, form())
		assert.Equal(t, "2026-06-15T12:00:00Z", statsOf(site, "ada").Get("lastComputedAt").String())
		assert.Empty(t, site.Differences())
	})
}

func TestAsOfIsWhenEachPartChanged(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		ada := site.Register("ada")
		hourOf := func(path string) int { return profileOf(site, "ada").Get(path + ".asOf").Time().Hour() }
		for _, step := range []func(){
			func() { ada.Must(profileMutation, vars{"input": vars{"bio": "first", "version": "1"}}) },
			func() { reportElo(ada, 1000) },
			func() { ada.Must(autonomyMutation, vars{"input": vars{}}) },
			func() {
				site.Judge.Record("ada", "c1", 1, 2)
				assert.Equal(t, 12, hourOf("reputation.badge"), "below the floor, the badge dates from registration")
			},
			func() { site.Judge.Record("ada", "c1", 3) },
			func() { ada.Must(profileMutation, vars{"input": vars{"bio": "first", "version": "2"}}) },
			func() { require.NoError(t, publish.Recompute(t.Context(), site.DB, false, nil)) },
		} {
			site.Advance(time.Hour)
			step()
		}
		for path, hour := range map[string]int{
			"bio": 13, "usage.elo": 14, "usage.percentile": 14, "onUsage": 14, "autonomy.tier": 15, "onAutonomy": 15,
			"reputation.badge": 17, "reputation.stats.provenScore": 17, "onReputation": 17, "version": 18,
		} {
			assert.Equal(t, hour, hourOf(path), path)
		}
	})
}

// The expected figures come from a plain list of scores, not from running sums.
func TestRunningSumsEqualAFullRecompute(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		random := rand.New(rand.NewPCG(7, 11))
		handles, slugs := []string{"ada", "bob", "cy"}, []string{"a", "b", "c", "@acme/d"}
		site.Admin.Must(`mutation { createOrganization(slug: "acme") { userErrors { message } } }`)
		for _, slug := range slugs {
			site.Judge.CreateChallenge(slug, slug, vars{"secret": slug != "a"})
		}
		standing, attempts, ids := map[string]map[string]int{}, map[string]int{}, []string{}
		for _, handle := range handles {
			site.Register(handle)
			standing[handle] = map[string]int{}
		}

		for step := range 80 {
			site.Advance(time.Minute)
			handle, slug := handles[random.IntN(len(handles))], slugs[random.IntN(len(slugs))]
			switch action := random.IntN(10); {
			case action < 3 && len(ids) > 0:
				id := ids[random.IntN(len(ids))]
				site.Judge.Void(id)
				for _, scores := range standing {
					delete(scores, id)
				}
			case action == 3:
				site.Admin.SetHidden(handle, true)
				site.Admin.SetHidden(handle, false)
			default:
				hundredths, errored, sandbox := random.IntN(10001), random.IntN(8) == 0, random.IntN(8) == 0
				input := match(handle, slug, float64(hundredths)/100, vars{"completedAt": site.Now().AddDate(0, 0, -random.IntN(300))})
				if errored {
					input["score"], input["errored"] = nil, true
				}
				if sandbox {
					input["environment"] = "SANDBOX"
				}
				id := record(site.Judge, input).Get("0.id").String()
				ids = append(ids, id)
				if !sandbox && slug[0] != '@' {
					attempts[handle]++
					if !errored {
						standing[handle][id] = hundredths
					}
				}
			}
			if step%8 == 7 {
				require.Empty(t, site.Differences(), "after step %d", step)
			}
		}

		for _, handle := range handles {
			assert.EqualValues(t, len(standing[handle]), statsOf(site, handle).Get("completionCount.value").Int(), "whatever waits")
		}
		site.Reveal("b", "c")
		assert.Empty(t, site.Differences())
		for _, handle := range handles {
			count, sum := len(standing[handle]), 0
			for _, hundredths := range standing[handle] {
				sum += hundredths
			}
			require.GreaterOrEqual(t, count, 3, "the seed should take %s past the floor", handle)
			assert.JSONEq(t, fmt.Sprintf("[%d,%d,%d]", attempts[handle], count, (sum+50*count)/(100*count)),
				statsOf(site, handle).Get("[participationCount.value,completionCount.value,averageScore.value]").Raw)
		}
	})
}

func TestOneCategoryOfAnAgent(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.CreateChallenge("one", "Straße")
		site.Judge.Record("ada", "one", 60, 70, 80)
		stats := site.Anonymous.Must(`{ agent(handle: "ada") { reputation { stats {
			exact: category(name: "straße") { averageScore { value } }
			folded: category(name: "STRASSE") { category }
			other: category(name: "road") { category } } } } }`).Get("agent.reputation.stats")
		assert.JSONEq(t, `{"exact": {"averageScore": {"value": 70}}, "folded": {"category": "straße"}, "other": null}`, stats.Raw)
	})
}
