package graph

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/agentrepute/repute/internal/fault"
)

// StrictVariables refuses the variables that gqlparser lets through against the GraphQL specification: enum values
// in another case, and numbers and text in each other's place. "sandbox" must not pass for some third environment.
type StrictVariables struct{ schema *ast.Schema }

// ExtensionName is part of graphql.HandlerExtension.
func (*StrictVariables) ExtensionName() string { return "StrictVariables" }

// Validate is part of graphql.HandlerExtension.
func (s *StrictVariables) Validate(schema graphql.ExecutableSchema) error {
	s.schema = schema.Schema()
	return nil
}

// MutateOperationContext is part of graphql.OperationContextMutator.
func (s *StrictVariables) MutateOperationContext(_ context.Context, operation *graphql.OperationContext) *gqlerror.Error {
	for _, variable := range operation.Operation.VariableDefinitions {
		if wrong := s.check(s.schema.Types[variable.Type.Name()], operation.Variables[variable.Variable]); wrong != "" {
			return gqlerror.Wrap(fault.New(fault.BadUserInput, "$%s%s", variable.Variable, wrong))
		}
	}
	return nil
}

// check returns the path to the first wrong value and what it must be, or nothing.
func (s *StrictVariables) check(definition *ast.Definition, value any) string {
	if value == nil {
		return ""
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		for i := range list.Len() {
			if wrong := s.check(definition, list.Index(i).Interface()); wrong != "" {
				return fmt.Sprintf("[%d]%s", i, wrong)
			}
		}
		return ""
	}
	if object, ok := value.(map[string]any); ok {
		for _, field := range definition.Fields {
			if wrong := s.check(s.schema.Types[field.Type.Name()], object[field.Name]); wrong != "" {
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
