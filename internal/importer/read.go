package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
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
	totals  *totalsSurvey // nil until a row needs it
}

// read fills the spool, and returns the file's columns for later messages to name.
func read(ctx context.Context, file *io.SectionReader, options Options, now time.Time, spool *spool, report *Report) (*columns, error) {
	r := &reading{file: file, spool: spool, report: report}
	r.options, r.now, r.scores = options, now, cell.NewScores(options.Scale)
	r.dates = &dates{stated: options.DateOrder, survey: func() cell.DateOrder { return r.surveyDates(ctx) }}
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
	if !r.columns.has(costField) {
		report.CostColumn = r.columns.lookalike(costField)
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
	if r.options.Totals != KeepTotals && r.setAsideTotal(ctx, row) {
		return nil
	}
	result, problems := r.parse(row)
	if problems != nil {
		r.refusal.add(problems...)
		return nil
	}
	if result.droppedCost != nil {
		r.report.DroppedCosts.add(result.droppedCost)
	}
	public := !result.sandbox && result.organization.key == ""
	result.agent.public, result.challenge.public = public, public
	if none := [len(profileFields)]string{}; !public && result.agent.profile != none {
		result.agent.profile = none
		r.report.WithheldProfiles.add(row.Place)
	}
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
	r.refusal.add(r.columns.raisedBeside(r.options.Scale)...)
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
	if err := r.refusal.orNil(); err != nil {
		return err
	}
	return r.spool.eachRepeatWithOtherCost(ctx, func(c clash) {
		r.report.DroppedCosts.add(&table.Problem{Place: c.later, Column: r.columns.label(costField),
			Cause: fmt.Sprintf("this row repeats the result on %s, which is the row that counts", c.first)})
	})
}

// reread yields the file's rows afresh, to look ahead of the main pass.
// Whatever goes wrong here also stops that pass, which reports it.
func (r *reading) reread(ctx context.Context) iter.Seq2[*columns, table.Row] {
	return func(yield func(*columns, table.Row) bool) {
		columns, err := r.open()
		if err != nil {
			return
		}
		for row, err := range columns.table.Rows() {
			if columns.bind(); ctx.Err() != nil || err == nil && !yield(columns, row) {
				return
			}
		}
	}
}

// surveyDates looks for the first date that has only one reading.
func (r *reading) surveyDates(ctx context.Context) cell.DateOrder {
	for columns, row := range r.reread(ctx) {
		text, _ := columns.text(completedAtField, row)
		if order := cell.SettledOrder(text); order != cell.UnknownOrder {
			return order
		}
	}
	return cell.UnknownOrder
}
