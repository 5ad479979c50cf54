package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
)

// selectMarked lists the challenges that await a job. Those that have changed themselves come with 0,
// and those that have only joined or left a suite with the most trials that can count.
const selectMarked = `
	SELECT id, 0 FROM challenges WHERE stale
	UNION ALL
	SELECT challenge_id, (SELECT max(trials) FROM suites) FROM suite_members
	WHERE suite_id IN (SELECT id FROM suites WHERE state <> 'ready')`

// marks is what selectMarked finds.
type marks struct {
	corrected, members []int
	trials             int
}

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
	marked, err := readMarks(ctx, tx)
	if err != nil {
		return err
	}
	longer, err := tx.Attempt.Query().Where(attempt.AgentIDIn(agentIDs...)).
		Offset(len(agentIDs) * (len(marked.corrected) + len(marked.members))).
		Limit(1).Select(attempt.FieldAgentID).Ints(ctx)
	if len(longer) == 0 {
		for _, id := range agentIDs {
			b.updates[id].stale = true
		}
		return err
	}
	if err := b.readMarked(ctx, tx, agentIDs, marked); err != nil {
		return err
	}
	if marked.corrected != nil {
		if err := b.judgeAnew(ctx, tx, agentIDs, marked.corrected); err != nil {
			return err
		}
	}
	return b.readSuites(ctx, tx)
}

// readMarks takes the lock that PauseResults waits for, so that no more are marked before the commit.
func readMarks(ctx context.Context, tx *database.Tx) (marked marks, _ error) {
	if err := tx.LockTable(ctx, suitemember.Table, "ROW SHARE"); err != nil {
		return marked, err
	}
	var id, trials int
	err := database.EachRow(ctx, tx.Client, selectMarked, nil, []any{&id, &trials}, func() {
		if trials == 0 {
			marked.corrected = append(marked.corrected, id)
		} else {
			marked.members, marked.trials = append(marked.members, id), trials
		}
	})
	return marked, err
}

// readMarked reads the agents' completions that the marks can affect, so that countTrials decides on them anew.
// Those that wait are among them, since a suite's size may have changed.
func (b *batch) readMarked(ctx context.Context, tx *database.Tx, agentIDs []int, marked marks) error {
	var agents, corrected, members []key
	enough := marked.trials // even if the write takes its results from among them
	for _, agentID := range agentIDs {
		u := b.updates[agentID]
		agents, enough = append(agents, key{agentID: agentID}), enough+len(u.rejudged)+len(u.voided)+len(u.erased)
		for _, id := range marked.corrected {
			corrected, u.trialsRead[id] = append(corrected, key{agentID, int64(id)}), true
		}
		for _, id := range marked.members {
			members, u.trialsRead[id] = append(members, key{agentID, int64(id)}), true
		}
	}
	first := fmt.Sprintf(`SELECT c.id FROM attempts AS a %s
		WHERE a.challenge_id = k.column2 AND a.agent_id = k.column1 AND NOT c.withdrawn
		ORDER BY c.completed_at, c.id LIMIT %d`, tx.Lookup("completions", "c", "c.id = a.id"), enough)
	if err := b.read(ctx, tx, members, tx.Lookup("completions", "c", tx.Among("c.id", first))); err != nil {
		return err
	}
	if err := b.read(ctx, tx, corrected, joinTrials(tx)); err != nil {
		return err
	}
	return b.read(ctx, tx, agents, joinWaiting(tx))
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
