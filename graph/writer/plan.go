package writer

import (
	"math"
	"strconv"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Plan is a selected field. It keeps what is selected below it once that is first needed,
// so requests may share it if they agree on every @skip and @include.
type Plan struct {
	*ast.Field // nil for an operation

	key            string // as it is written, with any comma before it
	nonNull        bool
	selections     ast.SelectionSet
	estimatedItems int // of a list; any more add to the cost
	below          atomic.Pointer[selected]
}

// selected is the fields of one object type. Only a field of an interface has those of another.
type selected struct {
	typeName string
	fields   []Plan
	other    *selected
}

// NewPlan returns the plan of an operation.
func NewPlan(operation *ast.OperationDefinition) *Plan {
	return &Plan{selections: operation.SelectionSet}
}

// root returns the operation's field with this alias.
func (p *Plan) root(op *graphql.OperationContext, alias string) *Plan {
	fields := p.fields(op, "", nil)
	for i := range fields {
		if fields[i].Alias == alias {
			return &fields[i]
		}
	}
	return nil
}

// fields leaves fragments and directives to gqlgen.
func (p *Plan) fields(op *graphql.OperationContext, typeName string, implements []string) []Plan {
	known := p.below.Load()
	for s := known; s != nil; s = s.other {
		if s.typeName == typeName {
			return s.fields
		}
	}
	collected := graphql.CollectFields(op, p.selections, implements)
	fields, seen := make([]Plan, 0, len(collected)), map[string]bool{}
	for _, field := range collected {
		if !seen[field.Alias] { // gqlgen does not merge a union's __typename with its member's
			seen[field.Alias] = true
			key := `,"` + field.Alias + `":`
			if len(fields) == 0 {
				key = key[1:]
			}
			fields = append(fields, Plan{Field: field.Field, key: key, nonNull: field.Definition.Type.NonNull,
				selections: field.Selections, estimatedItems: estimatedItems(field.Definition)})
		}
	}
	p.below.Store(&selected{typeName, fields, known}) // what a race loses is collected again
	return fields
}

func estimatedItems(field *ast.FieldDefinition) int {
	size := field.Directives.ForName("size")
	if size == nil || size.Arguments.ForName("grows") == nil {
		return math.MaxInt
	}
	items, _ := strconv.Atoi(size.Arguments.ForName("items").Value.Raw) // a test checks the schema's values
	return items
}
