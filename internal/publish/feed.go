package publish

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/feedentry"
	"github.com/agentrepute/repute/ent/feedround"
	"github.com/agentrepute/repute/ent/pendingchange"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
)

const changesPerRound = 1024

// noteChanges enters agents for the feed in one statement. They get their numbers only after the commit:
// numbers drawn now would not be in the order of commits, and a reader could pass one that commits late.
func (b *batch) noteChanges(ctx context.Context, tx *database.Tx, agentIDs []int) error {
	switch len(agentIDs) {
	case 0:
		return nil
	case 1:
		return tx.Queue(ctx, pendingchange.Table, pendingchange.Columns[1:], [][]any{{b.updates[agentIDs[0]].PublicID}})
	}
	// On SQLite, Queue would take several statements for most numbers of rows.
	changed, args := tx.Builder().Select(agent.FieldPublicID).From(entsql.Table(agent.Table)).
		Where(entsql.InInts(agent.FieldID, agentIDs...)).Query()
	_, err := tx.ExecContext(ctx, "INSERT INTO pending_changes (public_id) "+changed, args...)
	return err
}

// ChangesPending reports whether NumberChanges has anything to do.
func ChangesPending(ctx context.Context, db *database.DB) (bool, error) {
	return db.Read.PendingChange.Query().Exist(ctx)
}

// NumberChanges moves the committed changes into the feed. Any number of processes may call it at once.
func NumberChanges(ctx context.Context, db *database.DB) error {
	for {
		more, err := database.Writing(ctx, db, func(tx *database.Tx) (bool, error) { return numberRound(ctx, tx) })
		if !more {
			return err
		}
		if err := db.Yield(ctx); err != nil {
			return err
		}
	}
}

// numberRound reports whether changes may be left.
func numberRound(ctx context.Context, tx *database.Tx) (bool, error) {
	previous, err := tx.FeedRound.Query().Order(feedround.ByID(entsql.OrderDesc())).First(ctx)
	if ent.MaskNotFound(err) != nil {
		return false, err
	}
	pending, err := tx.PendingChange.Query().Order(pendingchange.ByID()).Limit(changesPerRound).All(ctx)
	if len(pending) == 0 {
		return false, err
	}
	first := input.OrZero(previous).LastNumber + 1
	ids, entries := make([]int, len(pending)), map[string][]any{}
	for i, change := range pending {
		ids[i], entries[change.PublicID] = change.ID, []any{first + i, change.PublicID}
	}
	// Of two processes that read the same round, one gets no further than this. So rounds commit in order.
	won, err := tx.ExecCount(ctx,
		"INSERT INTO feed_rounds (id, last_number, stamp) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
		first, first+len(pending)-1, rand.Int64())
	if won == 0 {
		return true, err
	}
	tx.MarkPublic()
	if _, err := tx.PendingChange.Delete().Where(pendingchange.IDIn(ids...)).Exec(ctx); err != nil {
		return false, err
	}
	return len(pending) == changesPerRound,
		tx.Insert(ctx, feedentry.Table, feedentry.Columns, slices.Collect(maps.Values(entries)),
			database.Overwrite([]string{feedentry.FieldPublicID}, feedentry.FieldID))
}
