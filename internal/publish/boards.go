package publish

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// entryKey identifies an agent's row on a board.
type entryKey struct {
	agentID int
	board.Key
}

// entry is what that row holds.
type entry struct {
	score                  board.Score
	sortKey                string
	figures                string // empty on a board that has none
	modelKey, frameworkKey string
}

// entries is the rows that some agents should have.
type entries map[entryKey]entry

func (e entries) add(of *ent.Snapshot, on board.Key, score board.Score, figures string) {
	e[entryKey{of.ID, on}] = entry{
		score, board.SortKey(score, of.HandleKey), figures, input.OrZero(of.ModelKey), input.OrZero(of.FrameworkKey),
	}
}

func (e entries) addFigures(of *ent.Snapshot, on board.Key, figures board.Figures) error {
	encoded, err := snapshot.Encode(figures)
	e.add(of, on, board.ScoreOf(figures.Score), encoded)
	return err
}

// writeBoards brings the agents' entries in line with their drafts.
func (b *batch) writeBoards(ctx context.Context, tx *database.Tx) error {
	ids := slices.DeleteFunc(b.ids(), func(id int) bool { return b.updates[id].keepsEntries() })
	if len(ids) == 0 {
		return nil
	}
	wanted := entries{}
	for _, id := range ids {
		u := b.updates[id]
		if u.draft == nil {
			continue
		}
		for key, score := range board.Scores(u.draft, u.cells) {
			wanted.add(u.draft, key, score, "")
		}
		for slug, figures := range u.standings {
			if err := wanted.addFigures(u.draft, board.Key{Kind: board.Suite, Category: slug}, figures); err != nil {
				return err
			}
		}
	}
	stored, err := tx.BoardEntry.Query().Where(boardentry.AgentIDIn(b.older(ids)...)).All(ctx)
	if err != nil {
		return err
	}
	// An adjusted score is the fit's to write, but follows its agent's names and does not outlast its stats.
	for _, row := range stored {
		if draft := b.updates[row.AgentID].draft; board.Kind(row.Board) == board.Adjusted && verified(draft) {
			wanted.add(draft, board.Key{Kind: board.Adjusted}, board.Score(row.Score), row.Figures)
		}
	}
	changed, err := replaceEntries(ctx, tx, stored, wanted, b.counts)
	for id := range changed {
		b.updates[id].written = append(b.updates[id].written, "boards")
	}
	return err
}

// keepsEntries reports whether at most the number of attempts has changed, which is on no board.
func (u *update) keepsEntries() bool {
	onBoards := func(part string) bool {
		return part != entsnapshot.FieldReputation && part != entsnapshot.FieldComputedAt
	}
	return !u.stale && !u.edited && len(u.completions) == 0 && !slices.ContainsFunc(u.written, onBoards)
}

// replaceEntries writes the difference between two sets of entries, and returns the agents whose entries changed.
// It adds what that does to the histograms to counts, and uses up wanted.
func replaceEntries(
	ctx context.Context, tx *database.Tx, stored []*ent.BoardEntry, wanted entries, counts *counts,
) (map[int]bool, error) {
	changed := map[int]bool{}
	sameSince := map[entryKey]time.Time{} // of the entries whose figures stay
	var stale []int
	for _, row := range stored {
		key := entryKey{row.AgentID, board.Key{Kind: board.Kind(row.Board), Category: row.Category}}
		e, isWanted := wanted[key]
		if e == (entry{board.Score(row.Score), row.SortKey, row.Figures, row.ModelKey, row.FrameworkKey}) {
			delete(wanted, key)
			continue
		}
		changed[key.agentID] = true
		counts.buckets[bucket{key.Key, board.Score(row.Score)}]--
		if !isWanted { // or else it is overwritten below
			stale = append(stale, row.ID)
		} else if e.figures == row.Figures {
			sameSince[key] = row.AsOf
		}
	}
	if err := deleteRows(ctx, tx, boardentry.Table, boardentry.FieldID, stale); err != nil {
		return nil, err
	}
	var rows [][]any
	for key, e := range wanted {
		changed[key.agentID] = true
		counts.buckets[bucket{key.Key, e.score}]++
		var figures, asOf, handleKey any
		if key.Kind.HasFigures() {
			figures, asOf = e.figures, cmp.Or(sameSince[key].UTC(), tx.Now())
		} else if key.Category != "" {
			_, handleKey = board.SplitSortKey(e.sortKey)
		}
		rows = append(rows, []any{
			key.agentID, string(key.Kind), key.Category, int(e.score), e.sortKey, figures,
			asOf, handleKey, nullIfEmpty(e.modelKey), nullIfEmpty(e.frameworkKey),
		})
	}
	unique := []string{boardentry.FieldAgentID, boardentry.FieldBoard, boardentry.FieldCategory}
	values := []string{
		boardentry.FieldScore, boardentry.FieldSortKey, boardentry.FieldFigures, boardentry.FieldAsOf,
		boardentry.FieldHandleKey, boardentry.FieldModelKey, boardentry.FieldFrameworkKey,
	}
	overwrite := database.Overwrite(unique, values...)
	return changed, tx.Queue(ctx, boardentry.Table, slices.Concat(unique, values), rows, overwrite)
}

func nullIfEmpty(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }
