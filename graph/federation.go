package graph

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/agentrepute/repute/graph/generated"
)

// maxRepresentations is also the most SELECTs that SQLite joins in one, as the agents' standings need.
const maxRepresentations = 500

//go:embed schema/federation.graphql
var federationSource string

// clientSchema is the generated schema with our definitions in place of the federation plugin's, and without
// its scaffolding and directives, which would confuse clients' tools. A gateway finds the directives in _service.
var clientSchema = sync.OnceValue(func() *ast.Schema {
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	own, err := parser.ParseSchema(&ast.Source{Input: federationSource})
	if err != nil {
		panic(err)
	}
	for _, definition := range own.Definitions {
		*schema.Types[definition.Name] = *definition
	}
	for _, field := range own.Extensions[0].Fields {
		*schema.Query.Fields.ForName(field.Name) = *field
	}

	ofPlugin := func(at *ast.Position) bool { return strings.Contains(at.Src.Name, "federation/") }
	maps.DeleteFunc(schema.Types, func(_ string, d *ast.Definition) bool { return ofPlugin(d.Position) })
	maps.DeleteFunc(schema.Directives, func(_ string, d *ast.DirectiveDefinition) bool { return ofPlugin(d.Position) })
	schema.SchemaDirectives = nil
	for _, definition := range schema.Types {
		definition.Directives = slices.DeleteFunc(definition.Directives,
			func(used *ast.Directive) bool { return schema.Directives[used.Name] == nil })
	}
	return schema
})
