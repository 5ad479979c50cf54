package graph_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func entities(client *apitest.Client, fields string, keys ...any) apitest.Reply {
	query := `query($keys: [_Any!]!) { _entities(representations: $keys) { ... on Agent { ` + fields + ` } } }`
	return client.Do(query, vars{"keys": append([]any{}, keys...)})
}

func keyed(name string, value any) vars { return vars{"__typename": "Agent", name: value} }

func TestEntitiesComeInOrderByEitherKey(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ids := map[string]string{}
		for _, handle := range []string{"Ada", "bo", "shy"} {
			site.Register(handle)
			ids[handle] = profileOf(site, handle).Get("id").Str
		}
		site.Admin.Rename("bo", "bea")
		site.Admin.SetHidden("shy", true)
		for _, caller := range []*apitest.Client{site.Anonymous, site.Admin} {
			reply := entities(caller, "handle",
				keyed("handle", "BO"), keyed("id", ids["Ada"]), keyed("handle", "nobody"), keyed("id", ids["bo"]),
				keyed("handle", "ada"), keyed("id", ids["shy"]), keyed("handle", "shy"),
				keyed("id", "Ada"), keyed("handle", "a\x00b"), keyed("id", ""),
				merged(keyed("id", ids["Ada"]), vars{"handle": "bea", "more": 1}),
				merged(keyed("id", "gone"), vars{"handle": "bea"}),
				merged(keyed("id", nil), vars{"handle": "bea"}))
			const ada, bea = `{"handle":"Ada"}`, `{"handle":"bea"}`
			want := []string{bea, ada, "null", bea, ada, "null", "null", "null", "null", "null", ada, "null", bea}
			assert.JSONEq(t, `{"data":{"_entities":[`+strings.Join(want, ",")+`]}}`, reply.Raw)
		}
		assert.JSONEq(t, `{"data":{"_entities":[]}}`, entities(site.Anonymous, "id").Raw)
		assert.Equal(t, `{"_entities":[{"__typename":"Agent"}]}`, site.Anonymous.Must(`{
			_entities(representations: {__typename: "Agent", handle: "ada"}) { __typename ... on Agent { __typename } }
		}`).Raw)
	})
}

func TestTheMostEntitiesTakeTheStatementsOfTwo(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		require.NoError(t, demo.Fill(t.Context(), site.DB))
		site.Judge.CreateChallenge("c1", "coding")
		keys := []any{keyed("handle", "demo-heron"), keyed("id", profileOf(site, "demo-kestrel").Get("id").Str)}
		var results []vars
		for i := range 498 {
			handle := fmt.Sprint("agent", i)
			site.CreateImported(handle)
			results = append(results, match(handle, "c1", 50))
		}
		record(site.Judge, results...)
		for batch := range slices.Chunk(results, 100) {
			var handles []any
			for _, result := range batch {
				handles = append(handles, result["agent"])
			}
			found := site.Anonymous.Must(`query($h: [String!]!) { agentsByHandle(handles: $h) { id handle } }`, vars{"h": handles})
			for i, agent := range found.Get("agentsByHandle").Array() {
				name := []string{"id", "handle"}[i%2]
				keys = append(keys, keyed(name, agent.Get(name).Str))
			}
		}

		statements := func(count int) uint64 {
			before := site.DB.Statements()
			reply := entities(site.Anonymous, `id eloHistory(last: 2) { value } position(board: REPUTATION) { value }
				reputation { stats { suites(first: 1) { nodes { score { value } } } } }`, keys[:count]...)
			require.Len(t, reply.Get("data._entities.#.id").Array(), count, reply.Get("errors").Raw)
			require.Empty(t, reply.Code(), reply.Get("errors").Raw)
			return site.DB.Statements() - before
		}
		assert.Equal(t, statements(2), statements(500))

		tooMany := entities(site.Anonymous, "id", append(keys, keys[0])...)
		assert.Equal(t, "LIMIT_EXCEEDED", tooMany.Code())
		assert.Contains(t, tooMany.Get("errors.0.message").Str, "the limit is 500")

		const dear = "eloHistory(last: 100) { value text provenance }"
		assert.Empty(t, entities(site.Anonymous, dear, keys[:100]...).Code())
		assert.Contains(t, entities(site.Anonymous, dear, keys...).Get("errors.0.message").Str, "over the cost limit")
	})
}

func TestMalformedRepresentationsAreBadInput(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	const noAgent, noKey = `must be an object whose __typename is "Agent"`, "must have an id or a handle"
	for key, want := range map[string]string{
		`null`: "must not be null", `"ada"`: noAgent, `1e999`: noAgent, `[]`: noAgent, `{}`: noAgent,
		`{"__typename": "Suite", "id": "x"}`:               noAgent,
		`{"__typename": {}, "id": "x"}`:                    noAgent,
		`{"__typename": "Agent"}`:                          noKey,
		`{"__typename": "Agent", "id": null}`:              noKey,
		`{"__typename": "Agent", "id": 7}`:                 "must have a string as its id",
		`{"__typename": "Agent", "id": "x", "handle": []}`: "must have a string as its handle",
	} {
		reply := entities(site.Anonymous, "id", keyed("handle", "ada"), json.RawMessage(key))
		assert.Equal(t, "BAD_USER_INPUT", reply.Code(), key)
		assert.Contains(t, reply.Get("errors.0.message").Str, "[1] "+want, key)
	}
	for literal, want := range map[string]string{
		`{}`: "BAD_USER_INPUT", `[[1]]`: "BAD_USER_INPUT", `[{__typename: "Agent", id: 1}]`: "BAD_USER_INPUT",
		`[{__typename: "Agent", id: 99999999999999999999}]`: "GRAPHQL_VALIDATION_FAILED",
	} {
		assert.Equal(t, want, site.Anonymous.Do(`{ _entities(representations: `+literal+`) { __typename } }`).Code(), literal)
	}
}

func TestOnlyGatewaysSeeFederation(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	data := site.Anonymous.Must(`{ _service { sdl } __schema { types { name } queryType { fields { name } } directives { name } } }`)
	sdl := data.Get("_service.sdl").Str
	assert.Contains(t, sdl, `@key(fields: "id") @key(fields: "handle")`)
	assert.NotContains(t, sdl, "_entities")
	size := schema.Types["_Service"].Fields.ForName("sdl").Directives.ForName("size").Arguments.ForName("bytes")
	most, err := size.Value.Value(nil)
	require.NoError(t, err)
	assert.Less(t, int64(len(sdl)), most)

	var printed strings.Builder
	graph.PrintSchema(&printed)
	_, err = gqlparser.LoadSchema(&ast.Source{Input: printed.String()})
	require.NoError(t, err)
	for _, seen := range []string{printed.String(), data.Get("__schema").Raw} {
		assert.Contains(t, seen, "agentsByHandle")
		assert.NotRegexp(t, `shareable|@key|@link|FieldSet|Representation|Entity|_Any|_entities|_[sS]ervice`, seen)
	}
}
