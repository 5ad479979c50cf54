package graph_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// samples are values of each scalar, in a form that both JSON and GraphQL can read.
var samples = map[string][]string{
	"Int":      {"0", "1", "2", "20", "100", "-1", "2147483647", "-2147483648"},
	"Float":    {"0", "0.5", "1", "50", "100", "-0.0", "1e-320", "1e308", "-1"},
	"Boolean":  {"true", "false"},
	"DateTime": {`"2026-06-01T00:00:00Z"`, `"2027-01-01t00:00:00.123456789+23:59"`, `"0001-01-01T00:00:00Z"`, `"9999-12-31T23:59:59.9999999Z"`},
	"String": {
		`"bo"`, `"BO"`, `"c1"`, `"coding"`, `"acme"`, `"@acme/c2"`, `"Agent"`, `"https://example.com"`,
		`""`, `" "`, `"a\u0000b"`, `"\ud800"`, `"İß%_\\"`, `"MQ"`, `"` + strings.Repeat("é", 3000) + `"`,
	},
}

var (
	oddities = []string{"null", "[]", "{}", "[null]", "[[1]]", "99999999999999999999", "2147483648", "1e999", "1.5", `"1"`, `"x"`, "true"}
	anyTypes = []string{"Int", "Float", "String", "ID", "Boolean", "DateTime", "Board", "AgentFilter", "ProfileInput", "Agent", "Nothing"}
)

// generator writes one operation and its variables.
type generator struct {
	*rand.Rand
	ids []string

	faulty                 bool
	definitions, fragments []string
	variables              vars
	aliases                int
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// slips is rare, so that most faults are the only one in their operation, and no other hides them.
func (g *generator) slips() bool { return g.faulty && g.oneIn(8) }

func (g *generator) operation() string {
	g.faulty = g.oneIn(2)
	root := pick(g, []*ast.Definition{schema.Query, schema.Query, schema.Query, schema.Mutation, schema.Mutation, schema.Mutation, schema.Subscription})
	return g.document(root, g.field(pick(g, root.Fields), 0))
}

func (g *generator) document(root *ast.Definition, fields string) string {
	return strings.ToLower(root.Name) + parenthesized(g.definitions) + "{ " + fields + " }" + strings.Join(g.fragments, "")
}

func parenthesized(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (g *generator) field(field *ast.FieldDefinition, depth int) string {
	var arguments []string
	for _, argument := range field.Arguments {
		if g.gives(argument.Type, argument.DefaultValue) {
			arguments = append(arguments, argument.Name+": "+g.value(argument.Type, inOperation))
		}
	}
	g.aliases++
	head, text := fmt.Sprint(" a", g.aliases, ": ", field.Name, parenthesized(arguments)), ""
	for range 1 + g.IntN(8)/7 { // one in eight is written twice, to be merged
		text += head + g.directive() + g.selections(schema.Types[field.Type.Name()], depth+1)
	}
	return text
}

func (g *generator) gives(typ *ast.Type, fallback *ast.Value) bool {
	return typ.NonNull && fallback == nil && (!g.slips() || !g.oneIn(4)) || g.oneIn(3) || g.faulty && typ.NamedType == "DateTime"
}

func (g *generator) directive() string {
	if !g.oneIn(20) {
		return ""
	}
	return pick(g, []string{" @skip", " @include"}) + "(if: " + g.value(ast.NonNullNamedType("Boolean", nil), inOperation) + ")"
}

func (g *generator) selections(owner *ast.Definition, depth int) string {
	if owner.IsLeafType() {
		return ""
	}
	parts := []string{"__typename" + g.directive()}
	for range g.IntN(max(1, 5-depth)) + min(1, max(0, 6-depth)) {
		if owner.Kind != ast.Union && !g.oneIn(6) {
			parts = append(parts, g.field(pick(g, owner.Fields), depth))
			continue
		}
		on := pick(g, slices.Concat(schema.GetPossibleTypes(owner), schema.GetImplements(owner)))
		body := g.selections(on, depth+1)
		if name := fmt.Sprint("F", len(g.fragments)); g.oneIn(2) {
			g.fragments = append(g.fragments, " fragment "+name+" on "+on.Name+body)
			parts = append(parts, "..."+name+g.directive())
		} else {
			parts = append(parts, "... on "+on.Name+g.directive()+body)
		}
	}
	return " { " + strings.Join(parts, " ") + " }"
}

// syntax is where a value is written.
type syntax int

const (
	inOperation syntax = iota
	inDefault
	inJSON
)

func (g *generator) value(typ *ast.Type, in syntax) string {
	quoted := func(name string) string {
		if in == inJSON {
			return `"` + name + `"`
		}
		return name
	}
	if g.slips() || g.faulty && typ.NamedType == "DateTime" && !g.oneIn(4) { // gqlparser checks custom scalars least
		other := ast.NamedType(pick(g, anyTypes), nil)
		switch g.IntN(4) {
		case 0:
			typ = other
		case 1:
			return "[" + g.value(pick(g, []*ast.Type{typ, other}), in) + "]"
		case 2:
			return "{" + quoted(pick(g, []string{"bio", "__typename"})) + ": " + g.value(other, in) + "}"
		default:
			return pick(g, oddities)
		}
	}
	var parts []string
	switch definition := schema.Types[typ.Name()]; {
	case in == inOperation && g.oneIn(3):
		return g.variable(*typ)
	case definition == nil || !definition.IsInputType() || !typ.NonNull && g.oneIn(6):
		return "null"
	case typ.Elem != nil && g.oneIn(4):
		return g.value(typ.Elem, max(in, inDefault))
	case typ.Elem != nil:
		for range g.IntN(3) {
			parts = append(parts, g.value(typ.Elem, in))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case definition.Kind == ast.InputObject:
		for _, field := range definition.Fields {
			if g.gives(field.Type, field.DefaultValue) {
				parts = append(parts, quoted(field.Name)+": "+g.value(field.Type, in))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case definition.Name == "_Any":
		key := pick(g, schema.Types["Agent"].Fields[:2]) // id or handle
		return "{" + quoted("__typename") + `: "Agent", ` + quoted(key.Name) + ": " + g.value(key.Type, in) + "}"
	case definition.Kind == ast.Enum:
		return quoted(pick(g, definition.EnumValues).Name)
	case definition.Name == "ID" && !g.oneIn(4):
		return `"` + pick(g, g.ids) + `"`
	case definition.Name == "ID":
		return pick(g, samples[pick(g, []string{"String", "Int"})])
	case definition.Name == "String" && g.oneIn(2):
		return pick(g, samples["String"][:5]) // which name things that exist
	default:
		return pick(g, samples[definition.Name])
	}
}

func (g *generator) variable(typ ast.Type) string {
	name, fallback := fmt.Sprint("v", len(g.definitions)), ""
	if g.oneIn(3) {
		fallback, typ.NonNull = " = "+g.value(&typ, inDefault), false
	}
	g.definitions = append(g.definitions, "$"+name+": "+typ.String()+fallback)
	if typ.NonNull && !g.slips() || !g.oneIn(4) {
		g.variables[name] = json.RawMessage(g.value(&typ, inJSON))
	}
	return "$" + name
}
