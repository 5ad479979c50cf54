package graph_test

import (
	"fmt"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestMarshalClaimsWritesWhatGqlgenWould(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	require.NoError(t, demo.Fill(t.Context(), site.DB))
	site.Register("awkward").Must(profileMutation, vars{"input": vars{"bio": "\"\\\n\t<é😀\u2028"}})
	plain := executor.New(graph.NewSchema(app.NewResolver(site.DB)))

	// From the schema, so that a field added to a claim is compared too.
	every := "__typename"
	for _, name := range []string{"IntClaim", "FloatClaim", "StringClaim"} {
		for _, field := range schema.Types[name].Fields {
			every += fmt.Sprintf(" ... on %s { %s%s: %[3]s }", name, name, field.Name)
		}
	}
	for _, selection := range []string{
		every,
		`text ... on Claim { text provenance } ... on IntClaim { text provenance } a: text b: text`,
		`text @skip(if: true)`,
		`... @include(if: false) { text } ... on FloatClaim { asOf }`,
		`a: text b: text c: text d: text e: text f: text g: text h: text i: text j: text k: asOf`,
	} {
		query := `{ agents(first: 100) { nodes {
			bio { ...C } website { ...C }
			usage { elo { ...C } rank { ...C } components { amount { ...C } points { ...C } } }
			reputation { stats { categoryStrengths { count { ...C } averageScore { ...C } } } }
		} } } fragment C on Claim { ` + selection + ` }`
		ctx := graphql.StartOperationTrace(t.Context())
		operation, errs := plain.CreateOperationContext(ctx, &graphql.RawParams{Query: query})
		require.Empty(t, errs)
		respond, ctx := plain.DispatchOperation(ctx, operation)
		assert.Equal(t, string(respond(ctx).Data), site.Anonymous.Must(query).Raw, selection)
	}
}
