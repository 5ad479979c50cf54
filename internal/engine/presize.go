package engine

import (
	"bytes"
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/agentrepute/repute/internal/engine/limits"
)

// presizeFrom is the estimate from which a reply is worth writing twice.
const presizeFrom = limits.MaxReplyBytes * 3 / 4

// resolveLargeRootField measures a field before it is written. gqlgen's buffer grows by
// doubling, which at its peak would take up to three times the reply's size.
func resolveLargeRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	value := resolveRootField(ctx, next)
	if value == graphql.Null || value == graphql.RequiredNull { // which gqlgen knows by identity
		return value
	}
	return graphql.WriterFunc(func(w io.Writer) {
		if buffer, ok := w.(*bytes.Buffer); ok {
			size := byteCount(bytes.MinRead) // with room for what wraps the data
			value.MarshalGQL(&size)
			buffer.Grow(int(size))
		}
		value.MarshalGQL(w)
	})
}

type byteCount int

func (c *byteCount) Write(part []byte) (int, error) {
	*c += byteCount(len(part))
	return len(part), nil
}

func (c *byteCount) WriteString(part string) (int, error) {
	*c += byteCount(len(part))
	return len(part), nil
}
