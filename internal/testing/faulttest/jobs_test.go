//go:build faults

package faulttest

import (
	"context"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/lease"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const importedTasks = 10

func importedScore(nthAgent, task int) int { return (nthAgent*importedTasks + task) * 37 % 101 }

// pair is two replicas of a site whose agents all have an adjusted score.
type pair struct {
	first, second *server
	admin         *apitest.Client // of the first
	db            *database.DB
	address       string
	t             *testing.T
}

func newPair(t *testing.T, address string, agents int) *pair {
	t.Helper()
	var file strings.Builder
	file.WriteString("agent,challenge,category,score\n")
	for n := range agents * importedTasks {
		nth, task := n/importedTasks, n%importedTasks
		fmt.Fprintf(&file, "agent-%d,task-%d,coding,%d\n", nth, task, importedScore(nth, task))
	}
	importing := command(address, "import", "-")
	importing.Stdin = strings.NewReader(file.String())
	run(t, importing)

	db, err := database.Open(t.Context(), database.Options{Address: address})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	// The replicas start with no fit pending, and no pause to wait for.
	require.NoError(t, db.AwaitLease(t.Context(), database.Lease{Name: publish.FitLease.Name}, func(ctx context.Context) error { return publish.Fit(ctx, db) }))
	p := &pair{first: serve(t, address), second: serve(t, address), db: db, address: address, t: t}
	p.admin = p.first.as(run(t, command(address, "token", "create", "--role", "admin")))
	return p
}

// rateHardChallenge lowers every agent's adjusted score with one write.
func (p *pair) rateHardChallenge() {
	hard := p.admin.CreateChallenges("hard", 1, apitest.Vars{"secret": false})[0] // or each agent's one result would wait
	var inputs []apitest.Vars
	for n := range 3 {
		inputs = append(inputs, apitest.Vars{"agent": fmt.Sprint("agent-", n), "challenge": hard, "key": "first", "score": 0})
	}
	p.admin.Must(apitest.RecordMutation, apitest.Vars{"inputs": inputs})
}

// enterExams has one agent enter new timed challenges.
func (p *pair) enterExams(count, seconds int) {
	entrant := p.first.as(run(p.t, command(p.address, "token", "create", "--role", "agent", "--agent", "agent-0")))
	for _, slug := range p.admin.CreateChallenges("exam", count, apitest.Vars{"timeLimitSeconds": seconds}) {
		entrant.Enter(slug)
	}
}

// killFirstMidway leaves the work that start causes to the first replica, and kills it once that is partly done.
func (p *pair) killFirstMidway(start func(), partlyDone func(*database.Tx) bool) {
	p.t.Helper()
	require.NoError(p.t, p.second.cmd.Process.Signal(syscall.SIGSTOP))
	start()
	for giveUp := time.Now().Add(patience); p.first.cmd.ProcessState == nil; time.Sleep(time.Millisecond) {
		require.True(p.t, time.Now().Before(giveUp), "the work was never seen partly done")
		// The locks keep the work from going on between the look and the kill.
		require.NoError(p.t, p.db.Write(p.t.Context(), func(tx *database.Tx) error {
			_, err := tx.Agent.Query().Order(agent.ByID()).Modify(tx.ForUpdate()).Select(agent.FieldID).Ints(p.t.Context())
			if err == nil && partlyDone(tx) {
				p.first.kill()
			}
			return err
		}))
	}
	require.NoError(p.t, p.second.cmd.Process.Signal(syscall.SIGCONT))
}

// await returns once the work is no longer pending, and its lease is released.
func (p *pair) await(name string, pending func(context.Context, *database.DB) (bool, error)) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		due, err := pending(p.t.Context(), p.db)
		return err == nil && !due && !p.db.Read.Lease.Query().Where(lease.Name(name), lease.HolderNEQ("")).ExistX(p.t.Context())
	}, patience, tick)
}

// finish ends both replicas, checks the derived data, and returns how often each did the named job.
func (p *pair) finish(name string) (runs []int) {
	p.t.Helper()
	for _, replica := range []*server{p.first, p.second} {
		replica.kill()
		assert.NotContains(p.t, replica.logged.String(), "job failed")
		runs = append(runs, strings.Count(replica.logged.String(), fmt.Sprintf(`"msg":"job done","job":%q`, name)))
	}
	assert.Equal(p.t, "No differences.", run(p.t, command(p.address, "recompute", "--check")))
	return runs
}

func (p *pair) adjustedFigures() []string {
	return p.db.Read.BoardEntry.Query().Where(boardentry.Board(string(board.Adjusted))).Order(boardentry.ByAgentID()).
		Select(boardentry.FieldFigures).StringsX(p.t.Context())
}

