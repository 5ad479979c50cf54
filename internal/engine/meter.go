package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/profile"
)

// meter holds one execution to the limits where its lists or texts turn out longer than the estimate took them to be.
type meter struct {
	op         *Operation
	schema     writer.Schema
	gate       limits.Entrance
	hold       limits.Hold
	stopped    atomic.Pointer[error] // why the reply is given up
	replyBytes atomic.Int64

	mutex   sync.Mutex
	items   map[string]limits.Estimate // by alias
	surplus limits.Estimate
}

func (m *meter) stop(reason error) { m.stopped.CompareAndSwap(nil, &reason) }

// resolveField passes each root field to the writers. Below one that they gave up on, it counts a long list before its items
// are resolved. Once stopped, it leaves such lists empty: an error for each would cost more than the rest of the operation.
func (m *meter) resolveField(ctx context.Context, next graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx)
	switch {
	case field.Parent.Parent == nil:
		if m.op.rootValue != nil {
			next = m.op.rootValue
		}
		value, err := next(ctx)
		if err != nil {
			return nil, err
		}
		return m.write(ctx, value), nil
	case !graph.Applies(field):
		return nil, nil
	case m.stopped.Load() != nil && field.Field.Name == limits.GrowingList:
		return []*profile.Cell{}, nil
	}
	result, err := next(ctx)
	if cells, ok := result.([]*profile.Cell); ok && len(cells) > limits.AssumedLength {
		if m.grow(ctx, field.Field.Alias, len(cells)-limits.AssumedLength); m.stopped.Load() != nil {
			return cells[:0], err
		}
	}
	return result, err
}

func (m *meter) grow(ctx context.Context, alias string, count int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.stopped.Load() != nil {
		return
	}
	item, known := m.items[alias]
	if !known {
		if m.items == nil {
			m.items = map[string]limits.Estimate{}
		}
		item = m.op.document.Item(m.op.definition, alias)
		m.items[alias] = item
	}
	cost := m.surplus.Cost + count*item.Cost
	if m.op.estimate.Cost+cost > m.op.maxCost {
		m.stop(limits.Exceeded("with all of its categories, the reply", m.op.maxCost, "in cost; ask for fewer agents or fields"))
		return
	}
	m.surplus = limits.Estimate{Cost: cost, Bytes: m.surplus.Bytes + count*item.Bytes}
	if err := m.gate.Grow(ctx, &m.hold, m.surplus); err != nil {
		m.stop(err)
	}
}
