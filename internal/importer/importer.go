// Package importer loads match results from the files that people and
// evaluation harnesses keep. It works in four stages, in flat memory:
//
//  1. It reads the file, checks it in itself, and spools its results to disk.
//  2. It checks the spool against the database.
//  3. It stores the spool in short transactions, each of which leaves every profile consistent.
//  4. It creates the suite, if asked, and does the work that a server would do in the background.
//
// Every result has a retry key, so a second run stores only what the first did not.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer/table"
	"github.com/agentrepute/repute/internal/publish"
)

// job is an import whose file has been spooled.
type job struct {
	db      *database.DB
	options Options
	spool   *spool
	columns *columns
}

// Import loads a file. If the file must be mended or explained, the error is a *Refusal.
// Creating a suite needs a manager in the context.
// With any error, the report's Changes are those that were committed before it.
func Import(ctx context.Context, db *database.DB, file *io.SectionReader, options Options) (report Report, err error) {
	if err := options.tidy(); err != nil {
		return report, err
	}
	j := &job{db: db, options: options}
	if j.spool, err = openSpool(ctx); err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, j.spool.close()) }()
	if j.columns, err = read(ctx, file, options, db.Now(), j.spool, &report); err != nil {
		return report, err
	}
	foreseen, err := j.check(ctx)
	if err != nil {
		return report, err
	}
	var suite *suiteJob
	if options.Suite != nil {
		if suite, err = j.planSuite(ctx, *options.Suite); err != nil {
			return report, err
		}
	}
	if !options.DryRun {
		if report.Changes, err = j.write(ctx, foreseen, suite); err != nil {
			return report, err
		}
	}
	if suite != nil {
		if report.Suite, err = suite.coverage(ctx); err != nil {
			return report, err
		}
	}
	if options.DryRun {
		report.Changes, report.NewSuite = foreseen, suite.isNew()
	}
	return report, nil
}

// write skips the steps that an interrupted run has done, and returns what it committed.
func (j *job) write(ctx context.Context, foreseen Changes, suite *suiteJob) (changes Changes, err error) {
	if foreseen.New+foreseen.CostsAdded == 0 {
		changes = foreseen
	} else if err := j.store(ctx, &changes); err != nil {
		return changes, err
	}
	if suite.isNew() {
		if err := suite.create(ctx); err != nil {
			return changes, err
		}
		changes.NewSuite = true
	}
	if err := publish.CatchUp(ctx, j.db); err != nil {
		return changes, fmt.Errorf("update the suites and adjusted scores: %w", err)
	}
	return changes, nil
}

// check sets every result against the database, and writes nothing there.
func (j *job) check(ctx context.Context) (changes Changes, err error) {
	var refusal Refusal
	for done := 0; done < j.spool.length && !refusal.full(); {
		j.options.Progress(Checking, int64(done), int64(j.spool.length))
		c, err := j.load(ctx, done, maxChunk)
		if err != nil {
			return changes, err
		}
		done += len(c.results)
		if err := c.check(ctx, j.db, &refusal); err != nil {
			return changes, err
		}
		if err := c.noteDeleted(ctx); err != nil {
			return changes, err
		}
		c.count(&changes)
		if j.options.DryRun {
			if err := j.countOnce(ctx, c.missing, &changes); err != nil {
				return changes, err
			}
		}
	}
	slices.SortStableFunc(refusal.Problems, func(a, b *table.Problem) int {
		return cmp.Or(a.Place.Line-b.Place.Line, a.Place.Row-b.Place.Row)
	})
	return changes, refusal.orNil()
}

// countOnce counts what a dry run would create, which stays missing for every later chunk too.
func (j *job) countOnce(ctx context.Context, missing []entity, changes *Changes) error {
	for _, e := range missing {
		if e.counted {
			continue
		}
		e.counted = true
		changes.created(e)
		if err := j.spool.entities.update(ctx, e); err != nil {
			return err
		}
	}
	return nil
}
