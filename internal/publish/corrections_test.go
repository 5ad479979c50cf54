package publish_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

const judgeMutation = `mutation($input: JudgeAttemptInput!) { judgeAttempt(input: $input) { userErrors { message } } }`

func TestVerdictsForfeitsCostsAndErasure(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		task := site.Judge.CreateChallenges("exam", 1, vars{"timeLimitSeconds": 60, "maxAttempts": 5})[0]
		expect := func(want string) {
			t.Helper()
			assert.Equal(t, want, figures(site, "ada"))
			assert.Empty(t, site.Differences())
		}
		first := ada.HandIn(task)
		verdict := site.Judge.Score(first, 90)
		site.Judge.Score(ada.HandIn(task), 60)
		ada.Enter(task)
		site.Advance(time.Minute)
		site.RunJobs()
		expect("3:50:0 exam:3:50 2026-06:3:50")

		site.Judge.Record("ada", task, 1, 2)
		site.Judge.Must(judgeMutation, vars{"input": vars{"attemptId": first, "score": 90, "costUsd": 1}})
		expect("5:50:2 exam:3:50 2026-06:3:50")
		site.Judge.Void(verdict) // the other two wait again, and make a block with those that were waiting
		expect("4:16:0 exam:4:16 2026-06:4:16")
		site.Judge.Must(judgeMutation, vars{"input": vars{"attemptId": first, "score": 100, "replaces": verdict}})
		expect("5:16:1 exam:4:16 2026-06:4:16") // its block no longer stands

		site.Admin.Must(`mutation { deleteAgent(handle: "ada", reason: "r") { userErrors { message } } }`)
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(t.Context()))
	})
}

func TestAFinishedSuiteStaysExact(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		tasks := exam(site, "exam", 1)
		site.Register("ada")
		var ids []string
		for _, task := range tasks {
			ids = append(ids, site.Judge.Record("ada", task, 50)...)
		}
		expect := func(want, why string) {
			t.Helper()
			site.RunJobs()
			assert.Equal(t, want, standing(site, "ada", "exam"), why)
			assert.Empty(t, site.Differences(), why)
		}
		rejudge := func(i int, score float64) {
			attempt := site.Judge.Must(`query($slug: String!) { attempts(challenge: $slug) { nodes { id } } }`, vars{"slug": tasks[i]})
			site.Judge.Must(judgeMutation, vars{"input": vars{"attemptId": attempt.Get("attempts.nodes.0.id").Str, "score": score}})
		}
		site.Judge.Void(ids[9])
		expect("[45,9,9,0]", "the block of four stands")
		rejudge(9, 100)
		expect("[55,10,10,0]", "the new verdict returns to it")
		site.Judge.Void(ids[0])
		expect("[40,7,7,2]", "the rest of a block of three waits")
		rejudge(0, 0)
		expect("[50,10,10,0]", "the three make a block again")

		for _, task := range []string{tasks[8], tasks[4]} {
			site.Judge.Must(apitest.RetireMutation, vars{"slug": task})
			expect("none", "a suite of nine has no standings")
			site.Judge.Must(apitest.RetireMutation, vars{"slug": task, "retired": false})
			expect("[50,10,10,0]", "a restored result is back")
		}

		earlier := record(site, result("ada", tasks[7], 70, day(1, 1)))
		expect("[52,10,10,0]", "an earlier result takes over the trial, and its place")
		site.Judge.Void(earlier...)
		expect("[50,10,10,0]", "and gives both back")

		site.Judge.Must(apitest.MoveMutation, vars{"slug": tasks[9], "category": "other"})
		expect("[50,10,10,0]", "a category changes no standing")
		assert.Equal(t, "10:50:0 exam:9:44 2026-06:10:50", figures(site, "ada"))
		site.Judge.Must(apitest.MoveMutation, vars{"slug": tasks[9], "category": "exam"})
		expect("[50,10,10,0]", "nor does moving back")
		assert.Equal(t, "10:50:0 exam:10:50 2026-06:10:50", figures(site, "ada"))

		site.Judge.Must(apitest.RevealMutation, vars{"slugs": tasks[1:2]})
		expect("[45,8,8,2]", "the rest of the revealed result's block waits")
		site.Judge.Must(apitest.RevealMutation, vars{"suite": "exam"})
		expect("[50,10,10,0]", "all is revealed")
	})
}

