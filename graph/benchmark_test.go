package graph_test

import (
	"os"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// BenchmarkReads runs the queries of bench/run on the demo, without HTTP, for profiling.
func BenchmarkReads(b *testing.B) {
	for _, name := range []string{"profile", "board"} {
		b.Run(name, func(b *testing.B) {
			site := apitest.Start(b, databasetest.Postgres(b))
			require.NoError(b, demo.Fill(b.Context(), site.DB))
			query, err := os.ReadFile("../bench/queries/" + name + ".repute.graphql")
			require.NoError(b, err)
			exec := executor.New(graph.NewSchema(app.NewResolver(site.DB)))
			exec.SetQueryCache(lru.New[*ast.QueryDocument](1))
			exec.AroundFields(graph.MarshalClaims)

			b.ReportAllocs()
			for b.Loop() {
				ctx := graphql.StartOperationTrace(b.Context())
				operation, errs := exec.CreateOperationContext(ctx, &graphql.RawParams{Query: string(query), Variables: vars{"handle": "demo-heron"}})
				require.Empty(b, errs)
				respond, ctx := exec.DispatchOperation(ctx, operation)
				require.Empty(b, respond(ctx).Errors)
			}
		})
	}
}
