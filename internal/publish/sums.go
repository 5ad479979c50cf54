package publish

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

// sumCompletions takes each changed completion out of its agent's sums as it was, and puts it back as it is.
func (b *batch) sumCompletions(ctx context.Context, tx *database.Tx) error {
	// Whether a challenge is covered can depend on its other trials.
	err := b.readTrials(ctx, tx, func(c *tracked) bool {
		return c.released() != c.stored.released() && slices.ContainsFunc(c.suites.ids(), func(id int) bool {
			return b.suites[id] != nil && b.suites[id].Trials > 1
		})
	})
	for _, u := range b.updates {
		u.Sums.Attempts += u.entered
		u.summed = u.summed || u.entered != 0
		for _, c := range u.completions {
			if everStood := !c.withdrawn || !c.stored.withdrawn; everStood && c.changed() {
				u.summed = true
			}
			if everReleased := c.released() || c.stored.released(); everReleased && c.moved() {
				u.scored = true
			}
		}
		u.count(asStored, -1)
		u.count(asItIs, 1)
	}
	return err
}

// forgetDeleted leaves a deleted agent no sums, whatever happens to the attempts that have yet to be erased.
func (u *update) forgetDeleted() {
	if u.State == agent.StateDeleted {
		*u = update{Agent: u.Agent, edited: true, summed: u.Outdated || u.Sums.Attempts != 0 || u.hasCompletions()}
		u.Sums, u.SuiteSums, u.SuitePasses = scoring.Record{}, map[int]scoring.SuiteRecord{}, map[int]scoring.Passes{}
	}
}

func asStored(c *tracked) *completion { return &c.stored }
func asItIs(c *tracked) *completion   { return &c.completion }

// count adds one version of the tracked completions to the agent's sums (sign 1), or removes it (sign −1).
func (u *update) count(version func(*tracked) *completion, sign int) {
	apply, applyInSuite := (*scoring.Record).Add, (*scoring.SuiteRecord).Add
	if sign < 0 {
		apply, applyInSuite = (*scoring.Record).Remove, (*scoring.SuiteRecord).Sub
	}
	covered, passed := map[member]bool{}, map[member]int{}
	for _, both := range u.completions {
		c := version(both)
		switch {
		case c.withdrawn:
			continue
		case !c.covered():
			u.Sums.Waiting += sign
		case c.mixed:
			apply(&u.Sums, "", time.UnixMicro(c.countsAt), c.score)
		default:
			apply(&u.Sums, c.category, time.UnixMicro(c.countsAt), c.score)
		}
		u.Sums.InBlocks += sign * c.oneIfInBlock()
		for _, id := range c.suites.ids() {
			part := scoring.SuiteRecord{Waiting: 1}
			if c.released() {
				part = scoring.SuiteRecord{
					Challenges: input.OneIf(!covered[member{id, c.challengeID}]),
					Results:    1,
					InBlocks:   c.oneIfInBlock(),
					ScoreSum:   int64(c.score), Costs: input.OneIf(c.cost.Valid), CostSum: c.cost.Int64,
				}
				covered[member{id, c.challengeID}] = true
			}
			sums := u.SuiteSums[id]
			applyInSuite(&sums, part)
			u.SuiteSums[id] = sums
			if c.score == scoring.MaxScore {
				passed[member{id, c.challengeID}]++
			}
		}
	}
	maps.DeleteFunc(u.SuiteSums, func(_ int, sums scoring.SuiteRecord) bool { return sums == scoring.SuiteRecord{} })
	for on, count := range passed {
		u.countPasses(on.suiteID, count, sign)
	}
}

type member struct{ suiteID, challengeID int }

// countPasses adds or removes one challenge with so many passes. Where a trial has changed, countTrials has read the
// others. Elsewhere the number may be too low, but is then removed and added alike.
func (u *update) countPasses(suiteID, count, sign int) {
	if u.SuitePasses[suiteID] == nil {
		u.SuitePasses[suiteID] = scoring.Passes{}
	}
	passes := u.SuitePasses[suiteID]
	if passes[count] += sign; passes[count] == 0 {
		delete(passes, count)
	}
	if len(passes) == 0 {
		delete(u.SuitePasses, suiteID)
	}
}

// writeSums is an upsert that always finds its rows: the one way to update many at once in both dialects.
func (b *batch) writeSums(ctx context.Context, tx *database.Tx) error {
	var rows [][]any
	for _, u := range b.updates {
		if !u.summed {
			continue
		}
		sums, err := snapshot.Encode(u.Sums)
		suiteSums, suiteErr := snapshot.Encode(u.SuiteSums)
		passes, passesErr := snapshot.Encode(u.SuitePasses)
		if err := errors.Join(err, suiteErr, passesErr); err != nil {
			return err
		}
		u.Outdated = false
		rows = append(rows, []any{
			u.ID, u.PublicID, u.Handle, u.HandleKey, string(u.Origin),
			string(u.State), u.CreatedAt, sums, suiteSums, passes, u.Outdated,
		})
	}
	kept := []string{
		agent.FieldID, agent.FieldPublicID, agent.FieldHandle, agent.FieldHandleKey,
		agent.FieldOrigin, agent.FieldState, agent.FieldCreatedAt,
	}
	values := []string{agent.FieldSums, agent.FieldSuiteSums, agent.FieldSuitePasses, agent.FieldOutdated}
	return tx.Queue(ctx, agent.Table, slices.Concat(kept, values), rows, database.Overwrite(kept[:1], values...))
}
