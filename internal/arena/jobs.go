package arena

import (
	"context"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/internal/arena/entries"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
)

// replaceJob stores a job. One of the same kind and subject starts over.
func replaceJob(ctx context.Context, tx *database.Tx, kind job.Kind, subjectID int) error {
	if _, err := tx.Job.Delete().Where(job.KindEQ(kind), job.SubjectID(subjectID)).Exec(ctx); err != nil {
		return err
	}
	return tx.Job.Create().SetKind(kind).SetSubjectID(subjectID).Exec(ctx)
}

// JobLease keeps a command and a server from working in turn, which on SQLite would leave none to other writers.
var JobLease = database.Lease{Name: "changes"}

// JobsPending reports whether DoJobs has anything to do.
func JobsPending(ctx context.Context, db *database.DB) (bool, error) {
	return db.Read.Job.Query().Exist(ctx)
}

// PendingJobCount is the number of changes that are still being carried out.
// Judges may read it, and an organization's only for its runs.
func (s *Service) PendingJobCount(ctx context.Context) (*int, error) {
	caller, err := auth.Require(ctx, auth.Judges)
	if err != nil {
		return nil, err
	}
	query := s.db.Read.Job.Query()
	if caller.OrganizationID != 0 {
		query.Where(job.KindEQ(job.KindEraseRun), database.RefersTo(job.FieldSubjectID, run.Table, visibleRuns(caller)))
	}
	count, err := query.Count(ctx)
	return &count, err
}

// FitDue reports whether a fit is pending and no job is.
// A job would outdate the fit at once, and the two together keep other writers waiting.
func FitDue(ctx context.Context, db *database.DB) (bool, error) {
	if busy, err := JobsPending(ctx, db); busy || err != nil {
		return false, err
	}
	return publish.FitPending(ctx, db)
}

// CatchUp finishes the pending jobs and any pending fit, as commands do last.
func CatchUp(ctx context.Context, db *database.DB) error {
	if err := FinishJobs(ctx, db); err != nil {
		return err
	}
	if pending, err := publish.FitPending(ctx, db); !pending {
		return err
	}
	return publish.AwaitFit(ctx, db)
}

// FinishJobs is for commands, which may have no server beside them. It counts what a migration or a dead import
// has left, does the pending jobs or waits for the process that is doing them, and brings the feed up to date.
func FinishJobs(ctx context.Context, db *database.DB) error {
	if err := publish.RebuildOutdated(ctx, db); err != nil {
		return err
	}
	if err := publish.EndExpiredHolds(ctx, db); err != nil {
		return err
	}
	pending, err := JobsPending(ctx, db)
	if pending {
		err = db.AwaitLease(ctx, JobLease, func(ctx context.Context) error { return DoJobs(ctx, db) })
	}
	if err != nil {
		return err
	}
	return publish.NumberChanges(ctx, db)
}

// workers do one chunk of a job, and delete the job with its last.
var workers = map[job.Kind]worker{
	job.KindRecountSuite:       recount,
	job.KindRecountChallenges:  recount,
	job.KindEraseRun:           erasing(eraseRun),
	job.KindEraseAgent:         erasing(entries.EraseMore),
	job.KindEraseAgentInPublic: erasing(entries.EraseMore),
}

type worker func(context.Context, *database.DB, *ent.Job) error

func erasing(chunk func(context.Context, *database.Tx, *ent.Job) error) worker {
	return func(ctx context.Context, db *database.DB, of *ent.Job) error {
		began := time.Now()
		err := db.Write(ctx, func(tx *database.Tx) error {
			if err := tx.PreferIndexes(ctx); err != nil {
				return err
			}
			return chunk(ctx, tx, of)
		})
		if err != nil {
			return err
		}
		return db.YieldRows(ctx, time.Since(began)) // the next chunk may lock the same agents
	}
}

// DoJobs works until no job is left. Each chunk commits with the job's progress,
// so a process may be killed, or go on for a while after losing JobLease.
func DoJobs(ctx context.Context, db *database.DB) error {
	// Erasing a run can take long, and takes far longer while a challenge is stale.
	runsLast := func(s *entsql.Selector) { s.OrderExpr(entsql.Raw("kind = 'erase_run'")) }
	for {
		next, err := db.Read.Job.Query().Order(runsLast, job.ByID()).First(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		if err := workers[next.Kind](ctx, db, next); err != nil {
			return err
		}
		if err := db.Yield(ctx); err != nil {
			return err
		}
	}
}
