package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/cli"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
	"github.com/agentrepute/repute/scoring"
)

func operate(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	var output strings.Builder
	require.Equal(t, wantStatus, cli.Run(t.Context(), args, cli.Streams{Out: &output, Err: &output}, nil), &output)
	return output.String()
}

func TestDeploymentPageListsEveryServerFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/deployment.md")
	require.NoError(t, err)
	var documented, actual []string
	// A default in backticks is the flag's own. Others are described in words.
	for _, row := range regexp.MustCompile("(?m)^\\| `--(.+?)` \\| `(.+?)` \\| (?:`([^`]+)` \\|)?").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, strings.Join(row[1:], " "))
	}
	for _, flag := range kong.Must(&cli.Serve{}, kong.DefaultEnvars("REPUTE"), kong.NoDefaultHelp()).Model.Flags {
		actual = append(actual, strings.Join([]string{flag.Name, flag.Envs[0], flag.Default}, " "))
	}
	assert.ElementsMatch(t, actual, documented)
}

func TestVersionNamesSchemaAndModels(t *testing.T) {
	assert.Regexp(t, fmt.Sprintf(`^repute \S+ \(go.+\)\nDatabase schema: %d\nModels: Verified Reputation %d, AgentElo %d, AVI %d\nAdjusted score model: %d\n$`,
		database.SchemaVersion(), scoring.ReputationVersion, scoring.UsageVersion, scoring.AutonomyVersion, scoring.AdjustedVersion), operate(t, 0, "version"))
}

func TestBackupAndCopyCommands(t *testing.T) {
	site, file := apitest.Start(t, databasetest.SQLite(t)), databasetest.SQLite(t)
	agent := site.Register("ada")
	assert.Contains(t, operate(t, 0, "backup", "--database", site.Address, file), "Backed up")
	assert.Contains(t, operate(t, 1, "backup", "--database", site.Address, file), "overwrites nothing")

	target := databasetest.Postgres(t)
	assert.Contains(t, operate(t, 1, "copy", "--database", file+".typo", "--to", target), "check --database")
	assert.Contains(t, operate(t, 0, "copy", "--database", file, "--to", target), "Rows copied")
	assert.Equal(t, site.Anonymous.PublicView(), apitest.Start(t, target).As(agent.Token).PublicView())
}
