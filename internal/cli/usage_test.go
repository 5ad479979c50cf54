package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/cli"
)

func TestUsageErrorsHidePasswords(t *testing.T) {
	for _, stray := range []string{"postgres://me:hunter2@db/repute", "postgres://db/repute?password=hunter2"} {
		var complaint strings.Builder
		assert.Equal(t, 2, cli.Run(t.Context(), []string{"schema", stray}, cli.Streams{Err: &complaint}, nil))
		assert.Contains(t, complaint.String(), "db/repute")
		assert.NotContains(t, complaint.String(), "hunter2")
	}
}

func TestSchemaCommandPrintsTheWholeSchema(t *testing.T) {
	var printed strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"schema"}, cli.Streams{Out: &printed}, nil))
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: printed.String()})
	require.NoError(t, err)
	assert.Contains(t, schema.Mutation.Fields.ForName("registerAgent").Description, "Bearer")
	assert.NotNil(t, schema.Subscription.Fields.ForName("agentUpdated"))
}
