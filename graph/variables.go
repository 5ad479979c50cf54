package graph

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/agentrepute/repute/internal/fault"
)

// Variables checks and completes an operation's variables. It also refuses what gqlparser lets through against the
// GraphQL specification: enum values in another case, and numbers and text in each other's place.
// "sandbox" must not pass for some third environment.
func Variables(schema *ast.Schema, operation *ast.OperationDefinition, given map[string]any) (map[string]any, error) {
	variables, err := validator.VariableValues(schema, operation, given)
	if err != nil {
		invalid := gqlerror.WrapIfUnwrapped(err)
		if len(invalid.Path) > 1 { // which starts with "variable", and is no path into the reply
			invalid = gqlerror.Errorf("$%s: %s", invalid.Path[1:], invalid.Message)
		}
		errcode.Set(invalid, errcode.ValidationFailed)
		return nil, invalid
	}
	for _, variable := range operation.VariableDefinitions {
		if wrong := checkValue(schema, schema.Types[variable.Type.Name()], variables[variable.Variable]); wrong != "" {
			return nil, fault.New(fault.BadUserInput, "$%s%s", variable.Variable, wrong)
		}
	}
	return variables, nil
}

// checkValue returns the path to the first wrong value and what it must be, or nothing.
func checkValue(schema *ast.Schema, definition *ast.Definition, value any) string {
	if value == nil {
		return ""
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		for i := range list.Len() {
			if wrong := checkValue(schema, definition, list.Index(i).Interface()); wrong != "" {
				return fmt.Sprintf("[%d]%s", i, wrong)
			}
		}
		return ""
	}
	if object, ok := value.(map[string]any); ok {
		for _, field := range definition.Fields {
			if wrong := checkValue(schema, schema.Types[field.Type.Name()], object[field.Name]); wrong != "" {
				return "." + field.Name + wrong
			}
		}
		return ""
	}
	return checkLeaf(definition, value)
}

func checkLeaf(definition *ast.Definition, value any) string {
	text, isText := value.(string)
	switch {
	case definition.Kind == ast.Enum && definition.EnumValues.ForName(text) == nil:
		return " must be a " + definition.Name + " value, in upper case"
	case definition.Name == "String" && !isText:
		return " must be a string"
	case (definition.Name == "Float" || definition.Name == "Int") && isText:
		return " must be a number, without quotes"
	}
	if number, ok := value.(json.Number); ok && definition.Name == "Int" {
		if whole, err := number.Int64(); err != nil || whole < math.MinInt32 || whole > math.MaxInt32 {
			return " must be a whole number of 32 bits"
		}
	}
	return ""
}
