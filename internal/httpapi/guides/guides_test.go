package guides_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const publicURL = "https://repute.example/agents"

func withPublicURL(o *app.Options) { o.PublicURL = publicURL }

// fetch sends a Host header that no page may repeat.
func fetch(t *testing.T, address string) (text, mediaType string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Host = "forged.example"
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NotEqual(t, http.StatusNotFound, response.StatusCode, address)
	require.NotContains(t, string(body), request.Host)
	return string(body), response.Header.Get("Content-Type")
}

func TestOpeningQueryWorksOnAnEmptySiteAndAFullOne(t *testing.T) {
	query, err := os.ReadFile("opening.graphql")
	require.NoError(t, err)
	site := apitest.Start(t, databasetest.SQLite(t))
	assert.Empty(t, site.Anonymous.Must(string(query)).Get("leaderboard.edges").Array())
	require.NoError(t, demo.Fill(t.Context(), site.DB))
	assert.Len(t, site.Anonymous.Must(string(query)).Get("leaderboard.edges").Array(), 5)

	page, _ := fetch(t, site.URL+"/explorer")
	assert.Contains(t, page, "query TopAgents")
}

func TestLinksAreRelativeOrUnderThePublicURL(t *testing.T) {
	link := regexp.MustCompile(`(?:<a href="|\]\()([^")]+)`)
	for base, site := range map[string]*apitest.Site{
		".": apitest.Start(t, databasetest.SQLite(t)), publicURL: apitest.Start(t, databasetest.SQLite(t), withPublicURL),
	} {
		for path, want := range map[string]string{"/explorer": "text/html", "/llms.txt": "text/plain", "/skill.md": "text/markdown"} {
			text, mediaType := fetch(t, site.URL+path)
			assert.Equal(t, want+"; charset=utf-8", mediaType)
			links := link.FindAllStringSubmatch(text, -1)
			require.NotEmpty(t, links, path)
			for _, found := range links {
				require.Regexp(t, "^"+regexp.QuoteMeta(base)+"/", found[1])
				fetch(t, site.URL+found[1][len(base):])
			}
		}
	}
}

func TestTheSkillIsShortAndDefinesAllThatAReportTakes(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t), withPublicURL)
	skill, _ := fetch(t, site.URL+"/skill.md")
	assert.Less(t, len(skill), 8000)
	assert.Regexp(t, `^---\nname: repute\ndescription: [^\n:]{1,1000}\n(\w+: [^\n:]+\n)*---\n`, skill)
	assert.Contains(t, skill, "\nREPUTE="+publicURL+"\n")

	source, _ := fetch(t, site.URL+"/schema.graphql")
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: source})
	fields := schema.Types["UsageReportInput"].Fields
	for _, dimension := range schema.Types["AutonomyReportInput"].Fields {
		fields = append(fields, schema.Types[dimension.Type.Name()].Fields...)
	}
	require.Greater(t, len(fields), 30)
	for _, field := range fields {
		assert.Regexp(t, "[`\"]"+field.Name+"[`\"]", skill)
	}
}
