package database

import (
	"context"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
)

// maxBulkValues stays far below the databases' limits on parameters, where SQLite binds them quickly.
const maxBulkValues = 1000

// Insert adds rows of column values in order, with as few statements as is safe. ent's CreateBulk does not split its work.
func (tx *Tx) Insert(ctx context.Context, table string, columns []string, rows [][]any, onConflict ...entsql.ConflictOption) error {
	for chunk := range slices.Chunk(rows, maxBulkValues/len(columns)) {
		insert := entsql.Dialect(tx.db.source.dialect).Insert(table).Columns(columns...)
		for _, row := range chunk {
			insert.Values(row...)
		}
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
