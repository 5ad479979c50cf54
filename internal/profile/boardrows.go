package profile

import (
	"cmp"
	"context"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/lib/pq"

	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// BoardChoice is a caller's choice of board, and of rows on it.
type BoardChoice struct {
	Kind            board.Kind
	Category, Suite *string
	Filter          *BoardFilter
}

// BoardFilter narrows a board to the agents with these whole names, in any letter case.
type BoardFilter struct {
	ModelName, Framework *string
}

// boardRows is a checked BoardChoice. Each is one index range, in either direction.
type boardRows struct {
	loader *loader
	key    board.Key
	names  []nameMatch // in the order of the indexes' columns
}

// nameMatch is the search key that a column must hold. Entries and snapshots name the columns alike.
type nameMatch struct{ column, key string }

func (f BoardFilter) names() (names []nameMatch, _ error) {
	model, badModel := searchKey("filter.modelName", f.ModelName)
	framework, badFramework := searchKey("filter.framework", f.Framework)
	if f.ModelName != nil {
		names = append(names, nameMatch{boardentry.FieldModelKey, model})
	}
	if f.Framework != nil {
		names = append(names, nameMatch{boardentry.FieldFrameworkKey, framework})
	}
	return names, cmp.Or(badModel, badFramework)
}

// onBoard makes a parameter only of what a user wrote.
// Not knowing a board's size, PostgreSQL would plan each read anew.
func onBoard(entries *entsql.SelectTable, key board.Key) *entsql.Predicate {
	category := entsql.ExprP(entries.C(boardentry.FieldCategory) + " = ''")
	if key.Category != "" {
		category = entsql.EQ(entries.C(boardentry.FieldCategory), key.Category)
	}
	return entsql.And(entsql.ExprP(entries.C(boardentry.FieldBoard)+" = "+pq.QuoteLiteral(string(key.Kind))), category)
}

// onVisibleBoard matches nothing on the board of a suite that the reader cannot see.
func (l *loader) onVisibleBoard(entries *entsql.SelectTable, key board.Key) *entsql.Predicate {
	if key.Kind != board.Suite {
		return onBoard(entries, key)
	}
	return entsql.And(onBoard(entries, key), l.suiteExists(entsql.EQ(suite.FieldSlugKey, key.Category)))
}

func (l *loader) suiteExists(where *entsql.Predicate) *entsql.Predicate {
	build := l.directory.db.Builder()
	suites := build.Select(suite.FieldSlugKey).From(build.Table(suite.Table)).Where(where)
	VisibleSuites(l.reader)(suites)
	return entsql.Exists(suites)
}

// inOrder selects the rows' entries, from the top or from the bottom.
func (b boardRows) inOrder(s *entsql.Selector, entries *entsql.SelectTable, backward bool) {
	s.Where(b.loader.onVisibleBoard(entries, b.key))
	var order []string
	for _, name := range b.names {
		column := entries.C(name.column)
		if order != nil {
			s.Where(entsql.EQ(column, name.key))
			continue
		}
		// For a common name, PostgreSQL would walk the whole board and skip the others' rows. Unlike an
		// equality, a list keeps its column in the order, which only the filter's own index then gives.
		s.Where(entsql.In(column, name.key, name.key))
		order = []string{column}
	}
	for _, column := range append(order, entries.C(boardentry.FieldSortKey)) {
		if backward {
			column += " DESC"
		}
		s.OrderExpr(entsql.Raw(column))
	}
}

// sortKeys returns up to count of the rows' keys within a bound, from the lowest row up.
func (b boardRows) sortKeys(ctx context.Context, bound predicate.BoardEntry, count int) ([]string, error) {
	return b.loader.directory.db.Read.BoardEntry.Query().Where(bound).Limit(count).Select(boardentry.FieldSortKey).
		Modify(func(s *entsql.Selector) { b.inOrder(s, s.Table(), true) }).Strings(ctx)
}

// centreOn returns the key to go on from for a page with an agent in its middle, or false if
// the agent is not among the rows.
func (b boardRows) centreOn(ctx context.Context, handle string, size int) (after string, found bool, _ error) {
	agent, err := b.loader.directory.Agent(ctx, handle)
	if agent == nil {
		return "", false, err
	}
	own, err := agent.entryOn(ctx, b.key)
	if own == nil {
		return "", false, err
	}
	above := (size - 1) / 2
	// Its own, those above it, and the one before the page.
	keys, err := b.sortKeys(ctx, boardentry.SortKeyLTE(own.SortKey), above+2)
	if len(keys) == above+2 {
		after = keys[above+1]
	}
	return after, len(keys) > 0 && keys[0] == own.SortKey, err
}

// lookBeyond completes a page's flags with whether rows lie outside its cursors, whose own rows may have gone.
func (b boardRows) lookBeyond(ctx context.Context, r page.Range, info *page.Info) (err error) {
	var keys []string
	if r.Until != "" && !info.HasNextPage {
		keys, err = b.sortKeys(ctx, boardentry.SortKeyGTE(r.Until), 1)
		info.HasNextPage = len(keys) > 0
	}
	if r.After != "" && !info.HasPreviousPage && err == nil {
		keys, err = b.sortKeys(ctx, boardentry.SortKeyLTE(r.After), 1)
		info.HasPreviousPage = len(keys) > 0
	}
	return err
}
