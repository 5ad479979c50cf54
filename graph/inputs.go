package graph

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"
)

// Inputs checks the values of one document: those in its text when it is validated, and then each request's variables.
type Inputs struct {
	schema *ast.Schema
	// nonNull is the variables that are used where null is not allowed. A default on either side lets that validate.
	nonNull map[*ast.VariableDefinition]bool
}

// NewInputs returns the Inputs of a document that is yet to be validated.
func NewInputs(schema *ast.Schema) *Inputs {
	return &Inputs{schema, map[*ast.VariableDefinition]bool{}}
}

// CheckValues is a validation rule. It refuses the scalars and enums that gqlparser lets through
// and later panics on, and lists an enum's values, which gqlparser's error leaves out.
func (in *Inputs) CheckValues(events *core.Events, refuse core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Definition == nil || value.ExpectedType == nil {
			return
		}
		if value.Kind == ast.Variable && value.ExpectedType.NonNull {
			in.nonNull[value.VariableDefinition] = true
		}
		typ, at := value.Definition, core.At(value.Position)
		isName := value.Kind == ast.EnumValue || value.Kind == ast.StringValue
		if typ.Kind == ast.Enum && isName && typ.EnumValues.ForName(value.Raw) == nil {
			refuse(core.Message(`A value of type "%s" %s.`, typ.Name, mustBeOneOf(typ)), at)
		}
		if typ.IsLeafType() && isMissedMistake(value) {
			refuse(core.Message(`Expected value of type "%s", found %s.`, value.ExpectedType, value), at)
		}
	})
}

// isMissedMistake finds {} in place of any leaf, and a list, object or number out of range in place of a custom scalar.
func isMissedMistake(value *ast.Value) bool {
	isCustom := value.Definition.Kind == ast.Scalar && !value.Definition.BuiltIn
	switch {
	case value.Definition.Name == "_Any": // which is an object, and whose shape is checked when it is read
	case value.Kind == ast.ObjectValue:
		return isCustom || len(value.Children) == 0
	case !isCustom:
		return false
	case value.Kind == ast.ListValue && value.ExpectedType.Elem == nil:
		return true
	}
	_, err := value.Value(nil)
	return err != nil
}

// Variables checks and completes an operation's variables. Its errors name every mistake.
//
// It takes the place of gqlparser's check, which names only the first, and against the GraphQL specification lets
// through enum values in another case, numbers and text in each other's place, and null where none is allowed.
// gqlgen would make a zero value of each, such as an environment that is neither production nor sandbox.
func (in *Inputs) Variables(operation *ast.OperationDefinition, given map[string]any) (map[string]any, error) {
	c, variables := coercion{schema: in.schema}, map[string]any{}
	for _, variable := range operation.VariableDefinitions {
		name := variable.Variable
		value, isGiven := given[name]
		if isGiven {
			variables[name] = value
		}
		c.member(variables, name, variable.Type, variable.DefaultValue)
		if !isGiven && variable.DefaultValue != nil {
			variables[name], _ = variable.DefaultValue.Value(nil) // validation has read it
		}
		if value, isSet := variables[name]; isSet && value == nil && in.nonNull[variable] && !variable.Type.NonNull {
			c.enter(ast.PathName(name))
			c.refuse("is used where null is not allowed; leave it out to get the default")
			c.leave()
		}
	}
	if c.mistakes != nil {
		return nil, c.mistakes
	}
	return variables, nil
}
