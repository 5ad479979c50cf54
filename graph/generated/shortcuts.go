// Package generated is gqlgen's output, but for this file. After gqlgen has run, go generate points that
// output at the functions here (see graph/resolver.go), because gqlgen has no option for what they do.
package generated

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
)

// marshalSliceInOrder stands in for graphql.MarshalSliceConcurrently. List items here are in memory
// already, and starting a goroutine and growing its stack for each cost more than the item itself.
func marshalSliceInOrder(ctx context.Context, length int, _ int64, _ bool, item func(context.Context, int) graphql.Marshaler) graphql.Array {
	items := make(graphql.Array, length)
	for i := range items {
		items[i] = item(graphql.WithFieldContext(ctx, &graphql.FieldContext{Index: &i}), i)
	}
	return items
}

// nothingDeferred stands in for graphql.NewDeferredGroup, which builds every object's
// path in case a field is deferred. None can be: the schema has no @defer.
func nothingDeferred(context.Context) graphql.DeferredGroup { return graphql.DeferredGroup{} }
