package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestUsageErrorsHidePasswords(t *testing.T) {
	for _, stray := range []string{"postgres://me:hunter2@db/repute", "postgres://db/repute?password=hunter2"} {
		var complaint strings.Builder
		assert.Equal(t, 2, cli.Run(t.Context(), []string{"schema", stray}, cli.Streams{Err: &complaint}, nil))
		assert.Contains(t, complaint.String(), strings.Replace(stray, "hunter2", "xxxxx", 1))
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

func TestOneCommandsVariableLeavesOthersAlone(t *testing.T) {
	t.Setenv("REPUTE_DATABASE", databasetest.SQLite(t))
	t.Setenv("REPUTE_ROLE", "reader")
	t.Setenv("REPUTE_TOKEN_CREATE_EXPIRES_IN", "720h")
	run := func(args ...string) (string, string) {
		var out, notes strings.Builder
		require.Zero(t, cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: &notes}, nil), notes.String())
		return out.String(), notes.String()
	}
	_, notes := run("token", "create")
	assert.Contains(t, notes, "Created the database")
	list, _ := run("token", "list")
	assert.Contains(t, list, "valid until")
	state, _ := run("token", "expire", regexp.MustCompile(`token:\w+`).FindString(list))
	assert.Contains(t, state, "is expired")
}
