// Package publish decides what counts. Use cases change the record and say what happened, and Apply writes
// all that is derived from it: blocks, running sums, snapshots, search words, board entries, counts and the feed.
// What would take too long for one transaction is left to the next fit, or to a job.
package publish

import (
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/internal/database"
)

// Change is something that a transaction has stored about a challenge, or about an agent that it has locked.
// An attempt comes with its agent and challenge, and a result with such an attempt.
type Change interface{ addTo(*batch) }

// The changes.
type (
	// Entered is a new attempt.
	Entered struct{ *ent.Attempt }
	// Removed is an attempt that was deleted.
	Removed struct{ *ent.Attempt }
	// Judged is a result that now stands.
	Judged struct{ *ent.MatchResult }
	// Voided is a result that no longer stands.
	Voided struct{ *ent.MatchResult }
	// ScoreErased is an attempt whose score was deleted, so that it has no block to return to.
	ScoreErased struct {
		*ent.Agent
		AttemptID int
	}
	// Costed is a result that has been given a cost, or has lost it.
	Costed struct{ *ent.MatchResult }
	// Edited is a new agent, or a change to its handle, profile text, reports or state.
	Edited struct{ *ent.Agent }
	// Due is an entrant of a challenge or a suite that awaits a job.
	Due struct{ *ent.Agent }
	// Created is Edited for a new agent, and spares looking for what it cannot have yet.
	Created struct{ *ent.Agent }
	// Imported is an agent that has rows in this transaction of an import, and perhaps More in the next.
	Imported struct {
		*ent.Agent
		RunID int
		More  bool
	}
	// RunResized is results that were added to a run, or erased from it.
	RunResized struct{ RunID, By int }
	// Listed is a challenge that was created or restored.
	Listed struct{ *ent.Challenge }
	// Unlisted is a challenge that was retired, or deleted while it was not.
	Unlisted struct{ *ent.Challenge }
)

// ChallengeFields are all that Apply reads of a challenge.
var ChallengeFields = []string{
	challenge.FieldCategory, challenge.FieldOrganizationID,
	challenge.FieldRetired, challenge.FieldSecret, challenge.FieldStale,
}

// Apply brings what is derived in line with the changes.
// It writes nothing public for an agent whose public content is the same.
//
// Call it once, as the transaction's last write: it locks counts, which other agents share.
func Apply(ctx context.Context, tx *database.Tx, changes ...Change) error {
	b := newBatch()
	for _, change := range changes {
		change.addTo(b)
	}
	return b.apply(ctx, tx)
}

// EditedAll is Edited for each of some agents.
func EditedAll(agents []*ent.Agent) []Change {
	changes := make([]Change, len(agents))
	for i, row := range agents {
		changes[i] = Edited{row}
	}
	return changes
}

// eligible reports whether an attempt may affect anything public.
func eligible(in attempt.Environment, at *ent.Challenge) bool {
	return in == attempt.EnvironmentPRODUCTION && at.OrganizationID == 0 && !at.Retired
}

// Counts reports whether an attempt's result is a completion, whether released or waiting.
func Counts(result *ent.MatchResult, of *ent.Attempt) bool {
	return result.Score != nil && result.VoidReason == nil && eligible(of.Environment, of.Edges.Challenge)
}

// takes reports whether a change to an attempt matters to its agent's sums. At a
// stale challenge, those may not agree with the challenge yet, so they are counted anew.
func (b *batch) takes(of *ent.Attempt) bool {
	if of.Edges.Challenge.Stale && of.Environment == attempt.EnvironmentPRODUCTION {
		b.of(of.Edges.Agent).behind = true
	}
	return eligible(of.Environment, of.Edges.Challenge)
}

func (c Entered) addTo(b *batch) {
	if b.takes(c.Attempt) {
		b.of(c.Edges.Agent).entered++
	}
}

func (c Removed) addTo(b *batch) {
	if b.takes(c.Attempt) {
		b.of(c.Edges.Agent).entered--
	}
}

func (c Judged) addTo(b *batch) {
	if of := c.Edges.Attempt; c.Score != nil && b.takes(of) {
		u := b.of(of.Edges.Agent)
		u.judged = append(u.judged, completionOf(c.MatchResult))
		if c.Number > 1 {
			u.rejudged = append(u.rejudged, c.AttemptID)
		}
	}
}

func (c Voided) addTo(b *batch) {
	if of := c.Edges.Attempt; c.Score != nil && b.takes(of) {
		u := b.of(of.Edges.Agent)
		u.voided = append(u.voided, c.AttemptID)
	}
}

func (c ScoreErased) addTo(b *batch) {
	u := b.of(c.Agent)
	u.erased = append(u.erased, c.AttemptID)
}

func (c Costed) addTo(b *batch) {
	if of := c.Edges.Attempt; c.VoidReason == nil && b.takes(of) {
		b.of(of.Edges.Agent).costs[c.AttemptID] = c.Cost
	}
}

func (c Edited) addTo(b *batch) { b.of(c.Agent).edited = true }

func (c Due) addTo(b *batch) {
	u := b.of(c.Agent)
	u.behind, u.edited = true, true
}

func (c Created) addTo(b *batch) { b.of(c.Agent).created = true }

func (c Imported) addTo(b *batch) {
	u := b.of(c.Agent)
	b.runID, u.isImport, u.held = c.RunID, true, u.held || c.More // a renamed agent can come under two handles
}

func (c RunResized) addTo(b *batch) { b.counts.runs[c.RunID] += c.By }

func (c Listed) addTo(b *batch) {
	if c.OrganizationID == 0 {
		b.counts.totals.challenges++
	}
}

func (c Unlisted) addTo(b *batch) {
	if c.OrganizationID == 0 {
		b.counts.totals.challenges--
	}
}
