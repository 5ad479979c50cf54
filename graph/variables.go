package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/agentrepute/repute/internal/fault"
)

// Variables checks and completes an operation's variables. It also refuses what gqlparser lets through against the
// GraphQL specification: enum values in another case, numbers and text in each other's place, and null where none
// is allowed. gqlgen would make a zero value of each, such as an environment that is neither production nor sandbox.
func Variables(schema *ast.Schema, operation *ast.OperationDefinition, given map[string]any) (map[string]any, error) {
	for _, variable := range operation.VariableDefinitions {
		if value, ok := given[variable.Variable]; ok {
			given[variable.Variable] = withPlainInts(schema, schema.Types[variable.Type.Name()], value)
		}
	}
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
	if name := misplacedNull(operation.SelectionSet, variables); name != "" {
		return nil, fault.New(fault.BadUserInput, "$%s is used where null is not allowed; leave it out to get the default", name)
	}
	return variables, nil
}

// withPlainInts rewrites an Int such as 3.0 or 1e3, which JSON does not tell from a whole number but gqlparser does.
func withPlainInts(schema *ast.Schema, definition *ast.Definition, value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withPlainInts(schema, definition, item)
		}
	case map[string]any:
		for _, field := range definition.Fields {
			if inner, ok := value[field.Name]; ok {
				value[field.Name] = withPlainInts(schema, schema.Types[field.Type.Name()], inner)
			}
		}
	case json.Number:
		if number, err := value.Float64(); definition.Name == "Int" && err == nil && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32 {
			return json.Number(strconv.Itoa(int(number)))
		}
	}
	return value
}

// misplacedNull returns a variable that is null in a non-null position. A default on either side lets that validate.
func misplacedNull(selections ast.SelectionSet, variables map[string]any) (name string) {
	if !slices.Contains(slices.Collect(maps.Values(variables)), nil) {
		return ""
	}
	var check func(*ast.Value)
	check = func(value *ast.Value) {
		if given, ok := variables[value.Raw]; value.Kind == ast.Variable && ok && given == nil && value.ExpectedType.NonNull {
			name = value.Raw
		}
		for _, child := range value.Children {
			check(child.Value)
		}
	}
	for field := range fieldsUnder(selections) {
		for _, argument := range field.Arguments {
			check(argument.Value)
		}
	}
	return name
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
