package live

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
)

// Agents polls the public profiles that a process's subscribers watch, a hundred to a statement.
type Agents struct {
	directory *profile.Directory
	watchers  watchers[agentWatcher]
}

type agentWatcher struct {
	feed *Feed
	seen *profile.Revision // nil until the first state is sent
}

// NewAgents returns Agents, which sends changes once it Runs.
func NewAgents(directory *profile.Directory) *Agents { return &Agents{directory: directory} }

// Watch sends an agent's profile now and after each change, until the context ends. It sends nil for no agent.
// During an outage the first state comes late, from a poll.
func (a *Agents) Watch(ctx context.Context, feed *Feed, handle string) error {
	w := &agentWatcher{feed: feed}
	err := bounded(func(ctx context.Context) error {
		current, err := a.directory.Agent(ctx, handle)
		if err == nil {
			w.send(current)
		}
		return err
	})(auth.With(ctx, auth.Caller{})) // as every later update is read
	if err != nil && !database.IsOutage(err) {
		return err
	}
	a.watchers.add(ctx, input.Key(handle), w)
	return nil
}

func (w *agentWatcher) lacks(revision profile.Revision) bool {
	return w.seen == nil || *w.seen != revision
}

func (w *agentWatcher) send(agent *profile.Agent) {
	w.seen = new(agent.Revision())
	w.feed.send(&Update{Key: fmt.Sprint(*w.seen), Value: func(context.Context) (any, error) { return agent, nil }})
}

// Run polls until the context ends.
func (a *Agents) Run(ctx context.Context, logger *slog.Logger) {
	database.Poll(ctx, logger, "live updates are paused", pollInterval, a.watchers.inPages(a.catchUp))
}

func (a *Agents) catchUp(ctx context.Context, keys []string, byKey map[string][]*agentWatcher) error {
	revisions, err := a.directory.Revisions(ctx, keys)
	if err != nil {
		return err
	}
	changed := slices.DeleteFunc(keys, func(key string) bool {
		return !slices.ContainsFunc(byKey[key], func(w *agentWatcher) bool { return w.lacks(revisions[key]) })
	})
	if len(changed) == 0 {
		return nil
	}
	agents, err := a.directory.Agents(ctx, changed)
	for i, agent := range agents {
		for _, w := range byKey[changed[i]] {
			if w.lacks(agent.Revision()) {
				w.send(agent)
			}
		}
	}
	return err
}
