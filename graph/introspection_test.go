package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestIntrospectionFollowsTheSpecification(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	data := site.Anonymous.Must(`{
		__schema { directives { name locations } types { ...Lists } queryType { ...Lists } }
		__type(name: "Agent") { ...Lists own: fields { args { name } type { ...Lists } } }
	}
	fragment Lists on __Type { kind fields { name } interfaces { name } possibleTypes { name } enumValues { name } inputFields { name } }`)

	assert.Equal(t, []string{"FIELD_DEFINITION", "ARGUMENT_DEFINITION", "INPUT_FIELD_DEFINITION", "ENUM_VALUE"},
		apitest.Strings(data.Get(`__schema.directives.#(name=="deprecated").locations`)))
	assert.Equal(t, "[]", data.Get("__type.own.0.args").Raw)

	listsOf := map[string][]string{
		"OBJECT": {"fields", "interfaces"}, "INTERFACE": {"fields", "interfaces", "possibleTypes"},
		"ENUM": {"enumValues"}, "INPUT_OBJECT": {"inputFields"},
	}
	for _, typ := range data.Get("[__schema.types,__schema.queryType,__type,__type.own.#.type].@flatten").Array() {
		kind := typ.Get("kind").Str
		for _, list := range []string{"fields", "interfaces", "possibleTypes", "enumValues", "inputFields"} {
			assert.Equal(t, slices.Contains(listsOf[kind], list), typ.Get(list).Raw != "null", "%s of %s", list, kind)
		}
	}
}
