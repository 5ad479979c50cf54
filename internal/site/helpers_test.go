package site_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// each has rate limits on, as by default, since they bring each client's share of the queues.
func each(t *testing.T, test func(*testing.T, *apitest.Site), options ...apitest.Option) {
	t.Helper()
	apitest.Each(t, test, append(options, func(o *app.Options) { o.RateLimit = 100_000 })...)
}

// shown is a page as a visitor without a session gets it, after any redirects.
type shown struct {
	*goquery.Document
	status int
	header http.Header
}

func view(t *testing.T, site *apitest.Site, path string, header ...string) shown {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site.URL+path, nil)
	require.NoError(t, err)
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	document, err := goquery.NewDocumentFromReader(response.Body)
	require.NoError(t, err)
	return shown{document, response.StatusCode, response.Header}
}

// texts returns what each match reads as, without the labels of its claims.
func (s shown) texts(selector string) []string {
	return s.Find(selector).Map(func(_ int, match *goquery.Selection) string {
		plain := match.Clone()
		plain.Find(".claim > .label").Remove()
		return strings.Join(strings.Fields(plain.Text()), " ")
	})
}

func (s shown) text(selector string) string { return strings.Join(s.texts(selector), " ") }

// addSuite makes a suite of ten challenges, named as their category.
func addSuite(site *apitest.Site, slug string, open bool) {
	site.Judge.CreateChallenges(slug, 10)
	site.CreateSuite(apitest.Vars{"slug": slug, "category": slug, "showsResults": open})
}

// runSuite records an agent's run of a suite from addSuite, in which it passes the first challenges.
func runSuite(site *apitest.Site, agent, suite string, passes int, cost float64) {
	var inputs []apitest.Vars
	for i := range 10 {
		input := apitest.Vars{"agent": agent, "challenge": fmt.Sprintf("%s/%d", suite, i), "key": fmt.Sprint(agent, suite, i), "score": 0, "costUsd": cost}
		if i < passes {
			input["score"] = 100
		}
		inputs = append(inputs, input)
	}
	site.Judge.Must(`mutation($inputs: [MatchResultInput!]!) { recordMatchResults(inputs: $inputs) { userErrors { message } } }`, apitest.Vars{"inputs": inputs})
}

func describe(agent *apitest.Client, profile apitest.Vars) {
	agent.Must(`mutation($input: ProfileInput!) { updateProfile(input: $input) { userErrors { message } } }`, apitest.Vars{"input": profile})
}
