package apitest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/publish"
)

// The mutations of suites. Their variables are named as their arguments.
const (
	suiteFields         = ` { suite { id slug title challengeCount trials minCoverage published }` + userErrors + `} }`
	CreateSuiteMutation = `mutation($input: SuiteInput!) { createSuite(input: $input)` + suiteFields
	UpdateSuiteMutation = `mutation($input: UpdateSuiteInput!) { updateSuite(input: $input)` + suiteFields
	DeleteSuiteMutation = `mutation($slug: String!) { deleteSuite(slug: $slug, reason: "a test") {` + userErrors + `} }`
)

// CreateChallenges makes up to 1,000 challenges named CATEGORY/0 and so on, as a judge, and returns their slugs.
func (c *Client) CreateChallenges(category string, count int, terms ...Vars) []string {
	c.t.Helper()
	slugs, inputs := make([]string, count), make([]Vars, count)
	for i := range inputs {
		slugs[i] = fmt.Sprintf("%s/%d", category, i)
		inputs[i] = extended(Vars{"slug": slugs[i], "category": category}, terms)
	}
	c.Must(challengesMutation, Vars{"inputs": inputs})
	return slugs
}

// CreateSuite makes a suite, and counts its results.
func (s *Site) CreateSuite(input Vars) {
	s.t.Helper()
	s.Judge.Must(CreateSuiteMutation, Vars{"input": input})
	s.RunJobs()
}

// RunJobs does at once what a server does in the background. A Site does none of it by itself.
func (s *Site) RunJobs() {
	s.t.Helper()
	require.NoError(s.t, arena.ForfeitOverdue(s.t.Context(), s.DB))
	require.NoError(s.t, arena.CatchUp(s.t.Context(), s.DB))
}

// FitPending reports whether a server would refit the adjusted scores.
func (s *Site) FitPending() bool {
	s.t.Helper()
	pending, err := publish.FitPending(s.t.Context(), s.DB)
	require.NoError(s.t, err)
	return pending
}
