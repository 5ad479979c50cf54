// Package live tells subscribers when an agent's public profile changes.
//
// It polls snapshot revisions. That sees only what is committed, and works the same on
// SQLite, across replicas, for writes by other processes, and after a lost connection.
package live

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

// Hub polls on behalf of all of a process's subscribers.
type Hub struct {
	directory *profile.Directory
	mutex     sync.Mutex
	watchers  map[*watcher]bool
}

type watcher struct {
	key     string
	seen    *profile.Revision // nil until the first state is sent
	updates chan *profile.Agent
}

// NewHub returns a Hub, which sends changes once it Runs.
func NewHub(directory *profile.Directory) *Hub {
	return &Hub{directory: directory, watchers: map[*watcher]bool{}}
}

// Watch sends an agent's profile now and after each change, until the context ends. It sends nil for no agent.
// During an outage the first state comes late, from a poll.
func (h *Hub) Watch(ctx context.Context, handle string) (<-chan *profile.Agent, error) {
	w := &watcher{key: input.Key(handle), updates: make(chan *profile.Agent, 1)}
	read, cancel := context.WithTimeout(auth.With(ctx, auth.Caller{}), pollTimeout) // as every later update is read
	defer cancel()
	current, err := h.directory.Agent(read, handle)
	if err == nil {
		w.send(current)
	} else if read.Err() == nil && !database.IsOutage(err) {
		return nil, err
	}

	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.watchers[w] = true
	context.AfterFunc(ctx, func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(h.watchers, w)
	})
	return w.updates, nil
}

func (w *watcher) lacks(revision profile.Revision) bool { return w.seen == nil || *w.seen != revision }

// send replaces an update that has not been taken, so a slow subscriber blocks nobody.
func (w *watcher) send(agent *profile.Agent) {
	select {
	case <-w.updates:
	default:
	}
	w.seen = new(agent.Revision())
	w.updates <- agent
}

// Run polls until the context ends.
func (h *Hub) Run(ctx context.Context, logger *slog.Logger) {
	repeat(ctx, logger, "live updates are paused", h.poll)
}

func (h *Hub) poll(ctx context.Context) error {
	// Taken before reading, so that nobody is sent a state older than its first.
	byKey := map[string][]*watcher{}
	h.mutex.Lock()
	for w := range h.watchers {
		byKey[w.key] = append(byKey[w.key], w)
	}
	h.mutex.Unlock()

	for keys := range slices.Chunk(slices.Collect(maps.Keys(byKey)), page.MaxSize) {
		if err := h.catchUp(ctx, keys, byKey); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hub) catchUp(ctx context.Context, keys []string, byKey map[string][]*watcher) error {
	revisions, err := h.directory.Revisions(ctx, keys)
	if err != nil {
		return err
	}
	changed := slices.DeleteFunc(keys, func(key string) bool {
		return !slices.ContainsFunc(byKey[key], func(w *watcher) bool { return w.lacks(revisions[key]) })
	})
	if len(changed) == 0 {
		return nil
	}
	agents, err := h.directory.Agents(ctx, changed)
	for i, agent := range agents {
		for _, w := range byKey[changed[i]] {
			if w.lacks(agent.Revision()) {
				w.send(agent)
			}
		}
	}
	return err
}
