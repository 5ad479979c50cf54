package database

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	entsql "entgo.io/ent/dialect/sql"
)

// Insert adds rows of column values, in order. It is several times as fast as ent's CreateBulk, and has no limit.
func (tx *Tx) Insert(ctx context.Context, table string, columns []string, rows [][]any, onConflict ...string) error {
	for batch := range Batches(rows) {
		query, args := tx.insertInto(table, columns, batch, nil)
		if _, err := tx.ExecContext(ctx, query+strings.Join(onConflict, ""), args...); err != nil {
			return err
		}
	}
	return nil
}

// insertions is the statement that Queue puts together.
type insertions struct {
	parts []string
	args  []any
}

// Queue is an Insert that may wait for Flush, to share its round trip. They run in order, and no two may write one row.
func (tx *Tx) Queue(ctx context.Context, table string, columns []string, rows [][]any, onConflict ...string) error {
	if len(rows) == 0 {
		return nil
	}
	if !tx.db.source.isPostgres() || len(rows) > smallBatch {
		if err := tx.Flush(ctx); err != nil {
			return err
		}
		return tx.Insert(ctx, table, columns, rows, onConflict...)
	}
	query, args := tx.insertInto(table, columns, rows, tx.queued.args)
	part := fmt.Sprintf("part%d AS (%s%s)", len(tx.queued.parts), query, strings.Join(onConflict, ""))
	tx.queued = insertions{slices.Insert(tx.queued.parts, 0, part), args} // PostgreSQL runs the last one first
	return nil
}

// Flush runs what is queued. So does a commit.
func (tx *Tx) Flush(ctx context.Context) (err error) {
	if queued := tx.queued; queued.parts != nil {
		tx.queued = insertions{}
		_, err = tx.ExecContext(ctx, "WITH "+strings.Join(queued.parts, ", ")+" SELECT", queued.args...)
	}
	return err
}

// Overwrite is the conflict clause that replaces some columns of the row with the same key.
func Overwrite(key []string, columns ...string) string {
	return updateOnConflict(key, columns, `"%[1]s" = excluded."%[1]s"`)
}

// AddTo is the conflict clause that adds to some columns of a table's row with the same key.
func AddTo(table string, key []string, columns ...string) string {
	return updateOnConflict(key, columns, `"%[1]s" = `+table+`."%[1]s" + excluded."%[1]s"`)
}

func updateOnConflict(key, columns []string, assignment string) string {
	set := make([]string, len(columns))
	for i, column := range columns {
		set[i] = fmt.Sprintf(assignment, column)
	}
	return " ON CONFLICT " + columnList(key) + " DO UPDATE SET " + strings.Join(set, ", ")
}

// InsertForIDs is Insert that returns the rows' new ids.
func (tx *Tx) InsertForIDs(ctx context.Context, table string, columns []string, rows [][]any) ([]int, error) {
	run := tx.lastIDs
	if tx.db.source.isPostgres() {
		run = tx.returnedIDs
	}
	ids := make([]int, 0, len(rows))
	for batch := range Batches(rows) {
		query, args := tx.insertInto(table, columns, batch, nil)
		added, err := run(ctx, query, args, len(batch))
		if err != nil {
			return nil, err
		}
		ids = append(ids, added...)
	}
	return ids, nil
}

func (tx *Tx) returnedIDs(ctx context.Context, query string, args []any, count int) ([]int, error) {
	returned, err := tx.QueryContext(ctx, query+" RETURNING id", args...)
	if err != nil {
		return nil, err
	}
	defer returned.Close()
	ids := make([]int, 0, count)
	err = entsql.ScanSlice(returned, &ids)
	slices.Sort(ids) // they rise in the order of the rows, but may be returned in any
	return ids, cmp.Or(err, returned.Err())
}

// lastIDs counts back from the last id. SQLite's one writer leaves no gaps, and its RETURNING is slow.
func (tx *Tx) lastIDs(ctx context.Context, query string, args []any, count int) ([]int, error) {
	result, err := tx.ExecContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	last, err := result.LastInsertId()
	ids := make([]int, count)
	for i := range ids {
		ids[i] = int(last) - count + 1 + i
	}
	return ids, err
}

// insertInto writes a statement, and appends its values to args.
func (tx *Tx) insertInto(table string, columns []string, rows [][]any, args []any) (string, []any) {
	query := []byte(`INSERT INTO "` + table + `" ` + columnList(columns) + " VALUES ")
	for _, row := range rows {
		query = append(query, '(')
		for _, value := range row {
			args = append(args, value)
			if tx.db.source.isPostgres() {
				query = append(strconv.AppendInt(append(query, '$'), int64(len(args)), 10), ',')
			} else { // SQLite's driver would search for each number
				query = append(query, "?,"...)
			}
		}
		query = append(query[:len(query)-1], "),"...)
	}
	return string(query[:len(query)-1]), args
}

func columnList(columns []string) string { return `("` + strings.Join(columns, `", "`) + `")` }
