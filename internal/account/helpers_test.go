package account_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

type vars = apitest.Vars

const (
	userErrors = ` userErrors { code field message } `
	pageInfo   = ` pageInfo { hasNextPage hasPreviousPage endCursor } `
	tokenInfo  = ` tokenInfo { id role label agentHandle sandbox organization { slug } createdAt expiresAt revokedAt } `

	registerMutation = `mutation($handle: String!, $secret: String, $profile: ProfileInput) {
		registerAgent(input: {handle: $handle, recoverySecret: $secret, profile: $profile}) { token agent { id }` + userErrors + `} }`
	createMutation  = `mutation($input: CreateTokenInput!) { createToken(input: $input) { token` + tokenInfo + userErrors + `} }`
	expireMutation  = `mutation($id: ID!, $at: DateTime) { setTokenExpiry(id: $id, expiresAt: $at) {` + tokenInfo + userErrors + `} }`
	revokeMutation  = `mutation($id: ID!, $reason: String) { revokeToken(id: $id, reason: $reason) {` + tokenInfo + userErrors + `} }`
	deleteMutation  = `mutation($handle: String!, $reason: String! = "a test") { deleteAgent(handle: $handle, reason: $reason) {` + userErrors + `} }`
	releaseMutation = `mutation($handle: String!) { releaseHandle(handle: $handle, reason: "a test") {` + userErrors + `} }`

	recoverySecret = "twenty-four characters!!"
)

// register signs up, or recovers, without a token.
func register(site *apitest.Site, arguments vars) *apitest.Client {
	return site.As(site.Anonymous.Must(registerMutation, arguments).Get("registerAgent.token").String())
}

func works(caller *apitest.Client) bool {
	return caller.Do(`{ viewer { hidden } }`).Code() == ""
}

// column reads the first column of a query's rows as text, behind the API's back.
func column(t *testing.T, site *apitest.Site, query string) []string {
	t.Helper()
	rows, err := site.DB.Read.QueryContext(t.Context(), query)
	require.NoError(t, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}
