// Package lru is a cache that is bounded in bytes, for entries whose size a caller chooses.
package lru

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// overhead is roughly what the bookkeeping of one entry takes.
const overhead = 256

// Cache drops the least recently used entries to stay within its capacity. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mutex          sync.Mutex
	entries        *simplelru.LRU[K, entry[V]]
	used, capacity int
}

type entry[V any] struct {
	value V
	size  int
}

// New returns a Cache that holds up to capacity bytes.
func New[K comparable, V any](capacity int) *Cache[K, V] {
	c := &Cache[K, V]{capacity: capacity}
	// It fails only on a count below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, dropped entry[V]) { c.used -= dropped.size })
	return c
}

// Get returns a key's value.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found, ok := c.entries.Get(key)
	return found.value, ok
}

// Put replaces a key's value. It does not keep one so large that it would push out most others.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries.Remove(key)
	if size += overhead; size > c.capacity/4 {
		return
	}
	c.entries.Add(key, entry[V]{value, size})
	for c.used += size; c.used > c.capacity; {
		c.entries.RemoveOldest()
	}
}
