package publish_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

type vars = apitest.Vars

// figures is an agent's completions and average, then each category's and month's, as "name:count:average".
func figures(site *apitest.Site, handle string) string {
	stats := site.Anonymous.Must(`query($handle: String!) { agent(handle: $handle) { reputation { stats {
		count: completionCount { value } averageScore { value }
		categoryStrengths { name: category count { value } averageScore { value } }
		recentForm { name: month count { value } averageScore { value } }
	} } } }`, vars{"handle": handle}).Get("agent.reputation.stats")
	if !stats.IsObject() {
		return "below the floor"
	}
	var cells []string
	for _, cell := range stats.Get("[@this,categoryStrengths,recentForm].@flatten").Array() {
		cells = append(cells, fmt.Sprintf("%s:%s:%s", cell.Get("name"), cell.Get("count.value"), cell.Get("averageScore.value")))
	}
	return strings.Join(cells, " ")[1:]
}

func result(handle, challenge string, score float64, at time.Time) vars {
	return vars{"agent": handle, "challenge": challenge, "key": rand.Text(), "score": score, "completedAt": at}
}

func record(site *apitest.Site, inputs ...vars) []string {
	return apitest.Strings(site.Judge.Must(apitest.RecordMutation, vars{"inputs": inputs}).Get("recordMatchResults.results.#.id"))
}

func day(month time.Month, day int) time.Time {
	return time.Date(2026, month, day, 0, 0, 0, 0, time.UTC)
}

func needed(agent *apitest.Client) int64 {
	return agent.Must(`{ viewer { completionsNeeded } }`).Get("viewer.completionsNeeded").Int()
}

func TestCompletionsWaitForTwoMoreOfTheirCategory(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Admin.SetDisclosure("BLOCKS")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.CreateChallenge("prove", "maths")
		ada := site.Register("ada")
		for _, step := range []struct {
			challenge string
			score     float64
			month     time.Month
			needed    int64
			want      string
		}{
			{"sort", 90, time.March, 2, "below the floor"},
			{"prove", 10, time.March, 2, "below the floor"},
			{"sort", 60, time.May, 1, "below the floor"},
			{"prove", 20, time.June, 1, "below the floor"},
			{"sort", 30, time.April, 0, "3:60 coding:3:60 2026-05:3:60"},
			{"sort", 100, time.June, 0, "3:60 coding:3:60 2026-05:3:60"},
			{"prove", 30, time.June, 0, "6:40 coding:3:60 maths:3:20 2026-06:3:20 2026-05:3:60"},
		} {
			record(site, result("ada", step.challenge, step.score, day(step.month, 1)))
			assert.Equal(t, step.want, figures(site, "ada"))
			assert.Equal(t, step.needed, needed(ada))
		}
		assert.Equal(t, "[30,100,30,20,60,10,90]", ada.Must(`{ viewer { attempts { nodes { result { score } } } } }`).Get("viewer.attempts.nodes.#.result.score").Raw)
		// The six deviate by 27.1, for a consistency of 46.
		assert.JSONEq(t, `{"participationCount": {"value": 7}, "consistencyScore": {"value": 50}}`,
			ada.Must(`{ agent(handle: "ada") { reputation { stats { participationCount { value } consistencyScore { value } } } } }`).Get("agent.reputation.stats").Raw)

		// One write: the first block takes in all of its third's month, the second ends in June, and none is left.
		site.Register("bob")
		var inputs []vars
		for _, at := range []time.Time{day(6, 1), day(1, 1), day(2, 1), day(2, 2), day(2, 28), day(3, 1), day(4, 1), day(6, 2)} {
			inputs = append(inputs, result("bob", "sort", 10*float64(at.Month()), at))
		}
		record(site, inputs...)
		assert.Equal(t, "8:33 coding:8:33 2026-06:4:48 2026-02:4:18", figures(site, "bob"))
		assert.Empty(t, site.Differences())
	})
}

