// Package replycache keeps replies that are the same for everyone, for a moment and until anything public changes.
//
// An entry is stamped when its fill starts, before the first read. So a write that races
// the fill outdates the entry, both for later requests and for those that would wait for it.
package replycache

import (
	"context"
	"sync"
	"time"

	"github.com/agentrepute/repute/internal/lru"
)

// MaxAge bounds how long a write by another process can go unseen.
const MaxAge = 500 * time.Millisecond

// maxWait bounds the wait for another's fill, which may itself be waiting for its own client's turn.
const maxWait = time.Second

const capacity = 8 << 20

// Cache holds replies by request.
type Cache[Reply any] struct {
	changes func() uint64
	mutex   sync.Mutex // makes finding no entry and starting its fill one step
	entries *lru.Cache[string, *entry[Reply]]
}

type entry[Reply any] struct {
	changes uint64
	started time.Time
	filled  chan struct{} // closed once the fields below are final
	reply   Reply
	kept    bool
}

// New returns a Cache. The count of changes must rise after a public write commits and before it is acknowledged.
func New[Reply any](changes func() uint64) *Cache[Reply] {
	return &Cache[Reply]{changes: changes, entries: lru.New[string, *entry[Reply]](capacity)}
}

// Get returns a current reply, waiting for it if its fill is under way.
func (c *Cache[Reply]) Get(ctx context.Context, key string) (Reply, bool) {
	return c.current(key).wait(ctx)
}

// Fill is Get, but on a miss it calls produce, which also returns the reply's size, or zero if it must not be shared.
func (c *Cache[Reply]) Fill(ctx context.Context, key string, produce func() (Reply, int)) Reply {
	c.mutex.Lock()
	if other := c.current(key); other != nil {
		c.mutex.Unlock()
		reply, ok := other.wait(ctx)
		if !ok {
			reply, _ = produce()
		}
		return reply
	}
	fill := &entry[Reply]{changes: c.changes(), started: time.Now(), filled: make(chan struct{})}
	c.entries.Put(key, fill, len(key))
	c.mutex.Unlock()

	defer close(fill.filled)
	reply, size := produce()
	if size > 0 {
		fill.reply, fill.kept = reply, true
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if latest, _ := c.entries.Get(key); latest == fill {
			c.entries.Put(key, fill, len(key)+size)
		}
	}
	return reply
}

func (c *Cache[Reply]) current(key string) *entry[Reply] {
	found, ok := c.entries.Get(key)
	if !ok || found.changes != c.changes() || time.Since(found.started) >= MaxAge {
		return nil
	}
	return found
}

func (e *entry[Reply]) wait(ctx context.Context) (none Reply, ok bool) {
	if e == nil {
		return none, false
	}
	select {
	case <-e.filled:
		return e.reply, e.kept
	default: // spares a hit the timer
	}
	select {
	case <-e.filled:
		return e.reply, e.kept
	case <-time.After(maxWait):
		return none, false
	case <-ctx.Done():
		return none, false
	}
}
