package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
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
	var refusal error // held back, since gqlparser's errors come first
	for _, variable := range operation.VariableDefinitions {
		value, ok := given[variable.Variable]
		if !ok {
			continue
		}
		value, wrong := coerce(schema, variable.Type, value)
		given[variable.Variable] = value
		if _, isNumber := value.(json.Number); isNumber && variable.Type.NamedType == "Int" {
			continue // its range is left to the argument that takes it
		}
		if wrong != "" && refusal == nil {
			refusal = fault.New(fault.BadUserInput, "$%s%s", variable.Variable, wrong)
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
	if refusal != nil {
		return nil, refusal
	}
	if name := misplacedNull(operation.SelectionSet, variables); name != "" {
		return nil, fault.New(fault.BadUserInput, "$%s is used where null is not allowed; leave it out to get the default", name)
	}
	return variables, nil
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

// coerce returns a JSON value as gqlparser needs it, and the path to its first wrong part with what that must be, if any.
func coerce(schema *ast.Schema, typ *ast.Type, value any) (_ any, wrong string) {
	if value == nil {
		return nil, ""
	}
	if typ.Elem != nil {
		list, isList := value.([]any)
		if !isList { // one value stands for a list of it
			list = []any{value}
		}
		for i, item := range list {
			var inner string
			if list[i], inner = coerce(schema, typ.Elem, item); inner != "" && wrong == "" {
				wrong = fmt.Sprintf("[%d]%s", i, inner)
			}
		}
		return list, wrong
	}
	definition := schema.Types[typ.NamedType]
	if object, ok := value.(map[string]any); ok {
		for _, field := range definition.Fields {
			if item, ok := object[field.Name]; ok {
				var inner string
				if object[field.Name], inner = coerce(schema, field.Type, item); inner != "" && wrong == "" {
					wrong = "." + field.Name + inner
				}
			}
		}
		return object, wrong
	}
	if number, ok := value.(json.Number); ok && definition.Name == "Int" {
		value = plainInt(number)
	}
	return value, checkLeaf(definition, value)
}

// plainInt rewrites an Int such as 3.0 or 1e3, which JSON does not tell from a whole number but gqlparser does.
func plainInt(number json.Number) json.Number {
	if whole, err := number.Float64(); err == nil && whole == math.Trunc(whole) && math.Abs(whole) <= math.MaxInt32 {
		return json.Number(strconv.Itoa(int(whole)))
	}
	return number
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