func TestSwitchingKeepsWhatIsPublic(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		tasks := site.Judge.CreateChallenges("coding", 10)
		site.Judge.CreateChallenge("prove", "maths")
		for i, handle := range []string{"ada", "bob", "cy"} {
			site.Register(handle)
			var inputs []vars
			for _, task := range tasks {
				inputs = append(inputs, result(handle, task, float64(50+10*i), day(5, 1)))
			}
			record(site, inputs...)
		}
		novice := site.Register("novice")
		site.Judge.Record("novice", tasks[0], 10)
		site.Judge.Record("novice", "prove", 20)
		site.RunJobs()
		adjusted := func() string {
			return site.Anonymous.Must(`{ site { disclosure } leaderboard(board: ADJUSTED) { totalCount } agent(handle: "ada") { reputation { stats { adjusted { __typename } } } } }`).
				Get("[site.disclosure,leaderboard.totalCount,agent.reputation.stats.adjusted.__typename]").Raw
		}
		assert.Equal(t, `["IMMEDIATE",3,"AdjustedScore"]`, adjusted())

		site.Admin.SetDisclosure("BLOCKS")
		site.Admin.SetDisclosure("BLOCKS")
		record(site, result("ada", "prove", 94, day(4, 1))) // before the job reaches her
		assert.Equal(t, "10:50 coding:10:50 2026-05:10:50", figures(site, "ada"))
		site.RunJobs()
		site.Judge.Record("novice", tasks[0], 30)
		site.Judge.Record("bob", tasks[0], 0, 10, 20)
		site.RunJobs()
		assert.Equal(t, "13:48 coding:13:48 2026-06:3:10 2026-05:10:60", figures(site, "bob"))
		assert.Equal(t, "below the floor", figures(site, "novice"))
		assert.EqualValues(t, 1, needed(novice))
		assert.Equal(t, `["BLOCKS",0]`, adjusted())
		assert.Empty(t, site.Differences())

		site.Admin.SetDisclosure("IMMEDIATE")
		site.RunJobs()
		assert.Equal(t, "11:54 coding:10:50 maths:1: 2026-05:10:50 2026-04:1:", figures(site, "ada"))
		assert.Equal(t, "3:20 coding:2: maths:1: 2026-06:3:20", figures(site, "novice"))
		assert.Equal(t, `["IMMEDIATE",3,"AdjustedScore"]`, adjusted())
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(t.Context()))
		assert.Equal(t, `["IMMEDIATE","BLOCKS"]`, site.Admin.Must(`{ auditLog(action: DISCLOSURE_SET) { nodes { subject } } }`).Get("auditLog.nodes.#.subject").Raw)
	})
}

func TestVerdictsForfeitsCostsAndErasureInBlocks(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Admin.SetDisclosure("BLOCKS")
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
		expect("3:50 exam:3:50 2026-06:3:50")

		const judge = `mutation($input: JudgeAttemptInput!) { judgeAttempt(input: $input) { userErrors { message } } }`
		site.Judge.Record("ada", task, 1, 2)
		site.Judge.Must(judge, vars{"input": vars{"attemptId": first, "score": 90, "costUsd": 1}})
		expect("3:50 exam:3:50 2026-06:3:50")
		site.Judge.Void(verdict) // the other two wait again, and make a block with those that were waiting
		expect("4:16 exam:4:16 2026-06:4:16")
		site.Judge.Must(judge, vars{"input": vars{"attemptId": first, "score": 100, "replaces": verdict}})
		expect("4:16 exam:4:16 2026-06:4:16")

		site.Admin.Must(`mutation { deleteAgent(handle: "ada", reason: "r") { userErrors { message } } }`)
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(t.Context()))
	})
}

func TestNoResultSlipsPastASwitch(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		replica := apitest.Start(t, site.Address)
		site.Judge.CreateChallenge("sort", "coding")
		var writers sync.WaitGroup
		for w := range 3 {
			site.Register(fmt.Sprint("agent-", w))
			writers.Go(func() {
				for range 15 {
					reply, err := replica.Judge.Try(apitest.RecordMutation, vars{"inputs": result(fmt.Sprint("agent-", w), "sort", 50, apitest.Epoch)})
					assert.NoError(t, err)
					assert.Empty(t, reply.Code(), reply.Raw)
				}
			})
		}
		for _, mode := range []string{"BLOCKS", "IMMEDIATE", "BLOCKS", "IMMEDIATE", "BLOCKS"} {
			site.Admin.SetDisclosure(mode)
			site.RunJobs()
		}
		writers.Wait()
		assert.Empty(t, site.Differences())
		assert.Equal(t, 45, site.DB.Read.Completion.Query().CountX(t.Context()))
	})
}

func TestASiteWithoutBlocksRunsNoStatementForThem(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("sort", "coding")
		site.DB.Trace(func(query string, _ []any) { assert.NotRegexp(t, "(FROM|INTO) [`\"](completions|settings)", query) })
		site.Register("ada").ReportBoth(1)
		site.Judge.Void(site.Judge.Record("ada", "sort", 10, 20, 30, 40)[0])
		assert.Equal(t, "3:30 coding:3:30 2026-06:3:30", figures(site, "ada"))
	})
}

func TestWhatIsRestoredDuringASwitchWaits(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		tasks := site.Judge.CreateChallenges("coding", 2)
		site.Register("ada")
		site.Judge.Record("ada", tasks[0], 10, 20, 30)
		site.Judge.Must(apitest.RetireMutation, vars{"slug": tasks[1], "retired": true})
		site.RunJobs()
		site.Judge.Record("ada", tasks[1], 100)
		site.Admin.SetDisclosure("BLOCKS")
		site.Judge.Must(apitest.RetireMutation, vars{"slug": tasks[1], "retired": false})
		site.RunJobs()
		assert.Equal(t, "3:20 coding:3:20 2026-06:3:20", figures(site, "ada"))
		assert.Empty(t, site.Differences())
	})
}
