// Package importer loads match results from the files that people and evaluation harnesses keep:
//
//  1. Package reader gives typed rows, and the doubts that the files raise in themselves.
//  2. The check sets the rows against the database, and adds its doubts. It writes nothing.
//  3. The store creates the suites that are missing, and stores the rows in short transactions,
//     each of which leaves every profile consistent.
//  4. The import does the work that a server would do in the background.
//
// Every result has a retry key, so a second run stores only what the first did not.
package importer

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer/reader"
	"github.com/agentrepute/repute/internal/publish"
)

// Options are the flags of the same names, and may be left zero.
type Options struct {
	reader.Options
	Attach        bool
	Suite         *string
	DryRun        bool
	PublicResults bool

	// Progress, if set, is told often how much of the current stage is done.
	Progress func(stage Stage, done, total int64)
}

// Stage is a part of an import.
type Stage string

// The stages, in order. Nothing is written before the last.
const (
	Reading  Stage = "Reading"
	Checking Stage = "Checking"
	Storing  Stage = "Storing"
)

// job is one import.
type job struct {
	db      *database.DB
	options Options
	files   *reader.Results
	report  Report

	// What the check finds:
	allRows  []*row                 // each agent's lie together
	ids      map[*reader.Entity]int // of the agents and challenges that are stored
	overlap  overlap
	foreseen Changes
	suites   []*suiteJob
}

// Import loads the files and folders at some paths as one run. Creating a suite needs a manager in the context.
// If the files must be mended or explained, the error is a *problem.List.
// With any error, the report's Changes are those that were committed before it.
func Import(ctx context.Context, db *database.DB, paths []string, options Options) (Report, error) {
	if options.Progress == nil {
		options.Progress = func(Stage, int64, int64) {}
	}
	options.Now = db.Now()
	options.OnRead = func(done, total int64) { options.Progress(Reading, done, total) }
	j := &job{db: db, options: options, ids: map[*reader.Entity]int{}}
	j.overlap = overlap{files: map[*reader.File]bool{}, runs: map[int]int{}}
	err := j.run(ctx, paths)
	return j.report, err
}

func (j *job) run(ctx context.Context, paths []string) (err error) {
	if slug, ok := j.options.oneSuite(); ok {
		if err := explainSuite(slug, newSuiteInput(slug, []string{}, 1).Check()); err != nil {
			return err
		}
	}
	j.files, err = reader.Read(ctx, paths, j.options.Options)
	j.report.Notes = j.files.Notes
	if err != nil {
		return err
	}
	// A deleted run keeps its keys, and a deleted suite its name, until its job is done.
	if !j.options.DryRun {
		if err := arena.FinishJobs(ctx, j.db); err != nil {
			return fmt.Errorf("finish the pending jobs: %w", err)
		}
	}
	if err := j.check(ctx); err != nil {
		return j.refuse(ctx, err)
	}
	if j.options.DryRun {
		j.report.Changes, j.report.Scores = j.foreseen, j.scores()
	} else if err := j.write(ctx); err != nil {
		return err
	}
	for _, suite := range j.suites {
		if err := suite.reportCoverage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// write skips the steps that an interrupted import has done, and reports what it commits.
func (j *job) write(ctx context.Context) error {
	// Suites come first, since blocks are cut to fit them.
	for _, suite := range j.suites {
		if err := suite.create(ctx); err != nil {
			return err
		}
	}
	if !j.foreseen.addsResults() {
		// No row needs storing, so the check's counts stand, beside what the suites have created.
		j.foreseen.NewSuites, j.foreseen.Challenges = j.report.NewSuites, j.report.Challenges
		j.report.Changes = j.foreseen
	} else if err := j.store(ctx); err != nil {
		return err
	}
	run, err := arena.FindRun(ctx, j.db.Read, j.runKey())
	if run != nil {
		j.report.RunID = run.PublicID
		err = publish.EndImport(ctx, j.db, run.ID)
	}
	if err != nil {
		return err
	}
	var waits errgroup.Group
	if err = arena.FinishJobs(ctx, j.db); err == nil { // what waits depends on the jobs, but not on the fit
		waits.Go(func() error { return j.eachPage(ctx, j.files.Agents, j.reportWaits) })
		err = arena.CatchUp(ctx, j.db)
	}
	if err != nil {
		err = fmt.Errorf("update the suites and adjusted scores: %w", err)
	}
	return cmp.Or(err, waits.Wait())
}

func (j *job) runKey() arena.RunKey { return arena.RunKey{Name: j.files.Name, Digest: j.files.Digest} }
