// Package publish is the only writer of what is derived: snapshots, board entries and score counts.
package publish

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/profile"
)

// scope is how much of a snapshot may be out of date.
type scope int

const (
	reputationOnly scope = iota
	everything           // profile text and reports too
)

// Refresh brings all that is public about some agents in line with their rows, which the
// transaction must have locked. It writes nothing for an agent whose public content is the same.
//
// Call it once, as the transaction's last step: it locks score counts, which other agents share.
func Refresh(ctx context.Context, tx *database.Tx, agents ...*ent.Agent) error {
	_, err := refresh(ctx, tx, everything, agents)
	return err
}

// Records is Refresh for agents of which only the running sums have changed. It saves those too.
func Records(ctx context.Context, tx *database.Tx, agents ...*ent.Agent) error {
	if err := saveRecords(ctx, tx, agents...); err != nil {
		return err
	}
	_, err := refresh(ctx, tx, reputationOnly, agents)
	return err
}

// saveRecords is an upsert that always finds its rows: the one way to update many at once in both dialects.
func saveRecords(ctx context.Context, tx *database.Tx, agents ...*ent.Agent) error {
	rows := make([][]any, len(agents))
	for i, a := range agents {
		record, err := profile.Encode(a.Record)
		if err != nil {
			return err
		}
		rows[i] = []any{a.ID, a.PublicID, a.Handle, a.HandleKey, string(a.Origin), string(a.State), a.CreatedAt, record}
	}
	columns := []string{
		agent.FieldID, agent.FieldPublicID, agent.FieldHandle, agent.FieldHandleKey,
		agent.FieldOrigin, agent.FieldState, agent.FieldCreatedAt, agent.FieldRecord,
	}
	return tx.Insert(ctx, agent.Table, columns, rows, entsql.ConflictColumns(agent.FieldID),
		entsql.ResolveWith(func(u *entsql.UpdateSet) { u.SetExcluded(agent.FieldRecord) }))
}

// changes names what had to be written, by agent id.
type changes map[int][]string

func refresh(ctx context.Context, tx *database.Tx, outdated scope, agents []*ent.Agent) (changes, error) {
	changed := changes{}
	if len(agents) == 0 {
		return changed, nil
	}
	stored, err := tx.Snapshot.Query().Where(snapshot.IDIn(idsOf(agents)...)).All(ctx)
	if err != nil {
		return nil, err
	}
	before := make(map[int]*ent.Snapshot, len(stored))
	for _, row := range stored {
		before[row.ID] = row
	}
	after, err := buildSnapshots(ctx, tx, outdated, agents, before)
	if err != nil {
		return nil, err
	}
	if err := writeSnapshots(ctx, tx, agents, before, after, changed); err != nil {
		return nil, err
	}
	if err := writeBoards(ctx, tx, agents, after, changed); err != nil {
		return nil, err
	}
	if len(changed) > 0 {
		tx.MarkPublic()
	}
	return changed, nil
}

func writeSnapshots(ctx context.Context, tx *database.Tx, agents []*ent.Agent, before map[int]*ent.Snapshot, after map[int]draft, changed changes) error {
	var rows [][]any
	var withdrawn []int
	for _, owner := range agents {
		old, published := before[owner.ID]
		if owner.State != agent.StateVisible {
			if published {
				withdrawn = append(withdrawn, owner.ID)
				changed[owner.ID] = []string{"snapshot"}
			}
			continue
		}
		next := after[owner.ID].Snapshot
		if differing := differences(old, next); len(differing) > 0 {
			next.Revision++
			next.UpdatedAt = tx.Now()
			rows = append(rows, values(next))
			changed[owner.ID] = differing
		}
	}
	if len(withdrawn) > 0 {
		if _, err := tx.Snapshot.Delete().Where(snapshot.IDIn(withdrawn...)).Exec(ctx); err != nil {
			return err
		}
	}
	return tx.Insert(ctx, snapshot.Table, snapshot.Columns, rows,
		entsql.ConflictColumns(snapshot.FieldID), entsql.ResolveWithNewValues())
}

func idsOf(agents []*ent.Agent) []int {
	ids := make([]int, len(agents))
	for i, row := range agents {
		ids[i] = row.ID
	}
	return ids
}
