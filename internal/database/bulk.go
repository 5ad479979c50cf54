package database

import (
	"context"
	"errors"
	"iter"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
)

// Batches splits rows for statements with parameters per row. It uses only a few
// sizes, so that the statements repeat and stay prepared.
func Batches[Row any](rows []Row) iter.Seq[[]Row] {
	const large, small = 64, 8
	return func(yield func([]Row) bool) {
		for rest := rows; len(rest) > 0; {
			size := min(len(rest), small)
			if len(rest) >= large {
				size = large
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Insert adds rows of column values, in order. It is several times as fast as ent's CreateBulk, and has no limit.
func (tx *Tx) Insert(ctx context.Context, table string, columns []string, rows [][]any, onConflict ...entsql.ConflictOption) error {
	for batch := range Batches(rows) {
		insert := tx.insert(table, columns, batch)
		if len(onConflict) > 0 {
			insert.OnConflict(onConflict...)
		}
		query, args := insert.Query()
		if _, err := tx.ExecContext(ctx, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// InsertForIDs is Insert that returns the rows' new ids.
func (tx *Tx) InsertForIDs(ctx context.Context, table string, columns []string, rows [][]any) ([]int, error) {
	ids := make([]int, 0, len(rows))
	for batch := range Batches(rows) {
		query, args := tx.insert(table, columns, batch).Returning("id").Query()
		returned, err := tx.QueryContext(ctx, query, args...)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(entsql.ScanSlice(returned, &ids), returned.Close()); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids) // ids rise in the order of the rows, but may be returned in any
	return ids, nil
}

func (tx *Tx) insert(table string, columns []string, rows [][]any) *entsql.InsertBuilder {
	insert := entsql.Dialect(tx.db.source.dialect).Insert(table).Columns(columns...)
	for _, row := range rows {
		insert.Values(row...)
	}
	return insert
}
