package publish

import (
	"context"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/hold"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/internal/database"
)

// holdLength is longer than an import can wait for its next transaction.
const holdLength = time.Minute

// followImport makes one write of an agent's rows in an import, however many transactions they take.
// Until the last, they get no completions, so that no other write can release them.
func (b *batch) followImport(ctx context.Context, tx *database.Tx) error {
	if b.runID == 0 {
		return nil
	}
	holds, err := tx.Hold.Query().Where(hold.AgentIDIn(b.older(b.ids())...), hold.RunID(b.runID)).All(ctx)
	if err != nil {
		return err
	}
	holdOf := map[int]*ent.Hold{}
	for _, h := range holds {
		holdOf[h.AgentID] = h
	}
	for id, u := range b.updates {
		switch h, expiresAt := holdOf[id], tx.Now().Add(holdLength); {
		case h != nil && u.held:
			u.holdBack()
			err = h.Update().SetExpiresAt(expiresAt).Exec(ctx)
		case h != nil:
			u.holdBack() // they are read again with the others
			err = b.endHold(ctx, tx, u, h)
		case u.held:
			if held := u.holdBack(); held != nil {
				err = tx.Hold.Create().SetAgentID(id).SetRunID(b.runID).SetFirstAttemptID(slices.Min(held)).
					SetExpiresAt(expiresAt).Exec(ctx)
			}
		}
		if err != nil {
			return err
		}
		for _, c := range u.judged {
			u.imported[c.id] = u.isImport
		}
	}
	return nil
}

// holdBack takes the new scores out of those judged, and returns their ids.
// Those that replace others stay, and return to their blocks at once, as a judge's do.
func (u *update) holdBack() (held []int) {
	slices.Sort(u.voided)
	u.judged = slices.DeleteFunc(u.judged, func(c completion) bool {
		_, replaces := slices.BinarySearch(u.voided, c.id)
		if !replaces {
			held = append(held, c.id)
		}
		return !replaces
	})
	return held
}

// endHold judges what the run has for the agent. Some of that may count already, after an expiry or through the API.
func (b *batch) endHold(ctx context.Context, tx *database.Tx, u *update, h *ent.Hold) (err error) {
	if u.isImport {
		err = tx.Hold.DeleteOne(h).Exec(ctx)
	} else {
		err = h.Update().ClearExpiresAt().Exec(ctx)
	}
	if err != nil {
		return err
	}
	held := "a.agent_id = $1 AND a.id >= $2 AND r.run_id = $3"
	return b.eachAttempt(ctx, tx, held, []any{h.AgentID, h.FirstAttemptID, h.RunID},
		func(result *ent.MatchResult) {
			Judged{result}.addTo(b)
			if u.hasCompletions() {
				u.rejudged = append(u.rejudged, result.AttemptID)
			}
		})
}

// EndImport releases whatever an import still holds, such as rows that it stored before an interruption.
func EndImport(ctx context.Context, db *database.DB, runID int) error {
	return endHolds(ctx, db, hold.RunID(runID), true)
}

// HoldsExpired reports whether EndExpiredHolds has anything to do.
func HoldsExpired(ctx context.Context, db *database.DB) (bool, error) {
	return db.Read.Hold.Query().Where(hold.ExpiresAtLTE(db.Now())).Exist(ctx)
}

// EndExpiredHolds counts the rows of an import that has died as an ordinary write, since the rest may still come.
func EndExpiredHolds(ctx context.Context, db *database.DB) error {
	return endHolds(ctx, db, hold.ExpiresAtLTE(db.Now()), false)
}

func endHolds(ctx context.Context, db *database.DB, where predicate.Hold, isImport bool) error {
	holds, err := db.Read.Hold.Query().Where(where).All(ctx)
	if err != nil {
		return err
	}
	for _, h := range holds {
		err := db.Write(ctx, func(tx *database.Tx) error {
			agents, err := tx.LockAgents(ctx, agent.ID(h.AgentID))
			if err != nil {
				return err
			}
			if due, err := tx.Hold.Query().Where(hold.ID(h.ID), where).Exist(ctx); !due {
				return err // it was renewed or ended meanwhile
			}
			b := newBatch()
			b.runID, b.of(agents[0]).isImport = h.RunID, isImport
			return b.apply(ctx, tx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
