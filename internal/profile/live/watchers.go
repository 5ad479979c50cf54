package live

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/agentrepute/repute/internal/page"
)

// watchers is a set of subscribers, each with the key of what it watches. Its zero value is empty.
type watchers[W any] struct {
	mutex sync.Mutex
	keys  map[*W]string
}

// add keeps a watcher until the context ends.
func (s *watchers[W]) add(ctx context.Context, key string, watcher *W) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.keys == nil {
		s.keys = map[*W]string{}
	}
	s.keys[watcher] = key
	context.AfterFunc(ctx, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.keys, watcher)
	})
}

// byKey groups the present watchers. A poll calls it before reading, so that nobody is sent a state older than its first.
func (s *watchers[W]) byKey() map[string][]*W {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	groups := map[string][]*W{}
	for watcher, key := range s.keys {
		groups[key] = append(groups[key], watcher)
	}
	return groups
}

// inPages returns a bounded poll that hands the keys to catchUp a page at a time.
func (s *watchers[W]) inPages(catchUp func(ctx context.Context, keys []string, byKey map[string][]*W) error) func(context.Context) error {
	return bounded(func(ctx context.Context) error {
		byKey := s.byKey()
		for keys := range slices.Chunk(slices.Collect(maps.Keys(byKey)), page.MaxSize) {
			if err := catchUp(ctx, keys, byKey); err != nil {
				return err
			}
		}
		return nil
	})
}
