package app

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
)

const (
	jobInterval = time.Second
	// pollTimeout keeps a poll from holding its connection for ever on a dead network.
	pollTimeout = 5 * time.Second
)

// job is background work whose state is in the database, so that any replica can carry it on.
type job struct {
	lease database.Lease
	due   func(context.Context, *database.DB) (bool, error)
	run   func(context.Context, *database.DB) error
}

var jobs = []job{
	{database.Lease{Name: "forfeits"}, arena.ForfeitsPending, arena.ForfeitOverdue},
	{publish.JobLease, publish.JobsPending, publish.DoJobs},
	{publish.FitLease, publish.FitDue, publish.Fit},
}

var demoJudge = job{database.Lease{Name: "demo judge"}, demo.SubmissionsWaiting, demo.Judge}

// RunJobs does the background work as it comes due, until the context ends.
func RunJobs(ctx context.Context, db *database.DB, logger *slog.Logger) {
	ctx = database.WithPriority(ctx)
	var running sync.WaitGroup
	for _, j := range jobs {
		running.Go(func() { j.repeat(ctx, db, logger) })
	}
	running.Wait()
}

// repeat outlasts a database outage, which it logs once.
func (j job) repeat(ctx context.Context, db *database.DB, logger *slog.Logger) {
	logger = logger.With("job", j.lease.Name)
	for failing := false; ctx.Err() == nil; {
		err := j.runIfDue(ctx, db, logger)
		if errors.Is(err, database.ErrLeased) {
			err = nil
		}
		if err != nil && !failing && ctx.Err() == nil {
			logger.WarnContext(ctx, "job failed, and will be tried again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(jobInterval):
		}
	}
}

func (j job) isDue(ctx context.Context, db *database.DB) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return j.due(ctx, db)
}

func (j job) runIfDue(ctx context.Context, db *database.DB, logger *slog.Logger) error {
	if due, err := j.isDue(ctx, db); !due {
		return err
	}
	return db.TryLease(ctx, j.lease, func(ctx context.Context) error {
		// Another replica may have done it since.
		if due, err := j.isDue(ctx, db); !due {
			return err
		}
		began := time.Now()
		if err := j.run(ctx, db); err != nil {
			return err
		}
		logger.InfoContext(ctx, "job done", "seconds", time.Since(began).Seconds())
		return nil
	})
}
