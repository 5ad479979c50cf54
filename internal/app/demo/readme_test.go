package demo_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestReadmeQueryGetsItsReply(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	require.NoError(t, demo.Fill(t.Context(), site.DB))
	site.RunPage("../../../README.md")
}

func TestReadmeCurlCommandsRegisterAndReport(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	readme, err := os.ReadFile("../../../README.md")
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)```sh\n(TOKEN=.*?)```").FindSubmatch(readme)
	require.NotNil(t, script)

	site := apitest.Start(t, databasetest.SQLite(t))
	output, err := exec.Command("sh", "-ec", strings.ReplaceAll(string(script[1]), "http://127.0.0.1:8080", site.URL)).CombinedOutput()
	require.NoError(t, err, string(output))
	// 1248.5 at the baselines, plus 295.7 for the hours and 144 for the ratio.
	assert.JSONEq(t, `{"data":{"submitUsageReport":{"agent":{"usage":{"elo":{"value":1688}}},"userErrors":[]}}}`, string(output))
}
