//go:build faults

package faulttest

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/hold"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// benchTasks is more than one of an import's transactions can take.
const benchTasks = 2400

// importBench has ada pass every second task, bob every third and cy every fourth. Four tasks are in categories too small for a block.
func importBench(address string) *exec.Cmd {
	var file strings.Builder
	file.WriteString("agent,challenge,category,score\n")
	for n, handle := range handles {
		for task := range benchTasks {
			category, score := fmt.Sprint("kind-", task%5), 0
			if task < 4 {
				category = fmt.Sprint("rare-", task/2)
			}
			if task%(n+2) == 0 {
				score = 100
			}
			fmt.Fprintf(&file, "%s,task-%d,%s,%d\n", handle, task, category, score)
		}
	}
	cmd := command(address, "import", "-", "--suite", "bench")
	cmd.Stdin = strings.NewReader(file.String())
	return cmd
}

// killWhileHolding ends an import once it has stored some of an agent's rows, but not all.
func killWhileHolding(t *testing.T, db *database.DB, importing *exec.Cmd, handle string) {
	t.Helper()
	process := launch(t, importing)
	for giveUp := time.Now().Add(patience); importing.ProcessState == nil; time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(giveUp), "no rows of %s were ever seen held", handle)
		// The lock keeps the import from finishing the agent between the look and the kill.
		require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
			locked, err := tx.LockAgents(t.Context(), agent.Handle(handle))
			if len(locked) > 0 && tx.Hold.Query().Where(hold.AgentID(locked[0].ID)).ExistX(t.Context()) {
				process.kill()
			}
			return err
		}))
	}
}

func TestAKilledImportEndsWithItsExactFigures(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s := serve(t, address)
		db, err := database.Open(t.Context(), database.Options{Address: address})
		require.NoError(t, err)
		defer db.Close()
		completionsOf := func(handle string) int {
			return completions(s.as("").Must(fmt.Sprintf("{ agent(handle: %q) %s }", handle, selectCompletions)).Get("agent"))
		}
		check := func() { assert.Equal(t, "No differences.", run(t, command(address, "recompute", "--check"))) }

		killWhileHolding(t, db, importBench(address), "ada")
		assert.Zero(t, completionsOf("ada"))
		check()

		// The second run takes over ada's hold. The server ends any that it leaves.
		killWhileHolding(t, db, importBench(address), "bob")
		check()
		require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
			return tx.Hold.Update().SetExpiresAt(tx.Now()).Exec(t.Context())
		}))
		require.Eventually(t, func() bool { // an ended hold keeps its row, without an expiry
			return !db.Read.Hold.Query().Where(hold.ExpiresAtNotNil()).ExistX(t.Context()) && completionsOf("bob") > 0
		}, patience, tick)
		check()

		assert.NotContains(t, run(t, importBench(address)), "wait")
		const query = `{ leaderboard(board: SUITE, suite: "bench") { nodes {
			handle reputation { stats { averageScore { value } suite(slug: "bench") { score { value } resultCount { value } } } }
		} } }`
		const path = "leaderboard.nodes.#.[handle,reputation.stats.averageScore.value,reputation.stats.suite.score.value,reputation.stats.suite.resultCount.value]"
		assert.EventuallyWithT(t, func(t *assert.CollectT) { // the server learns of another process's writes a moment later
			assert.JSONEq(t, `[["ada", 50, 50, 2400], ["bob", 33.3, 33.3, 2400], ["cy", 25, 25, 2400]]`, s.as("").Must(query).Get(path).Raw)
		}, patience, tick)
		check()
	})
}

func TestAnotherReplicaFinishesAReveal(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const agents = 600
		p := newPair(t, address, agents)
		p.admin.CreateChallenge("lone", "maths")
		inputs := make([]apitest.Vars, agents)
		for n := range inputs {
			inputs[n] = apitest.Vars{"agent": fmt.Sprint("agent-", n), "challenge": "lone", "key": "k", "score": n % 101}
		}
		p.admin.Must(apitest.RecordMutation, apitest.Vars{"inputs": inputs})

		reveal := func() { p.admin.Must(apitest.RevealMutation, apitest.Vars{"slugs": []string{"lone", "task-0"}}) }
		p.killFirstMidway(reveal, func(tx *database.Tx) bool {
			return tx.Job.Query().Where(job.LastIDGT(0), job.LastIDLT(agents)).ExistX(t.Context())
		})
		p.await("changes", arena.JobsPending)
		reader := p.second.as("")
		for n := range agents {
			sum := n % 101
			for task := range importedTasks {
				sum += importedScore(n, task)
			}
			stats := reader.Must(`query($handle: String!) { agent(handle: $handle) { reputation { stats {
				waitingCount { value } averageScore { value } categoryStrengths { count { value } averageScore { value } }
			} } } }`, apitest.Vars{"handle": fmt.Sprint("agent-", n)}).Get("agent.reputation.stats")
			require.JSONEq(t, fmt.Sprintf("[0, %v, [10, 1], %d]", math.Round(float64(sum)/11), n%101),
				stats.Get("[waitingCount.value,averageScore.value,categoryStrengths.#.count.value,categoryStrengths.1.averageScore.value]").Raw, n)
		}
		assert.Equal(t, []int{0, 1}, p.finish("changes"))
	})
}
