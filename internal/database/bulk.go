package database

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"entgo.io/ent/dialect"

	"github.com/agentrepute/repute/ent"
)

const smallBatch, largeBatch = 8, 64

// Batches splits rows for statements with parameters per row. It uses only a few
// sizes, so that the statements repeat and stay prepared.
func Batches[Row any](rows []Row) iter.Seq[[]Row] { return batchesUpTo(largeBatch, rows) }

// batchesUpTo takes a power of smallBatch.
func batchesUpTo[Row any](largest int, rows []Row) iter.Seq[[]Row] {
	return func(yield func([]Row) bool) {
		for rest, size := rows, largest; len(rest) > 0; {
			for size > len(rest) {
				size = max(size/smallBatch, min(len(rest), smallBatch))
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// BulkWriters is how many transactions long work should run at once. A second
// keeps PostgreSQL busy while the first is in this process; SQLite takes only one.
func (db *DB) BulkWriters() int {
	if db.source.isPostgres() {
		return 2
	}
	return 1
}

// PreferIndexes is for transactions that make tables grow faster than PostgreSQL's
// statistics follow. It would take them for small, and scan them whole for every batch.
func (tx *Tx) PreferIndexes(ctx context.Context) error {
	if !tx.db.source.isPostgres() {
		return nil
	}
	// A scan that it cannot avoid then seems so costly that it would compile the statement, for 0.1 s each time.
	_, err := tx.ExecContext(ctx, "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)")
	return err
}

// EachRow scans a query's rows into fields, one at a time, and calls visit after each.
func EachRow(ctx context.Context, client *ent.Client, query string, args, fields []any, visit func()) error {
	rows, err := client.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// Values writes a VALUES list with a parameter for each row and column.
// Its columns, of the given SQL types, are column1 and so on.
func Values(rows int, types ...string) string {
	list := make([]string, rows)
	for i := range list {
		row := make([]string, len(types))
		for j, name := range types {
			row[j] = fmt.Sprintf("CAST($%d AS %s)", i*len(types)+j+1, name)
		}
		list[i] = "(" + strings.Join(row, ", ") + ")"
	}
	return "(VALUES " + strings.Join(list, ", ") + ")"
}

// Lookup writes a join that finds its rows through an index, once for each row before it.
// PostgreSQL would otherwise read the whole table whenever its statistics are missing, or the rows many.
func (db *DB) Lookup(table, alias, condition string) string {
	return Lookup(db.source.dialect, table, alias, condition)
}

// Lookup is DB.Lookup for a query modifier, which knows only its dialect.
func Lookup(in, table, alias, condition string) string {
	if in == dialect.Postgres {
		return fmt.Sprintf(" CROSS JOIN LATERAL (SELECT * FROM %s AS %s WHERE %s OFFSET 0) AS %[2]s ",
			table, alias, condition)
	}
	return fmt.Sprintf(" CROSS JOIN %s AS %s ON %s ", table, alias, condition)
}

// Lookup writes a join that finds its rows through an index, as DB.Lookup does.
func (tx *Tx) Lookup(table, alias, condition string) string {
	return tx.db.Lookup(table, alias, condition)
}

// Among is the condition that an indexed column holds one of the values that a query selects.
// With IN, PostgreSQL could read the whole table, as for a join without Lookup.
func (tx *Tx) Among(column, query string) string {
	if tx.db.source.isPostgres() {
		return column + " = ANY (ARRAY(" + query + "))"
	}
	return column + " IN (" + query + ")"
}
