package live

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publicid"
)

// Attempts polls the attempts that a process's subscribers watch. Each update is then read as its subscriber, and never shared.
type Attempts struct {
	arena    *arena.Service
	watchers watchers[attemptWatcher]
}

type attemptWatcher struct {
	feed   *Feed
	seen   *string
	barred atomic.Bool // from seeing the attempt, and so from learning when it changes
}

// NewAttempts returns Attempts, which sends changes once it Runs.
func NewAttempts(arena *arena.Service) *Attempts { return &Attempts{arena: arena} }

// Watch sends an attempt now and after each change, until the context ends. During an outage the first state comes late, from a poll.
func (a *Attempts) Watch(ctx context.Context, feed *Feed, id string) error {
	if _, err := auth.Require(ctx, auth.Participants); err != nil {
		return err
	}
	id, w := publicid.Attempt.Lookup(id), &attemptWatcher{feed: feed}
	err := bounded(func(ctx context.Context) error {
		return a.catchUp(ctx, []string{id}, map[string][]*attemptWatcher{id: {w}})
	})(ctx)
	if err != nil && !database.IsOutage(err) {
		return err
	}
	a.watchers.add(ctx, id, w)
	return nil
}

// Run polls until the context ends.
func (a *Attempts) Run(ctx context.Context, logger *slog.Logger) {
	database.Poll(ctx, logger, "live attempts are paused", pollInterval, a.watchers.inPages(a.catchUp))
}

func (a *Attempts) catchUp(ctx context.Context, ids []string, byID map[string][]*attemptWatcher) error {
	states, err := a.arena.AttemptStates(ctx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		for _, w := range byID[id] {
			if w.barred.Load() || w.seen != nil && *w.seen == states[id] {
				continue
			}
			w.seen = new(states[id])
			w.feed.send(&Update{Value: func(ctx context.Context) (any, error) {
				view, err := a.arena.Attempt(ctx, id)
				w.barred.Store(view == nil && err == nil)
				return view, err
			}})
		}
	}
	return nil
}
