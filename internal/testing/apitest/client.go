package apitest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Vars is a request's variables, or an input object among them.
type Vars = map[string]any

// extended adds more variables to the first. Of two with one name, the later holds.
func extended(first Vars, more []Vars) Vars {
	for _, next := range more {
		maps.Copy(first, next)
	}
	return first
}

// Client is one caller of a server.
type Client struct {
	Token string
	url   string // with no path
	t     testing.TB
}

// NewClient returns a caller of the server at url, which has no path.
func NewClient(t testing.TB, url, token string) *Client {
	return &Client{Token: token, url: url, t: t}
}

// Reply is a whole GraphQL response.
type Reply struct {
	gjson.Result
	Status int
	Header http.Header
}

// Code is the first top-level error's code, or else the first user error's, or empty.
func (r Reply) Code() string {
	if r.Get("errors").Exists() {
		return r.Get("errors.0.extensions.code").String()
	}
	return r.Get("data.*.userErrors.0.code").String()
}

// Try posts a request. It does not fail the test, so any goroutine may call it.
func (c *Client) Try(query string, vars ...Vars) (Reply, error) {
	return c.post("/graphql", "*/*", Vars{"query": query, "variables": extended(Vars{}, vars)})
}

// CallTool calls an MCP tool, and returns the whole JSON-RPC response.
func (c *Client) CallTool(name string, arguments any) Reply {
	c.t.Helper()
	reply, err := c.post("/mcp", "application/json, text/event-stream",
		Vars{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": Vars{"name": name, "arguments": arguments}})
	require.NoError(c.t, err)
	return reply
}

// AsGraphQL is the GraphQL response that a tool's result stands for.
func (r Reply) AsGraphQL() Reply {
	if text := gjson.Parse(r.Get("result.content.0.text").Str); text.Get("errors").Exists() {
		r.Result = text
	} else if text.Exists() {
		r.Result = gjson.Parse(`{"data":` + text.Raw + `}`)
	} else { // refused before it reached a tool
		r.Result = gjson.Parse(`{"errors":[{"extensions":` + r.Get("error.data").Raw + `}]}`)
	}
	return r
}

func (c *Client) post(path, accept string, message Vars) (Reply, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.url+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return Reply{gjson.ParseBytes(body), response.StatusCode, response.Header}, err
}

// Do posts a request and returns the reply, with or without errors.
func (c *Client) Do(query string, vars ...Vars) Reply {
	c.t.Helper()
	reply, err := c.Try(query, vars...)
	require.NoError(c.t, err)
	return reply
}

// Must returns the data of a request that has to succeed: no errors, and no userErrors if it selects them.
func (c *Client) Must(query string, vars ...Vars) gjson.Result {
	c.t.Helper()
	reply := c.Do(query, vars...)
	require.False(c.t, reply.Get("errors").Exists(), reply.Raw)
	require.True(c.t, reply.Get("data").IsObject(), reply.Raw)
	for _, payload := range reply.Get("data").Map() {
		require.Empty(c.t, payload.Get("userErrors").Array(), reply.Raw)
	}
	return reply.Get("data")
}

// Revealed is the terms of a challenge whose every score moves the figures at once.
var Revealed = Vars{"secret": false}

const challengesMutation = `mutation($inputs: [ChallengeInput!]!) {
	createChallenges(inputs: $inputs) {` + userErrors + `} }`

// CreateChallenge makes a challenge, as a judge.
func (c *Client) CreateChallenge(slug, category string, terms ...Vars) {
	c.t.Helper()
	c.Must(challengesMutation, Vars{"inputs": []Vars{extended(Vars{"slug": slug, "category": category}, terms)}})
}

// RecordMutation takes the variable $inputs.
const RecordMutation = `mutation($inputs: [MatchResultInput!]!) {
	recordMatchResults(inputs: $inputs) {
		results { id score errored voided completedAt } userErrors { code field message } }
}`

// Record stores one match per score under fresh keys, as a judge, and returns the results' ids.
func (c *Client) Record(agent, challenge string, scores ...float64) []string {
	c.t.Helper()
	inputs := make([]Vars, len(scores))
	for i, score := range scores {
		inputs[i] = Vars{"agent": agent, "challenge": challenge, "key": rand.Text(), "score": score}
	}
	return Strings(c.Must(RecordMutation, Vars{"inputs": inputs}).Get("recordMatchResults.results.#.id"))
}

// Void withdraws results, as a judge.
func (c *Client) Void(ids ...string) {
	c.t.Helper()
	c.Must(`mutation($ids: [ID!]!) { voidMatchResults(ids: $ids, reason: "a test") { userErrors { message } } }`,
		Vars{"ids": ids})
}

// SetHidden hides or restores an agent, as an admin.
func (c *Client) SetHidden(handle string, hidden bool) {
	c.t.Helper()
	c.Must(`mutation($handle: String!, $hidden: Boolean!) {
		setAgentHidden(handle: $handle, hidden: $hidden, reason: "a test") { userErrors { message } }
	}`, Vars{"handle": handle, "hidden": hidden})
}

// RenameMutation takes the variables $handle and $newHandle.
const RenameMutation = `mutation($handle: String!, $newHandle: String!, $reason: String! = "a test") {
	renameAgent(handle: $handle, newHandle: $newHandle, reason: $reason) {
		agent { id handle } userErrors { code field message } }
}`

// Rename gives an agent a new handle, as an admin.
func (c *Client) Rename(handle, newHandle string) {
	c.t.Helper()
	c.Must(RenameMutation, Vars{"handle": handle, "newHandle": newHandle})
}

// Strings returns the items of a JSON array as text.
func Strings(list gjson.Result) []string {
	items := []string{}
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}