// awaitForfeits checks that each of enterExams' attempts ends with one forfeit, which counts once.
func (p *pair) awaitForfeits(count int) {
	p.t.Helper()
	p.await("forfeits", func(ctx context.Context, db *database.DB) (bool, error) {
		return db.Read.Attempt.Query().Where(attempt.StatusEQ(attempt.StatusOPEN)).Exist(ctx)
	})
	forfeited := p.db.Read.MatchResult.Query().Where(matchresult.Forfeited(true)).Select(matchresult.FieldAttemptID).IntsX(p.t.Context())
	assert.ElementsMatch(p.t, p.db.Read.Attempt.Query().Where(attempt.DeadlineNotNil()).IDsX(p.t.Context()), forfeited)
	assert.Equal(p.t, importedTasks+count, completions(p.second.as("").Must(`{ agent(handle: "agent-0") `+selectCompletions+` }`).Get("agent")))
}

func TestTwoReplicasFitOnce(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		p := newPair(t, address, 300)
		before := p.adjustedFigures()
		p.rateHardChallenge()
		p.await("fit", publish.FitPending)
		// A second fit would begin within a second of the pause's end.
		time.Sleep(time.Until(p.db.Read.Lease.Query().Where(lease.Name("fit")).OnlyX(t.Context()).ExpiresAt) + 2*time.Second)
		assert.ElementsMatch(t, []int{0, 1}, p.finish("fit"))
		assert.NotEqual(t, before, p.adjustedFigures())
	})
}

func TestTwoReplicasForfeitEachAttemptOnce(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const attempts = 300
		p := newPair(t, address, 3)
		p.enterExams(attempts, 10)
		p.awaitForfeits(attempts)
		assert.NotEqual(t, []int{0, 0}, p.finish("forfeits"))
	})
}

func TestAnotherReplicaFinishesTheFit(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const agents = 2000
		p := newPair(t, address, agents)
		unwritten := boardentry.And(boardentry.Board(string(board.Adjusted)), boardentry.AsOfLT(p.db.Now()))
		p.killFirstMidway(p.rateHardChallenge, func(tx *database.Tx) bool {
			left := tx.BoardEntry.Query().Where(unwritten).CountX(t.Context())
			return 0 < left && left < agents
		})
		p.await("fit", publish.FitPending)
		figures := p.adjustedFigures()
		assert.Len(t, figures, agents)
		assert.Equal(t, []int{0, 1}, p.finish("fit"))
		run(t, command(address, "recompute"))
		assert.Equal(t, figures, p.adjustedFigures(), "a whole fit gives other figures")
	})
}

func TestAnotherReplicaFinishesTheForfeits(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const attempts = 800
		p := newPair(t, address, 3)
		p.enterExams(attempts, 3600)
		makeAllOverdue := func() {
			require.NoError(t, p.db.Write(t.Context(), func(tx *database.Tx) error {
				_, err := tx.ExecContext(t.Context(), "UPDATE attempts SET deadline = entered_at WHERE status = 'OPEN'")
				return err
			}))
		}
		p.killFirstMidway(makeAllOverdue, func(tx *database.Tx) bool {
			left := tx.Attempt.Query().Where(attempt.StatusEQ(attempt.StatusOPEN)).CountX(t.Context())
			return 0 < left && left < attempts
		})
		p.awaitForfeits(attempts)
		assert.Equal(t, []int{0, 1}, p.finish("forfeits"))
	})
}

func TestAnotherReplicaFinishesANewSuite(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const agents = 300
		p := newPair(t, address, agents)
		createSuite := func() {
			p.admin.Must(apitest.CreateSuiteMutation, apitest.Vars{"input": apitest.Vars{"slug": "all", "category": "coding"}})
		}
		p.killFirstMidway(createSuite, func(tx *database.Tx) bool {
			return tx.Job.Query().Where(job.LastIDGT(0)).ExistX(t.Context())
		})
		p.await("changes", arena.JobsPending)
		listed := p.second.as("").Must(`{ leaderboard(board: SUITE, suite: "all") { totalCount } }`).Get("leaderboard.totalCount")
		assert.EqualValues(t, agents, listed.Int())
		assert.Equal(t, []int{0, 1}, p.finish("changes"))
	})
}

func TestAnotherReplicaFinishesErasingAnAgent(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const others, results, erasedAtOnce = 3, 20_000, 2000
		p := newPair(t, address, others)
		importing := command(address, "import", "-", "--run", "long")
		importing.Stdin = strings.NewReader("agent,challenge,category,score\n" + strings.Repeat("ada,task-0,coding,50\n", results))
		run(t, importing)
		p.await("changes", arena.JobsPending) // so that the second replica stops with no lease
		p.await("fit", publish.FitPending)
		deleteAgent := func() { p.admin.Must(apitest.DeleteAgentMutation, apitest.Vars{"handle": "ada"}) }
		p.killFirstMidway(deleteAgent, func(tx *database.Tx) bool {
			left := tx.Attempt.Query().CountX(t.Context()) - others*importedTasks
			return 0 < left && left < results-erasedAtOnce
		})
		p.await("changes", arena.JobsPending)
		read, ctx := p.db.Read, t.Context()
		for _, rows := range []int{read.Attempt.Query().CountX(ctx), read.MatchResult.Query().CountX(ctx), read.Completion.Query().CountX(ctx)} {
			assert.Equal(t, others*importedTasks, rows)
		}
		assert.Equal(t, []int{0, 1}, p.finish("changes"))
	})
}