func TestAChallengeStaysCoveredByAnotherTrial(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		tasks := exam(site, "exam", 2)
		site.Register("ada")
		var ids []string
		for _, task := range slices.Repeat(tasks[:3], 2) {
			ids = append(ids, site.Judge.Record("ada", task, 100)...)
		}
		site.Judge.Void(ids[0])
		assert.Equal(t, "[15,3,3,2]", standing(site, "ada", "exam"))
		assert.Empty(t, site.Differences())
	})
}

func TestABlockThatMovesWholeStaysWhole(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		tasks := site.Judge.CreateChallenges("coding", 2)
		site.Judge.CreateChallenge("prove", "maths")
		site.Register("ada")
		site.Judge.Record("ada", tasks[0], 10, 20, 30)
		site.Judge.Record("ada", "prove", 100)
		site.Judge.Must(apitest.MoveMutation, vars{"slug": tasks[0], "category": "maths"})
		site.RunJobs()
		assert.Equal(t, "4:20:1 maths:3:20 2026-06:3:20", figures(site, "ada"))
	})
}

// corrector makes random writes and corrections for one agent, on a suite of twelve challenges and four others.
type corrector struct {
	site   *apitest.Site
	random *rand.Rand
	handle string
	tasks  []string
}

func newCorrector(site *apitest.Site, seed uint64) *corrector {
	c := &corrector{site: site, random: rand.New(rand.NewPCG(seed, 17)), handle: fmt.Sprint("agent-", seed)}
	site.Register(c.handle)
	c.tasks = slices.Concat(site.Judge.CreateChallenges(c.handle+"a", 8), site.Judge.CreateChallenges(c.handle+"b", 8))
	site.CreateSuite(c.suite())
	return c
}

func (c *corrector) suite() vars {
	return vars{"slug": c.handle, "challenges": c.tasks[2:14], "trials": 2, "minCoverage": 0}
}

func (c *corrector) results() ([]gjson.Result, error) {
	reply, err := c.site.Judge.Try(`query($agent: String!) { matchResults(agent: $agent, first: 100) {
		nodes { id attemptId challengeSlug score voided counts waitsFor completedAt run { id } } } }`, vars{"agent": c.handle})
	return reply.Get("data.matchResults.nodes").Array(), err
}

// step may be refused, but must not fail. Any goroutine may call it.
func (c *corrector) step(t *testing.T) {
	results, err := c.results()
	assert.NoError(t, err)
	task := func() string { return c.tasks[c.random.IntN(len(c.tasks))] }
	some := append(results, gjson.Result{})[c.random.IntN(max(1, len(results)))]
	query, variables := apitest.RecordMutation, vars{}
	switch choice := c.random.IntN(24); {
	case choice < 12 || len(results) == 0:
		var inputs []vars
		for range 1 + c.random.IntN(3)*c.random.IntN(3) {
			input := result(c.handle, task(), float64(c.random.IntN(101)), day(time.Month(2+c.random.IntN(5)), 1).Add(time.Duration(c.random.IntN(1e6))*time.Second))
			input["run"], input["costUsd"] = fmt.Sprint(c.handle, c.random.IntN(8)), 1
			inputs = append(inputs, input)
		}
		variables["inputs"] = inputs
	case choice < 14:
		query, variables = apitest.VoidMutation, vars{"ids": some.Get("id").Str}
	case choice < 16:
		voided := results[max(0, slices.IndexFunc(results, func(r gjson.Result) bool { return r.Get("voided").Bool() }))]
		query, variables = judgeMutation, vars{"input": vars{"attemptId": voided.Get("attemptId").Str, "score": c.random.IntN(101)}}
	case choice < 17:
		query, variables = apitest.DeleteRunMutation, vars{"id": some.Get("run.id").Str}
	case choice < 19:
		query, variables = apitest.RetireMutation, vars{"slug": c.tasks[c.random.IntN(4)], "retired": c.random.IntN(2) == 0}
	case choice < 21:
		query, variables = apitest.MoveMutation, vars{"slug": task(), "category": c.handle + []string{"a", "b"}[c.random.IntN(2)]}
	case choice < 22:
		query, variables = apitest.RevealMutation, vars{"slugs": task()}
	case choice < 23:
		query, variables = apitest.CreateSuiteMutation, vars{"input": c.suite()}
	case c.random.IntN(3) == 0:
		query, variables = apitest.DeleteSuiteMutation, vars{"slug": c.handle}
	default:
		return
	}
	reply, err := c.site.Judge.Try(query, variables)
	assert.NoError(t, err)
	assert.False(t, reply.Get("errors").Exists(), reply.Raw)
}

