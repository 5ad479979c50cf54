package graph_test

import (
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/app"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// servePlainGqlgen serves a site's data with gqlgen's executor alone, and returns its URL.
func servePlainGqlgen(t *testing.T, site *apitest.Site) string {
	resolver := app.NewResolver(site.DB)
	plain := executor.New(graph.NewSchema(resolver))
	plain.SetRecoverFunc(engine.Recovered)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := resolver.Accounts.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		var request graphql.RawParams
		decoder, encoder := json.NewDecoder(r.Body), json.NewEncoder(w)
		decoder.UseNumber()
		encoder.SetEscapeHTML(false) // to keep the bytes as they are
		assert.NoError(t, decoder.Decode(&request))
		ctx := graphql.StartOperationTrace(auth.With(r.Context(), caller))
		if operation, errs := plain.CreateOperationContext(ctx, &request); assert.Empty(t, errs) {
			respond, ctx := plain.DispatchOperation(ctx, operation)
			assert.NoError(t, encoder.Encode(respond(ctx)))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// rootCalls find something in the demo, which generated arguments seldom do.
var rootCalls = []string{
	`agent(handle: "demo-heron")`, `agent(handle: "awkward")`, `agent(handle: "damaged")`, `agent(handle: "nobody")`,
	`agentsByHandle(handles: ["demo-heron", "nobody", "damaged", "awkward"])`, `agents(first: 8)`, `agentChanges(first: 3)`,
	`leaderboard(board: REPUTATION, first: 5)`, `leaderboard(board: USAGE, last: 3)`, `leaderboard(board: ADJUSTED, first: 3)`,
	`leaderboard(board: SUITE, suite: "demo", first: 3)`, `leaderboard(board: SUITE)`, `suite(slug: "demo")`, `nodes(ids: [IDS])`,
	`attempts(first: 3)`, `matchResults(first: 3)`, `challenges(first: 3)`, `categories(first: 2)`, `auditLog(first: 3)`, `tokens(first: 3)`,
	`_entities(representations: [{__typename: "Agent", handle: "nobody"}, {__typename: "Agent", handle: "demo-heron"}])`,
	`viewer`, `site`, `scoringModels`, `previewUsageScore(input: {reportedBy: "me"})`, `previewAutonomyScore(input: {})`,
}

func TestWritersGiveTheBytesOfPlainGqlgen(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		require.NoError(t, demo.Fill(t.Context(), site.DB))
		awkward := site.Register("awkward")
		awkward.Must(profileMutation, vars{"input": vars{"bio": "\"\\\n\t<é😀\u2028"}})
		site.Register("damaged").ReportBoth(1)
		site.Tamper(`UPDATE snapshots SET "usage" = '{"components": 1}', autonomy = '{"dimensions": 1}' WHERE handle = 'damaged'`)
		ids := site.Admin.Must(`{
			agents(first: 1) { nodes { id } } suites { nodes { id } } challenges(first: 1) { nodes { id } } matchResults(first: 1) { nodes { id } }
		}`).Get("@values.#.nodes.0.id")

		url := servePlainGqlgen(t, site)
		var clean, failed int
		for seed := range uint64(400) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 18)), ids: apitest.Strings(ids), variables: vars{}}
			fields := ""
			for _, alias := range []string{" one: ", " two: "} {
				call := strings.Replace(pick(g, rootCalls), "[IDS]", ids.Raw, 1)
				name, _, _ := strings.Cut(call, "(")
				fields += alias + call + g.selections(schema.Types[schema.Query.Fields.ForName(name).Type.Name()], -2)
			}
			query, caller := g.document(schema.Query, fields), pick(g, []*apitest.Client{site.Anonymous, awkward, site.Admin, site.Admin})
			got := caller.Do(query, g.variables)
			if !got.Get("data").Exists() {
				continue // refused, by a limit or for a null variable
			}
			want := apitest.NewClient(t, url, caller.Token).Do(query, g.variables)
			require.Equal(t, want.Get("data").Raw, got.Get("data").Raw, "%s\n%s", query, g.variables)

			paths := apitest.Strings(want.Get("errors.#.path"))
			if len(paths) <= limits.MaxErrors {
				const places = "errors.#.[path,locations]"
				assert.ElementsMatch(t, apitest.Strings(want.Get(places)), apitest.Strings(got.Get(places)), query)
			}
			isBelowRoot := func(path string) bool { return strings.Contains(path, ",") }
			if len(paths) == 0 {
				clean++
			} else if slices.ContainsFunc(paths, isBelowRoot) {
				failed++
			}
		}
		assert.Greater(t, clean, 100)
		assert.Greater(t, failed, 20, "errors below a root field")
	}, func(options *app.Options) { options.Logger = slog.New(slog.DiscardHandler) })
}

// Requests share a query's plan only where their variables cannot change it.
func TestOneQuerySelectsByEachRequestsVariables(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		for _, short := range []bool{true, false, true} {
			data := site.Anonymous.Must(`query($short: Boolean!) { agent(handle: "ada") { handle ...F } } fragment F on Agent { id @skip(if: $short) }`,
				vars{"short": short})
			assert.Equal(t, !short, data.Get("agent.id").Exists())
		}
	})
}
