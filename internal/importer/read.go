package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/importer/table"
)

// progressRows is how many rows are read between looks at the context and calls of Progress.
const progressRows = 1024

// reading is the first stage: it checks a file in itself, and spools its results.
type reading struct {
	rowParser
	file    *io.SectionReader
	spool   *spool
	report  *Report
	refusal Refusal
}

// read fills the spool, and returns the file's columns for later messages to name.
func read(ctx context.Context, file *io.SectionReader, options Options, now time.Time, spool *spool, report *Report) (*columns, error) {
	r := &reading{file: file, spool: spool, report: report}
	r.options, r.now, r.scores = options, now, cell.NewScores(options.Scale)
	r.dates = &dates{order: options.DateOrder, survey: func() cell.DateOrder { return r.surveyDates(ctx) }}
	var err error
	if r.columns, err = r.open(); err != nil {
		return nil, err
	}
	if err := r.readRows(ctx); err != nil {
		return nil, err
	}
	if err := r.checkWholeFile(ctx); err != nil {
		return nil, err
	}
	source := r.columns.table
	report.Encoding, report.TitleLines = source.Encoding, source.TitleLines
	report.IgnoredColumns = r.columns.names(r.columns.unread)
	if r.columns.sources[completedAtField].flag == "" {
		report.DateColumn = r.columns.lookalike(completedAtField)
	}
	return r.columns, nil
}

func (r *reading) open() (*columns, error) {
	sources, err := chooseSources(r.options)
	if err != nil {
		return nil, err
	}
	source, err := table.Open(r.file, table.Options{
		Encoding: r.options.Encoding,
		Rows:     r.options.Rows,
		Wanted:   wantedColumns(sources, r.options.Ignore),
	})
	if problem, ok := errors.AsType[*table.Problem](err); ok {
		return nil, &Refusal{Problems: []*table.Problem{problem}}
	}
	if err != nil {
		return nil, err
	}
	columns := newColumns(sources, r.options.Ignore, source)
	if len(source.Columns) > 0 && !columns.complete() { // a header shows at once what is absent
		return nil, &Refusal{Problems: columns.absent()}
	}
	return columns, nil
}

func (r *reading) readRows(ctx context.Context) error {
	var malformed Refusal
	for row, err := range r.columns.table.Rows() {
		if r.report.Rows++; r.report.Rows%progressRows == 0 {
			if err := ctx.Err(); err != nil {
				return err
			}
			r.options.Progress(Reading, r.columns.table.BytesRead(), r.file.Size())
		}
		r.columns.bind()
		problem, isProblem := errors.AsType[*table.Problem](err)
		switch {
		case isProblem:
			malformed.add(problem)
			r.refusal.add(problem)
		case err != nil:
			return err
		case !r.refusal.full():
			if err := r.readRow(ctx, row); err != nil {
				return err
			}
		}
		// A later JSON row may yet bring a column whose absence would explain the problems.
		if r.refusal.full() && r.columns.complete() {
			break
		}
	}
	switch {
	case r.report.Rows == 0:
		return &Refusal{Problems: []*table.Problem{fileProblem("the file has no rows of results")}}
	case r.columns.complete():
		return nil
	case malformed.Problems != nil:
		return &malformed
	default:
		return &Refusal{Problems: r.columns.absent()}
	}
}

func (r *reading) readRow(ctx context.Context, row table.Row) error {
	if column, found := r.columns.totalLabel(row); found && r.options.Totals != KeepTotals {
		if r.options.Totals == SkipTotals {
			r.report.SkippedTotals++
			return nil
		}
		r.refusal.add(&table.Problem{Place: row.Place, Column: r.columns.table.Columns[column], Cause: fmt.Sprintf(
			"%s looks like a row of totals; give --totals skip if it is, or --totals keep if it is a result", table.Quote(row.Cell(column).Text))})
		return nil
	}
	result, problems := r.parse(row)
	if problems != nil {
		r.refusal.add(problems...)
		return nil
	}
	result.agent.public = !result.sandbox && result.organization.key == ""
	for _, later := range []entity{result.agent, result.organization, result.challenge} {
		if later.key == "" {
			continue
		}
		problem, err := r.register(ctx, later)
		if err != nil {
			return err
		}
		if problem != nil {
			problems = append(problems, problem)
		}
	}
	r.refusal.add(problems...)
	return r.spool.add(ctx, result)
}

// register reconciles an entity with what earlier rows said of it.
func (r *reading) register(ctx context.Context, later entity) (problem *table.Problem, err error) {
	known, err := r.spool.entities.intern(ctx, later)
	if err != nil {
		return nil, err
	}
	merged, problem := known.merge(later, r.columns)
	if merged != known {
		err = r.spool.entities.update(ctx, merged)
	}
	return problem, err
}

func (r *reading) checkWholeFile(ctx context.Context) error {
	if r.refusal.full() {
		return &r.refusal
	}
	for _, name := range r.columns.table.Beside {
		if r.columns.suspect(name) {
			r.refusal.add(fileProblem("%s, beside the rows, may say that they are private or from a sandbox; "+
				"say so with --set environment=sandbox or --set organization=NAME, or pass over it with --ignore %[1]s", table.Quote(name)))
		}
	}
	if r.scores.ScaleInDoubt() {
		r.refusal.add(&table.Problem{Column: r.columns.label(scoreField),
			Cause: "every number lies within 0 to 1; give --scale 1 if 1 is a perfect score, or --scale 100 if 100 is"})
	}
	if err := r.spool.seal(ctx); err != nil {
		return err
	}
	clashes, err := r.spool.clashes(ctx, maxBadRows)
	if err != nil {
		return err
	}
	for _, clash := range clashes {
		problem := &table.Problem{Place: clash.later, Column: r.columns.label(keyField), Cause: fmt.Sprintf(
			"%s has the same agent, challenge and key, but another score or time; give each run its own key, or remove one", clash.first)}
		if clash.task != "" {
			problem.Column, problem.Cause = "", fmt.Sprintf("the task %s is also on %s; remove one", table.Quote(clash.task), clash.first)
		}
		r.refusal.add(problem)
	}
	return r.refusal.orNil()
}

// surveyDates reads the file afresh, as far as the first date that has only one reading.
// Whatever goes wrong here also stops the main pass, which reports it.
func (r *reading) surveyDates(ctx context.Context) cell.DateOrder {
	columns, err := r.open()
	if err != nil {
		return cell.UnknownOrder
	}
	for row, err := range columns.table.Rows() {
		columns.bind()
		text, _ := columns.text(completedAtField, row)
		if order := cell.SettledOrder(text); err == nil && order != cell.UnknownOrder || ctx.Err() != nil {
			return order
		}
	}
	return cell.UnknownOrder
}
