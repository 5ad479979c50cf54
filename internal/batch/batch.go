// Package batch loads what the views of one page refer to: for all of them, when the first is asked.
// An edge that no query selects costs no statement.
package batch

import (
	"context"
	"slices"
	"sync"

	"github.com/agentrepute/repute/internal/page"
)

// Fetch returns what the context's caller may see of some ids, by id.
type Fetch[K comparable, V any] func(ctx context.Context, ids []K) (map[K]V, error)

// Loader collects the ids of one type while a use case builds its views. It serves one request.
type Loader[K comparable, V any] struct {
	fetch Fetch[K, V]
	last  *group[K, V]
}

// group is the ids of one fetch.
type group[K comparable, V any] struct {
	ids   []K
	once  sync.Once
	found map[K]V
	err   error
}

// New returns an empty Loader.
func New[K comparable, V any](fetch Fetch[K, V]) *Loader[K, V] { return &Loader[K, V]{fetch: fetch} }

// Edge gives what a view refers to, or the zero value if that is gone or not for the caller to see.
type Edge[V any] func(context.Context) (V, error)

// Add returns the edge to an id. Call no edge until all are added.
func (l *Loader[K, V]) Add(id K) Edge[V] {
	// A mutation can return ten pages' worth, and what is looked up for a page's agents is sized for one.
	if l.last == nil || len(l.last.ids) == page.MaxSize && !slices.Contains(l.last.ids, id) {
		l.last = &group[K, V]{}
	}
	g := l.last
	if !slices.Contains(g.ids, id) {
		g.ids = append(g.ids, id)
	}
	return func(ctx context.Context) (V, error) {
		g.once.Do(func() { g.found, g.err = l.fetch(ctx, g.ids) })
		return g.found[id], g.err
	}
}

// Known returns the edge to a value that needs no fetch.
func Known[V any](value V) Edge[V] {
	return func(context.Context) (V, error) { return value, nil }
}
