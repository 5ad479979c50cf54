package httpapi_test

import (
	"fmt"
	"strings"
)

// numbered repeats a text, with %d standing for its number and %next for the one after.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("%d", fmt.Sprint(i), "%next", fmt.Sprint(i+1)).Replace(format))
	}
	return text.String()
}

// oversized is a request that must be refused, and words of the limit that refuses it.
type oversized struct {
	name, limit, query string
	variables          vars
}

func (o oversized) request() vars { return vars{"query": o.query, "variables": o.variables} }

func oversizedRequests() []oversized {
	var deep any
	for range 100 {
		deep = []any{deep}
	}
	return []oversized{
		{name: "deep JSON", limit: "levels of depth", query: `{ __typename }`, variables: vars{"a": deep}},
		{name: "many JSON values", limit: "values", query: `{ __typename }`, variables: vars{"a": make([]struct{}, 600_000)}},
		{name: "long query", limit: "bytes; send", query: `{ __typename }` + strings.Repeat(" ", 1<<20)},
		{name: "many tokens", limit: "tokens", query: `{ __typename` + strings.Repeat("@a", 30_000) + `}`},
		{name: "long name", limit: "characters", query: `{ ...on ` + strings.Repeat("A", 30_000) + `{ id } }`},
		{name: "deep literal", limit: "nested brackets", query: `{ nodes(ids: ` + strings.Repeat("[", 900) + strings.Repeat("]", 900) + `) { id } }`},
		{name: "many operations", limit: "operations and fragments", query: numbered(600, "query Q%d { __typename }")},
		{name: "many variables", limit: "variables", query: `query(` + numbered(2000, "$v%d: ID ") + `) { __typename }`},
		{name: "many fields", limit: "written fields", query: `{` + strings.Repeat("a ", 20_000) + `}`},
		{name: "many aliases", limit: "different fields", query: `{` + numbered(2000, "a%d: __typename ") + `}`},
		{name: "conflicting fields", limit: "repeats of one field", query: `{` + numbered(1000, `a: agent(handle: "%d") { id } `) + `}`},
		{name: "many repeated fields", limit: "pairs of repeated", query: `{` + strings.Repeat(numbered(10, "a%d: __typename "), 240) + `}`},
		{name: "nested repeats", limit: "pairs of repeated", query: `{` + strings.Repeat("...{", 45) + strings.Repeat(numbered(4, "a%d: __typename "), 240) + strings.Repeat("}", 46)},
		{name: "deep selection", limit: "levels of depth", query: `{ __type(name: "Agent") {` + strings.Repeat("ofType {", 30) + "name" + strings.Repeat("}", 32)},
		{name: "fragment cycle", limit: "spreads itself", query: `{ __type(name: "Agent") { ...T } } fragment T on __Type { ofType { ...T } }`},
		{
			name: "aliased fragments", limit: "fragments expanded",
			query: `{ __type(name: "Agent") { ...F0 } } fragment F17 on __Type { name }` +
				numbered(17, " fragment F%d on __Type { a: ofType { ...F%next } b: ofType { ...F%next } }"),
		},
		{name: "nested lists", limit: "cost limit", query: `{ __schema { types { fields { type { fields { type { fields { type { fields { name } } } } } } } } } }`},
		{
			name: "aliased introspection", limit: "cost limit",
			query: `{` + numbered(150, "a%d: __schema { ...S } ") + `} fragment S on __Schema { types { name fields { name description args { name } } } }`,
		},
		{
			name: "pages within pages", limit: "cost limit", variables: vars{"size": 100},
			query: `query($size: Int!) { agents(first: $size) { nodes {` + numbered(30, " h%d: eloHistory(last: $size) { value }") + `} } }`,
		},
		{
			name: "negative page as a discount", limit: "cost limit",
			query: `{ discount: agents(first: -2000000000) { nodes { id } }` + numbered(30, " a%d: agents(first: 100) { pageInfo { hasNextPage } }") + `}`,
		},
		{
			name: "aliased list argument", limit: "cost limit", variables: vars{"handles": make([]string, 100)},
			query: `query($handles: [String!]!) {` + numbered(30, " a%d: agentsByHandle(handles: $handles) { id }") + `}`,
		},
		{
			name: "long argument used often", limit: "cost limit", variables: vars{"text": strings.Repeat("a", 1<<20)},
			query: `query($text: String) { agents(first: 100) { nodes { position(board: REPUTATION, category: $text) { value } } } }`,
		},
		{name: "aliased long text", limit: "reply limit", query: `{ agents(first: 100) { nodes { description {` + numbered(20, " a%d: text") + `} } } }`},
		{name: "aliased content", limit: "reply limit", query: `{ attempt(id: "any") {` + numbered(200, " a%d: content") + `} }`},
		{
			name: "aliased hashing", limit: "cost limit",
			query: `mutation {` + numbered(20, ` a%d: registerAgent(input: {handle: "agent%d", recoverySecret: "twenty-four characters or more"}) { token }`) + `}`,
		},
	}
}

// awkwardRequests come close to the limits on shape, where validation is at its slowest. They are answered, if only with errors.
func awkwardRequests() map[string]string {
	return map[string]string{
		"fragments spread twice": `{ ...F0 } fragment F60 on Query { __typename }` + numbered(60, " fragment F%d on Query { ...F%next ...F%next }"),
		"most conflicts":         `{` + numbered(250, `a: agent(handle: "%d") { x: id%d } `) + `}`,
		"most type conflicts": `{ node(id: "") {` + strings.Repeat(`...on Agent {`+numbered(2, " a%d: handle")+`} ...on Challenge {`+
			numbered(2, " a%d: maxAttempts")+`}`, 125) + `} }`,
		"most unknown fields": `{` + numbered(10, "a%d: viewer {"+numbered(450, " unknown%d")+"}") + `}`,
		"most failing fields": `{` + numbered(100, " a%d: tokens(first: 1) { nodes { id } }") + `}`,
		"long enum":           `{ auditLog(action: "` + strings.Repeat("A", 250_000) + `") { nodes { at } } }`,
	}
}