// check holds the public figures to the results that a judge is told are released.
func (c *corrector) check(t *testing.T) {
	results, err := c.results()
	require.NoError(t, err)
	require.Less(t, len(results), 100)
	results = slices.DeleteFunc(results, func(r gjson.Result) bool { return !r.Get("counts").Bool() })
	slices.SortFunc(results, func(a, b gjson.Result) int { return a.Get("completedAt").Time().Compare(b.Get("completedAt").Time()) })
	var released, sum, suiteResults, suiteWaiting, suiteSum int64
	trials, covered := map[string]int{}, map[string]bool{}
	for _, r := range results {
		slug, score := r.Get("challengeSlug").Str, r.Get("score").Int()
		trials[slug]++
		counted := trials[slug] <= 2 && slices.Contains(c.tasks[2:14], slug)
		if r.Get("waitsFor").Type == gjson.Null {
			released, sum = released+1, sum+score
			if counted {
				suiteResults, suiteSum, covered[slug] = suiteResults+1, suiteSum+score, true
			}
		} else if counted {
			suiteWaiting++
		}
	}
	size := c.site.Anonymous.Must(`query($slug: String!) { suite(slug: $slug) { challengeCount } }`, vars{"slug": c.handle}).Get("suite.challengeCount").Int()
	if want := "none"; size > 0 {
		if len(covered) >= 3 {
			want = fmt.Sprintf("[%v,%d,%d,%d]", float64((10*suiteSum+size)/(2*size))/10, len(covered), suiteResults, suiteWaiting)
		}
		require.Equal(t, want, standing(c.site, c.handle, c.handle))
	}
	small := database.Literal("block IN (SELECT block FROM completions WHERE block > 0 AND NOT withdrawn GROUP BY block HAVING count(*) < 3)")
	require.Zero(t, c.site.DB.Read.Completion.Query().Where(small).CountX(t.Context()))
	if standsIn := c.site.DB.Read.Completion.Query().Where(database.Literal("block = -1")).ExistX(t.Context()); released >= 3 && !standsIn {
		want := fmt.Sprintf("%d:%d:%d ", len(results), (2*sum+released)/(2*released), int64(len(results))-released)
		require.Regexp(t, "^"+want, figures(c.site, c.handle))
	}
}

func TestFiguresCoverExactlyTheReleasedResultsThroughCorrections(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for seed := range uint64(4) {
			c := newCorrector(site, seed)
			for number := range 60 {
				c.step(t)
				if seed < 3 || number%10 == 9 { // the last agent's writes overtake the jobs
					require.NoError(t, arena.FinishJobs(t.Context(), site.DB))
					c.check(t)
				}
				if number%10 == 9 {
					require.Empty(t, site.Differences(), "seed %d, step %d", seed, number)
				}
			}
			site.Admin.Must(`mutation($handle: String!) { deleteAgent(handle: $handle, reason: "r") { userErrors { message } } }`, vars{"handle": c.handle})
		}
	})
}

func TestRacingCorrectionsLeaveNoDifference(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		first := newCorrector(site, 0)
		var racers sync.WaitGroup
		for seed := range uint64(3) {
			c := &corrector{apitest.Start(t, site.Address), rand.New(rand.NewPCG(seed, 18)), first.handle, first.tasks}
			racers.Go(func() {
				for number := range 20 {
					if c.step(t); number%4 == 0 {
						assert.NoError(t, arena.DoJobs(t.Context(), c.site.DB))
					}
				}
			})
		}
		racers.Wait()
		assert.Empty(t, site.Differences())
		first.check(t)
	})
}

func TestAResultReturnsToABlockThatHasLostOthers(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		task := exam(site, "quiz", 1)[0]
		for i := range 12 { // since a map's order must not matter
			handle := fmt.Sprint("agent-", i)
			site.Register(handle)
			trial := site.Judge.Record(handle, task, 0)
			repeats := site.Judge.Record(handle, task, 30, 10, 10, 10, 90, 90, 70)
			attempt := site.Judge.Must(`{ matchResults(first: 1) { nodes { attemptId } } }`) // the 70
			site.Judge.Void(repeats[6])
			site.Judge.Void(trial...) // so the 30 goes into the suite, and both 90s wait with it
			site.Judge.Score(attempt.Get("matchResults.nodes.0.attemptId").String(), 50)
			assert.Regexp(t, "^7:20:3 ", figures(site, handle))
		}
		assert.Empty(t, site.Differences())
	})
}
