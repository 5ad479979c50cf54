package writer

import (
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Plan is a selected field. It keeps what is selected below it once that is first needed,
// so requests may share it if they agree on every @skip and @include.
type Plan struct {
	*ast.Field // nil for an operation

	key        string // as it is written
	selections ast.SelectionSet
	below      atomic.Pointer[selected]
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

// Root returns the operation's field with this alias.
func (p *Plan) Root(op *graphql.OperationContext, alias string) *Plan {
	fields := p.fields(op, "", nil)
	for i := range fields {
		if fields[i].Alias == alias {
			return &fields[i]
		}
	}
	return nil
}

// fields leaves fragments and directives to gqlgen, so that both paths select the same.
func (p *Plan) fields(op *graphql.OperationContext, typeName string, implements []string) []Plan {
	known := p.below.Load()
	for s := known; s != nil; s = s.other {
		if s.typeName == typeName {
			return s.fields
		}
	}
	collected := graphql.CollectFields(op, p.selections, implements)
	fields := make([]Plan, len(collected))
	for i, field := range collected {
		fields[i] = Plan{Field: field.Field, key: `"` + field.Alias + `":`, selections: field.Selections}
	}
	p.below.Store(&selected{typeName, fields, known}) // what a race loses is collected again
	return fields
}
