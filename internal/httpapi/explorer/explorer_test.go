package explorer_test

import (
	"io"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestOpeningQueryWorksOnAnEmptySiteAndAFullOne(t *testing.T) {
	query, err := os.ReadFile("opening.graphql")
	require.NoError(t, err)
	site := apitest.Start(t, databasetest.SQLite(t))
	assert.Empty(t, site.Anonymous.Must(string(query)).Get("leaderboard.edges").Array())
	require.NoError(t, demo.Fill(t.Context(), site.DB))
	assert.Len(t, site.Anonymous.Must(string(query)).Get("leaderboard.edges").Array(), 5)

	response, err := http.Get(site.URL)
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(page), "query TopAgents")
}
