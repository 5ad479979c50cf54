package graph

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"
)

// CheckLeafLiterals is a validation rule for what gqlparser lets through in the place of a scalar or an enum: {},
// and in a custom scalar any list, object or number. It gives their parts no types, and panics on a number out of range.
// It also lists an enum's values, which gqlparser's error leaves out.
func CheckLeafLiterals(events *core.Events, refuse core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, value *ast.Value) {
		if value.Definition == nil || value.ExpectedType == nil || !value.Definition.IsLeafType() {
			return
		}
		wrong := value.Kind == ast.ObjectValue && len(value.Children) == 0
		if !value.Definition.BuiltIn && value.Definition.Kind == ast.Scalar {
			_, unreadable := value.Value(nil)
			wrong = unreadable != nil || value.Kind == ast.ObjectValue || value.Kind == ast.ListValue && value.ExpectedType.Elem == nil
		}
		if named := value.Kind == ast.EnumValue || value.Kind == ast.StringValue; named && value.Definition.Kind == ast.Enum && value.Definition.EnumValues.ForName(value.Raw) == nil {
			refuse(core.Message(`A value of type "%s" %s.`, value.Definition.Name, mustBeOneOf(value.Definition)), core.At(value.Position))
		}
		if wrong {
			refuse(core.Message(`Expected value of type "%s", found %s.`, value.ExpectedType, value), core.At(value.Position))
		}
	})
}
