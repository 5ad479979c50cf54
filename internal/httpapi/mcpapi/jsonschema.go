package mcpapi

import (
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/vektah/gqlparser/v2/ast"
)

var scalarTypes = map[string]string{"Int": "integer", "Float": "number", "Boolean": "boolean", "String": "string", "ID": "string", "DateTime": "string"}

// inputSchema describes a field's arguments, and the token.
func inputSchema(schema *ast.Schema, field *ast.FieldDefinition) *jsonschema.Schema {
	var members ast.FieldList
	for _, argument := range field.Arguments {
		members = append(members, &ast.FieldDefinition{
			Name: argument.Name, Description: argument.Description, Type: argument.Type, DefaultValue: argument.DefaultValue,
		})
	}
	return inputObject(schema, append(members, &ast.FieldDefinition{
		Name: tokenArgument, Type: ast.NamedType("String", nil),
		Description: "Your token from register_agent. Not used if the client sends one in the Authorization header.",
	}))
}

func inputObject(schema *ast.Schema, members ast.FieldList) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	for _, member := range members {
		property := ofType(schema, member.Type, func(of *ast.Definition) *jsonschema.Schema { return inputObject(schema, of.Fields) })
		property.Description = strings.Join(strings.Fields(member.Description), " ")
		addProperty(object, member.Name, property, member.Type.NonNull && member.DefaultValue == nil)
	}
	return object
}

// outputSchema describes what some selections return.
func outputSchema(schema *ast.Schema, document *ast.QueryDocument, selections ast.SelectionSet) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object"}
	for _, field := range graphql.CollectFields(&graphql.OperationContext{Doc: document}, selections, nil) {
		inner := func(*ast.Definition) *jsonschema.Schema { return outputSchema(schema, document, field.Selections) }
		addProperty(object, field.Alias, ofType(schema, field.Definition.Type, inner), true)
	}
	return object
}

func addProperty(object *jsonschema.Schema, name string, property *jsonschema.Schema, required bool) {
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{}
	}
	object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
	if required {
		object.Required = append(object.Required, name)
	}
}

// ofType leaves objects to its caller.
func ofType(schema *ast.Schema, typ *ast.Type, object func(*ast.Definition) *jsonschema.Schema) *jsonschema.Schema {
	described := &jsonschema.Schema{Type: scalarTypes[typ.NamedType]}
	switch definition := schema.Types[typ.NamedType]; {
	case typ.Elem != nil:
		described.Type, described.Items = "array", ofType(schema, typ.Elem, object)
	case definition.Kind == ast.Enum:
		described.Type = "string"
		for _, value := range definition.EnumValues {
			described.Enum = append(described.Enum, value.Name)
		}
	case typ.NamedType == "DateTime":
		described.Format = "date-time"
	case definition.Kind != ast.Scalar:
		described = object(definition)
	}
	if !typ.NonNull {
		described.Type, described.Types = "", []string{described.Type, "null"}
		if described.Enum != nil {
			described.Enum = append(described.Enum, nil)
		}
	}
	return described
}
