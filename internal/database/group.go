package database

import (
	"context"
	"database/sql"
	"runtime"
	"sync"
)

// GroupCommit lets the writes that wait for a connection share one transaction, if their keys are equal.
// None waits for others to come. The zero value is ready to use.
type GroupCommit[Key comparable, In, Out any] struct{ groups[Key, In, Out] }

// Write is Writing for work that gives one output for each input, and is the same for equal keys.
// If a shared transaction fails, each write runs alone and gets its own answer. So it must be safe to repeat.
func (c *GroupCommit[Key, In, Out]) Write(
	ctx context.Context, db *DB, key Key, input In, work func(*Tx, []In) ([]Out, error),
) (Out, error) {
	return c.run(ctx, key, input, func(inputs func() []In) ([]Out, error) {
		return Writing(ctx, db, func(tx *Tx) ([]Out, error) { return work(tx, inputs()) })
	})
}

// GroupRead lets the reads that wait for a processor share one statement, if their keys are equal. It starts only
// after the last of them has joined, so none sees older rows than it would alone. The zero value is ready to use.
type GroupRead[Key comparable, In, Out any] struct{ groups[inPool[Key], In, Out] }

// inPool keeps a judge's read from waiting behind public ones.
type inPool[Key comparable] struct {
	pool *sql.DB
	key  Key
}

// Read runs work that gives one output for each input, and is the same for equal keys.
// If a shared statement fails, each read runs alone.
func (r *GroupRead[Key, In, Out]) Read(
	ctx context.Context, db *DB, key Key, input In, work func(context.Context, []In) ([]Out, error),
) (Out, error) {
	return r.run(ctx, inPool[Key]{readRouter{db}.pool(ctx), key}, input, func(inputs func() []In) ([]Out, error) {
		runtime.Gosched() // for the requests that have arrived; an idle server goes on at once
		return work(ctx, inputs())
	})
}

// groups holds each key's open group.
type groups[Key comparable, In, Out any] struct {
	mutex sync.Mutex
	open  map[Key]*group[In, Out]
}

// group is calls that the first of them does the work for.
type group[In, Out any] struct {
	inputs  []In
	outputs []Out // nil unless the work has succeeded
	done    chan struct{}
}

// groupWork asks for its inputs as late as it can, as that closes the group.
type groupWork[In, Out any] func(inputs func() []In) ([]Out, error)

func (s *groups[Key, In, Out]) run(ctx context.Context, key Key, input In, work groupWork[In, Out]) (out Out, _ error) {
	g, place := s.join(key, input)
	if place == 0 {
		if err := s.lead(key, g, work); err != nil && len(g.inputs) == 1 {
			return out, err
		}
	} else {
		select {
		case <-g.done:
		case <-ctx.Done():
			return out, ctx.Err()
		}
	}
	if g.outputs != nil {
		return g.outputs[place], nil
	}
	alone, err := work(func() []In { return []In{input} })
	if err != nil {
		return out, err
	}
	return alone[0], nil
}

func (s *groups[Key, In, Out]) join(key Key, input In) (g *group[In, Out], place int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open == nil {
		s.open = map[Key]*group[In, Out]{}
	}
	if g = s.open[key]; g == nil || len(g.inputs) == smallBatch { // whose statements stay prepared
		g = &group[In, Out]{done: make(chan struct{})}
		s.open[key] = g
	}
	g.inputs = append(g.inputs, input)
	return g, len(g.inputs) - 1
}

func (s *groups[Key, In, Out]) lead(key Key, g *group[In, Out], work groupWork[In, Out]) error {
	inputs := func() []In {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.open[key] == g {
			delete(s.open, key)
		}
		return g.inputs
	}
	defer close(g.done)
	defer inputs() // in case the work fails before it asks
	outputs, err := work(inputs)
	if err == nil {
		g.outputs = outputs
	}
	return err
}
