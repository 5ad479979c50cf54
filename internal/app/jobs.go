package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
)

// These keep a dead network from holding a connection for ever.
const (
	dueTimeout      = 5 * time.Second
	unleasedTimeout = time.Minute
)

// task is repeated work whose state is in the database, so that any replica can carry it on.
type task struct {
	lease database.Lease // none if all replicas may do it at once
	rest  time.Duration
	due   func(context.Context, *database.DB) (bool, error)
	run   func(context.Context, *database.DB) error
}

var tasks = []task{
	{database.Lease{Name: "forfeits"}, time.Second, arena.ForfeitsPending, arena.ForfeitOverdue},
	{database.Lease{Name: "holds"}, time.Second, publish.HoldsExpired, publish.EndExpiredHolds},
	{database.Lease{Name: "sessions"}, time.Minute, account.SessionsExpired, account.EndExpiredSessions},
	{arena.JobLease, time.Second, arena.JobsPending, arena.DoJobs},
	{publish.FitLease, time.Second, arena.FitDue, publish.Fit},
	// A change must show within a second, the reply cache's age included. A dead replica's lease would last longer.
	{database.Lease{}, 250 * time.Millisecond, publish.ChangesPending, publish.NumberChanges},
}

var demoJudge = task{database.Lease{Name: "demo judge"}, time.Second, demo.SubmissionsWaiting, demo.Judge}

// RunJobs does the background work as it comes due, until the context ends.
func RunJobs(ctx context.Context, db *database.DB, logger *slog.Logger) {
	var running sync.WaitGroup
	for _, t := range tasks {
		running.Go(func() { t.repeat(ctx, db, logger) })
	}
	running.Wait()
}

func (t task) repeat(ctx context.Context, db *database.DB, logger *slog.Logger) {
	logger = logger.With("job", cmp.Or(t.lease.Name, "feed"))
	once := func(ctx context.Context) error { return t.runIfDue(ctx, db, logger) }
	database.Poll(database.WithPriority(ctx), logger, "job failed, and will be tried again", t.rest, once)
}

func (t task) isDue(ctx context.Context, db *database.DB) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, dueTimeout)
	defer cancel()
	return t.due(ctx, db)
}

func (t task) runIfDue(ctx context.Context, db *database.DB, logger *slog.Logger) error {
	if due, err := t.isDue(ctx, db); !due {
		return err
	}
	if t.lease.Name == "" {
		ctx, cancel := context.WithTimeout(ctx, unleasedTimeout)
		defer cancel()
		return t.run(ctx, db)
	}
	err := db.TryLease(ctx, t.lease, func(ctx context.Context) error {
		// Another replica may have done it since.
		if due, err := t.isDue(ctx, db); !due {
			return err
		}
		began := time.Now()
		if err := t.run(ctx, db); err != nil {
			return err
		}
		logger.InfoContext(ctx, "job done", "seconds", time.Since(began).Seconds())
		return nil
	})
	if errors.Is(err, database.ErrLeased) {
		return nil
	}
	return err
}
