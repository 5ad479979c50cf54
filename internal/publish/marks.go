package publish

import (
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
)

// selectMarked lists the challenges that await a job, and whether each has changed itself.
const selectMarked = `
	SELECT id, TRUE FROM challenges WHERE stale
	UNION ALL
	SELECT challenge_id, FALSE FROM suite_members WHERE suite_id IN (SELECT id FROM suites WHERE state <> 'ready')`

// recountMarked counts anew what the agents that are behind have on the challenges that await a job.
// For a write, that does the job's work early. It leaves them to recountStale if their whole history is shorter.
func (b *batch) recountMarked(ctx context.Context, tx *database.Tx) error {
	agentIDs := slices.DeleteFunc(b.ids(), func(id int) bool { return !b.updates[id].behind || b.updates[id].stale })
	if len(agentIDs) == 0 {
		return nil
	}
	if err := tx.Flush(ctx); err != nil { // the write's own attempts may be queued
		return err
	}
	marked, corrected, err := markedChallenges(ctx, tx)
	if err != nil {
		return err
	}
	longer, err := tx.Attempt.Query().Where(attempt.AgentIDIn(agentIDs...)).
		Offset(len(agentIDs) * len(marked)).Limit(1).Select(attempt.FieldAgentID).Ints(ctx)
	if len(longer) == 0 {
		for _, id := range agentIDs {
			b.updates[id].stale = true
		}
		return err
	}
	if err := b.readMarked(ctx, tx, agentIDs, marked); err != nil {
		return err
	}
	if corrected != nil {
		if err := b.judgeAnew(ctx, tx, agentIDs, corrected); err != nil {
			return err
		}
	}
	return b.readSuites(ctx, tx)
}

// markedChallenges takes the lock that PauseResults waits for, so that no more are marked before the commit.
func markedChallenges(ctx context.Context, tx *database.Tx) (marked map[int]bool, corrected []int, _ error) {
	if err := tx.LockTable(ctx, suitemember.Table, "ROW SHARE"); err != nil {
		return nil, nil, err
	}
	var id int
	var stale bool
	marked = map[int]bool{}
	err := database.EachRow(ctx, tx.Client, selectMarked, nil, []any{&id, &stale}, func() {
		if marked[id] = true; stale {
			corrected = append(corrected, id)
		}
	})
	return marked, corrected, err
}

// readMarked reads the agents' completions on some challenges, so that countTrials decides on them anew,
// and those that wait, since a suite's size may have changed.
func (b *batch) readMarked(ctx context.Context, tx *database.Tx, agentIDs []int, marked map[int]bool) error {
	var agents, trials []key
	for _, agentID := range agentIDs {
		agents = append(agents, key{agentID: agentID})
		for _, id := range slices.Sorted(maps.Keys(marked)) {
			trials, b.updates[agentID].trialsRead[id] = append(trials, key{agentID, int64(id)}), true
		}
	}
	if err := b.read(ctx, tx, agents, joinWaiting(tx)); err != nil {
		return err
	}
	return b.read(ctx, tx, trials, joinTrials(tx))
}

// judgeAnew does as if the write had judged or voided all that some agents have on some challenges.
func (b *batch) judgeAnew(ctx context.Context, tx *database.Tx, agentIDs, challengeIDs []int) error {
	where := "a.agent_id IN " + database.List(agentIDs) + " AND a.challenge_id IN " + database.List(challengeIDs)
	err := b.eachAttempt(ctx, tx, where, nil, func(result *ent.MatchResult) {
		of := result.Edges.Attempt
		u := b.updates[of.AgentID]
		if Counts(result, of) {
			u.judged = append(u.judged, completionOf(result))
		} else if c := u.completions[result.AttemptID]; c != nil && !c.withdrawn {
			u.voided = append(u.voided, c.id)
			// A result that stands without a score may be in a deleted run, all of which must leave at once.
			u.stale = u.stale || result.Number > 0 && result.Score == nil
		}
	})
	if err != nil {
		return err
	}
	return b.recountAttempts(ctx, tx, agentIDs)
}

// recountAttempts is needed because nothing records which attempts a corrected challenge had added to the sums.
func (b *batch) recountAttempts(ctx context.Context, tx *database.Tx, agentIDs []int) error {
	const count = `SELECT id, (
		SELECT count(*) FROM attempts AS a JOIN challenges AS c ON c.id = a.challenge_id
		WHERE a.agent_id = agents.id AND a.environment = 'PRODUCTION' AND c.organization_id IS NULL AND NOT c.retired
	) FROM agents WHERE id IN `
	var id, attempts int
	return database.EachRow(ctx, tx.Client, count+database.List(agentIDs), nil, []any{&id, &attempts}, func() {
		b.updates[id].entered = attempts - b.updates[id].Sums.Attempts
	})
}
