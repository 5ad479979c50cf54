package profile

import (
	"context"
	"database/sql"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// listing is one row of a page.
type listing struct {
	row     *ent.Snapshot
	cached  bool // and so whole, however little was read
	sortKey string
	asOf    sql.NullTime // on a board with figures
}

// pageKey is all that a page's statement depends on.
type pageKey struct {
	reader auth.Caller
	board  board.Key
	names  [2]nameMatch
	span   page.Range
	depth  snapshot.Depth
}

// read is fetch, once for all who wait for the same page. They share the list.
func (b boardRows) read(ctx context.Context, r page.Range, depth snapshot.Depth) ([]listing, error) {
	l, key := b.loader, pageKey{reader: b.loader.reader, board: b.key, span: r, depth: depth}
	copy(key.names[:], b.names)
	fetch := func(ctx context.Context, readers []struct{}) ([]stamped[[]listing], error) {
		l.stamp.Valid = false // or an empty page would pass an earlier one on
		listed, err := b.fetch(ctx, r, depth)
		return slices.Repeat([]stamped[[]listing]{withStamp(l, listed)}, len(readers)), err
	}
	found, err := l.directory.pages.Read(ctx, l.directory.db, key, struct{}{}, fetch)
	l.stamp = found.stamp
	return found.value, err
}

// fetch asks the database which rows, and which revision of each, and takes those from the cache if it can.
// It leaves out an agent whose snapshot is below the floor, whatever its entry says.
func (b boardRows) fetch(ctx context.Context, r page.Range, depth snapshot.Depth) (listed []listing, err error) {
	onPage := func(s *entsql.Selector) {
		entries := joinEntries(s)
		b.inOrder(s.Limit(r.Limit()), entries, r.Backward)
		if r.After != "" {
			s.Where(entsql.GT(entries.C(boardentry.FieldSortKey), r.After))
		}
		if r.Until != "" {
			s.Where(entsql.LT(entries.C(boardentry.FieldSortKey), r.Until))
		}
	}
	var next listing
	listed = make([]listing, 0, r.Limit())
	cache := b.loader.directory.listed
	err = b.loader.eachRow(ctx, depth, onPage, func(row *ent.Snapshot) {
		if !b.key.Kind.IsSelfReported() && row.Completions < scoring.Floor {
			return
		}
		if next.row, next.cached = cache.Get(row.ID); !next.cached || revisionOf(next.row) != revisionOf(row) {
			next.row, next.cached = new(*row), false
		}
		listed = append(listed, next)
	}, column{"entries.sort_key", &next.sortKey}, column{"entries.as_of", &next.asOf})
	return listed, err
}

func joinEntries(s *entsql.Selector) *entsql.SelectTable {
	entries := entsql.Dialect(s.Dialect()).Table(boardentry.Table).As("entries")
	s.Join(entries).On(s.C(entsnapshot.FieldID), entries.C(boardentry.FieldAgentID))
	return entries
}

const (
	cacheBytes = 16 << 20
	rowBytes   = 700 // beside its JSON
)

// readProfiles fills the cache.
func (b boardRows) readProfiles(ctx context.Context, r page.Range) ([]listing, error) {
	listed, err := b.read(ctx, r, snapshot.Profile)
	for _, current := range listed {
		row := current.row
		size := rowBytes + len(row.Texts) + len(row.Reputation) + len(row.Usage) + len(row.Autonomy)
		b.loader.directory.listed.Put(row.ID, row, size)
	}
	return listed, err
}
