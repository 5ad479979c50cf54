package database

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/lib/pq"
)

// rowsPerInsert keeps within SQLite's 32,766 parameters. On PostgreSQL, far more would slow other writers.
const rowsPerInsert = 512

// Insert adds rows of column values, in order. It is several times as fast as ent's CreateBulk, and has no limit.
func (tx *Tx) Insert(ctx context.Context, table string, columns []string, rows [][]any, onConflict ...string) error {
	for batch := range tx.statements(rows) {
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
	n := len(tx.queued.parts)
	if n > 0 { // PostgreSQL promises no order, unless each part needs all that the one before returns
		query += fmt.Sprintf(" AND (SELECT count(*) FROM part%d) >= 0", n-1)
	}
	part := fmt.Sprintf("part%d AS (%s%s RETURNING 1)", n, query, strings.Join(onConflict, ""))
	tx.queued = insertions{append(tx.queued.parts, part), args}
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
	for batch := range tx.statements(rows) {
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

// statements splits rows into those of each INSERT.
func (tx *Tx) statements(rows [][]any) iter.Seq[[][]any] {
	if tx.db.source.isPostgres() {
		return slices.Chunk(rows, rowsPerInsert)
	}
	return batchesUpTo(rowsPerInsert, rows)
}

// insertInto writes a statement that ends in a condition, and appends its values to args.
// Most of an insert's cost is per parameter, so a value that all rows share is sent once.
func (tx *Tx) insertInto(table string, columns []string, rows [][]any, args []any) (string, []any) {
	selectRows := selectValues
	if tx.db.source.isPostgres() {
		selectRows = selectArrays
	}
	selected, args := selectRows(table, columns, rows, args)
	return `INSERT INTO "` + table + `" ` + columnList(columns) + " SELECT " + selected + " WHERE true", args
}

// selectArrays gives PostgreSQL one parameter for each column.
func selectArrays(table string, columns []string, rows [][]any, args []any) (string, []any) {
	selected := make([]string, len(columns))
	for i, column := range columns {
		if isShared(rows, i) {
			args = append(args, rows[0][i])
			selected[i] = "$" + strconv.Itoa(len(args))
			continue
		}
		values := make([]any, len(rows))
		for n, row := range rows {
			values[n] = row[i]
		}
		args = append(args, pq.Array(values))
		// The second array only gives the first its type.
		selected[i] = fmt.Sprintf(`unnest(coalesce($%d, ARRAY[(NULL::"%s")."%s"]))`, len(args), table, column)
	}
	return strings.Join(selected, ", "), args
}

// selectValues gives SQLite a list of rows. It numbers no parameter, as the driver would search for each number.
func selectValues(_ string, columns []string, rows [][]any, args []any) (string, []any) {
	selected := make([]string, len(columns))
	var listed []int
	for i := range columns {
		if isShared(rows, i) {
			args, selected[i] = append(args, rows[0][i]), "?"
		} else {
			listed = append(listed, i)
			selected[i] = "column" + strconv.Itoa(len(listed))
		}
	}
	if listed == nil {
		return strings.Join(selected, ", "), args
	}
	args = slices.Grow(args, len(rows)*len(listed))
	for _, row := range rows {
		for _, i := range listed {
			args = append(args, row[i])
		}
	}
	values := strings.Repeat(",(?"+strings.Repeat(",?", len(listed)-1)+")", len(rows))[1:]
	return strings.Join(selected, ", ") + " FROM (VALUES" + values + ")", args
}

// isShared reports whether to send a column's value once. The first column has to give the number of rows.
// A few rows can agree by chance, which would make too many statements to keep prepared.
func isShared(rows [][]any, column int) bool {
	if column == 0 || len(rows) <= smallBatch {
		return len(rows) == 1
	}
	first := reflect.Indirect(reflect.ValueOf(rows[0][column]))
	return first.Comparable() && !slices.ContainsFunc(rows, func(row []any) bool {
		return row[column] != rows[0][column] && !first.Equal(reflect.Indirect(reflect.ValueOf(row[column])))
	})
}

func columnList(columns []string) string { return `("` + strings.Join(columns, `", "`) + `")` }
