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
	"github.com/agentrepute/repute/graph/writer"
)

// maxRepresentations is also the most SELECTs that SQLite joins in one, as the agents' standings need.
const maxRepresentations = 500

//go:embed schema/federation.graphql
var federationSource string

// subgraphSchema is the generated schema, with our sizes and costs on what the federation plugin adds.
var subgraphSchema = sync.OnceValue(func() *ast.Schema {
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	own, err := parser.ParseSchema(&ast.Source{Input: federationSource})
	if err != nil {
		panic(err)
	}
	for _, definition := range slices.Concat(own.Definitions, own.Extensions) {
		for _, field := range definition.Fields {
			*schema.Types[definition.Name].Fields.ForName(field.Name) = *field
		}
	}
	return schema
})

// withoutFederation is the schema as it is printed and introspected. Gateways read _service instead,
// and a client's code generator may refuse a scalar or directive that it does not know.
func withoutFederation(schema ast.Schema) *ast.Schema {
	ofPlugin := func(at *ast.Position) bool { return strings.Contains(at.Src.Name, "federation/") }
	schema.SchemaDirectives, schema.Directives = nil, maps.Clone(schema.Directives)
	maps.DeleteFunc(schema.Directives, func(_ string, d *ast.DirectiveDefinition) bool { return ofPlugin(d.Position) })
	all := schema.Types
	schema.Types = map[string]*ast.Definition{}
	for name, definition := range all {
		if kept := *definition; !ofPlugin(kept.Position) {
			kept.Directives = slices.DeleteFunc(slices.Clone(kept.Directives),
				func(used *ast.Directive) bool { return schema.Directives[used.Name] == nil })
			kept.Fields = slices.DeleteFunc(slices.Clone(kept.Fields),
				func(field *ast.FieldDefinition) bool { return ofPlugin(all[field.Type.Name()].Position) })
			schema.Types[name] = &kept
		}
	}
	schema.Query = schema.Types[schema.Query.Name]
	return &schema
}

type executable = writer.Schema

// subgraph has requests validated against more than its introspection shows.
type subgraph struct {
	executable
	accepted *ast.Schema
}

func (s subgraph) Schema() *ast.Schema { return s.accepted }
