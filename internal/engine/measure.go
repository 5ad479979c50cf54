package engine

import (
	"bytes"
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/agentrepute/repute/internal/engine/limits"
)

// resolveRootField starts no further query or mutation once the client has left or the time is up.
func (m *meter) resolveRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if err := ctx.Err(); err != nil {
		graphql.AddError(ctx, err)
		return graphql.Null
	}
	value := next(ctx)
	if value == graphql.Null || value == graphql.RequiredNull { // which gqlgen knows by identity
		return value
	}
	return graphql.WriterFunc(func(w io.Writer) { m.write(w, value) })
}

// write measures a field first if the reply could pass its limit, given that escaping can double a text.
// That also spares gqlgen's buffer its doubling, which at its peak takes up to three times the reply's size.
func (m *meter) write(w io.Writer, value graphql.Marshaler) {
	if m.stopped.Load() != nil {
		return
	}
	if buffer, ok := w.(*bytes.Buffer); ok && 2*(m.op.estimate.Bytes+m.surplus.Bytes) > m.op.maxBytes {
		size, fits := measure(value, m.op.maxBytes-buffer.Len())
		if !fits {
			m.stop(limits.Exceeded("the reply", m.op.maxBytes, "bytes; ask for smaller pages or fewer long texts"))
			return
		}
		buffer.Grow(size + bytes.MinRead) // with room for what wraps the data
	}
	value.MarshalGQL(w)
}

func measure(value graphql.Marshaler, most int) (size int, fits bool) {
	left := room(most)
	defer func() {
		if left < 0 {
			_ = recover()
		}
	}()
	value.MarshalGQL(&left)
	return most - int(left), true
}

// room counts bytes down. It panics when none are left, as a Marshaler ignores errors.
type room int

func (r *room) Write(part []byte) (int, error) { return r.take(len(part)), nil }

func (r *room) WriteString(part string) (int, error) { return r.take(len(part)), nil }

func (r *room) take(count int) int {
	if *r -= room(count); *r < 0 {
		panic("no room")
	}
	return count
}
