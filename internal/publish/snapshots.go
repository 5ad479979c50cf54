package publish

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/searchword"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

var (
	snapshotColumns, _ = snapshot.Columns(&ent.Snapshot{}, snapshot.All)
	overwriteSnapshot  = database.Overwrite(snapshotColumns[:1], snapshotColumns[1:]...)
)

// verified reports whether a snapshot, if there is one, is at or above the floor.
func verified(row *ent.Snapshot) bool { return row != nil && row.Completions >= scoring.Floor }

// draftSnapshots works out what each visible agent's snapshot should be.
func (b *batch) draftSnapshots(ctx context.Context, tx *database.Tx) error {
	stored, err := tx.Snapshot.Query().Where(entsnapshot.IDIn(b.older(b.ids())...)).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range stored {
		b.updates[row.ID].stored = row
	}
	var edited []int
	for id, u := range b.updates {
		if u.State != agent.StateVisible {
			continue
		}
		row := new(input.OrZero(u.stored))
		if u.edited || u.stored == nil {
			edited = append(edited, id)
			row = &ent.Snapshot{
				Revision: row.Revision, UpdatedAt: row.UpdatedAt,
				Reputation: row.Reputation, ComputedAt: row.ComputedAt,
				UsageVersion: scoring.UsageVersion, Usage: "null",
				AutonomyVersion: scoring.AutonomyVersion, Autonomy: "null",
			}
		}
		row.ID, row.PublicID, row.RegisteredAt = id, u.PublicID, u.CreatedAt
		row.Handle, row.HandleKey, row.OwnerID = u.Handle, u.HandleKey, nil
		if u.OwnerID != 0 {
			row.OwnerID = new(u.OwnerID)
		}
		u.draft = row
		if err := errors.Join(u.draftReputation(tx.Now()), u.draftStandings(b.suites)); err != nil {
			return err
		}
	}
	return b.draftSelfReported(ctx, tx.Client, edited)
}

// draftReputation stores only zeros below the floor, so that there is nothing to leak.
func (u *update) draftReputation(now time.Time) error {
	reputation, aboveFloor := scoring.ScoreReputation(u.Sums)
	encoded, err := snapshot.Encode(reputation)
	if !aboveFloor {
		u.draft.ComputedAt = time.Time{}
	} else if encoded != u.draft.Reputation || u.draft.ComputedAt.IsZero() {
		u.draft.ComputedAt = now
	}
	u.draft.ReputationVersion, u.draft.Reputation = scoring.ReputationVersion, encoded
	u.draft.Completions, u.draft.Proven, u.cells = reputation.Completions, reputation.Proven, reputation.Categories
	return err
}

// publicStanding is what a snapshot's digest covers of a standing.
type publicStanding struct {
	board.Figures
	Passes *scoring.Passes `json:",omitzero"` // nil unless the suite shows its results
}

// draftStandings finds the agent's standing in each suite. Only those that anyone can read touch its snapshot.
func (u *update) draftStandings(suites map[int]*ent.Suite) error {
	u.standings, u.draft.SuitesDigest = map[string]board.Figures{}, nil
	public := map[string]publicStanding{}
	for id, sums := range u.SuiteSums {
		s := suites[id]
		if s == nil || sums.Challenges > s.Size || !verified(u.draft) { // a suite can shrink under a recount
			continue
		}
		standing, ok := sums.Standing(RulesOf(s))
		if !ok {
			continue
		}
		shown := publicStanding{Figures: board.Figures(standing)}
		u.standings[s.SlugKey] = shown.Figures
		if !s.Published || s.State != suite.StateReady {
			continue
		}
		if s.ShowsResults {
			shown.Passes, u.showsResults = new(u.SuitePasses[id]), true
		}
		public[s.SlugKey] = shown
	}
	if len(public) == 0 {
		return nil
	}
	encoded, err := snapshot.Encode(public)
	u.draft.SuitesDigest = new(fmt.Sprintf("%.8x", sha256.Sum256([]byte(encoded))))
	return err
}

// writeSnapshots stores the drafts that differ.
func (b *batch) writeSnapshots(ctx context.Context, tx *database.Tx) error {
	var rows [][]any
	var changed, withdrawn []int
	for id, u := range b.updates {
		b.counts.addAgent(u.stored, -1)
		b.counts.addAgent(u.draft, 1)
		if u.stored != nil && u.draft != nil {
			u.written = snapshot.Differences(u.stored, u.draft)
		} else if u.stored != u.draft {
			u.written = []string{"snapshot"}
		}
		switch {
		case len(u.written) == 0:
			continue
		case u.draft == nil:
			withdrawn = append(withdrawn, id)
		default:
			// Random, so that none comes round again when an agent or a backup is restored.
			u.draft.Revision, u.draft.UpdatedAt = rand.Int(), tx.Now()
			_, fields := snapshot.Columns(u.draft, snapshot.All)
			rows = append(rows, fields)
		}
		changed = append(changed, id)
	}
	if err := b.noteChanges(ctx, tx, changed); err != nil {
		return err
	}
	if err := deleteRows(ctx, tx, entsnapshot.Table, entsnapshot.FieldID, withdrawn); err != nil {
		return err
	}
	return tx.Queue(ctx, entsnapshot.Table, snapshotColumns, rows, overwriteSnapshot)
}

// writeWords looks only at the agents whose names have changed, or that are counted anew.
func (b *batch) writeWords(ctx context.Context, tx *database.Tx) error {
	wanted, stored := map[int][]snapshot.Word{}, map[int][]snapshot.Word{}
	for id, u := range b.updates {
		before, after := input.OrZero(u.stored), input.OrZero(u.draft)
		if u.stale || before.HandleKey != after.HandleKey || !input.Same(before.NameKey, after.NameKey) {
			wanted[id] = snapshot.Words(after.HandleKey, input.OrZero(after.NameKey))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(wanted))
	found, err := tx.SearchWord.Query().Where(searchword.AgentIDIn(b.older(ids)...)).
		Order(searchword.ByAgentID(), searchword.ByID()).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range found {
		stored[row.AgentID] = append(stored[row.AgentID], snapshot.Word{Key: row.WordKey, Shared: row.Shared})
	}
	var rows [][]any
	for _, id := range ids {
		if slices.Equal(stored[id], wanted[id]) {
			delete(stored, id)
			continue
		}
		b.updates[id].written = append(b.updates[id].written, "search words")
		for _, word := range wanted[id] {
			rows = append(rows, []any{id, word.Key, word.Shared})
		}
	}
	outdated := slices.Collect(maps.Keys(stored))
	if err := deleteRows(ctx, tx, searchword.Table, searchword.FieldAgentID, outdated); err != nil {
		return err
	}
	return tx.Queue(ctx, searchword.Table, searchword.Columns[1:], rows)
}
