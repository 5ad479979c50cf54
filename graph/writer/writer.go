// Package writer turns a root field's value into JSON without gqlgen's contexts and closures for each field.
// The code for each type is generated from gqlgen's own bindings, by the plugin in this folder.
//
// It gives the bytes and errors that gqlgen would, except that a panic is reported at the root field.
package writer

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// ErrNull is the fault of a view that has no value for a non-null field.
var ErrNull = errors.New("the schema allows no null here")

// Schema is an executable schema with its generated writers.
type Schema interface {
	graphql.ExecutableSchema
	WriteRoot(ctx context.Context, w *Writer, field *Plan, value any) bool
}

// Writer is the state of one root field. Its methods, like the generated ones, return false if a value has failed.
type Writer struct {
	Output
	ctx    context.Context
	op     *graphql.OperationContext
	path   []step // below the root field
	fields int    // written so far
}

// step is a field or, unless its index is negative, an item of one.
type step struct {
	*Plan
	index int
}

// Write returns the JSON of the root field that is being resolved, or nil if it is null for an error.
func Write(ctx context.Context, schema Schema, operation *Plan, value any, meter Meter) *Output {
	ctx = context.WithValue(ctx, meterKey{}, meter)
	w := &Writer{Output: Output{meter: meter, open: newPiece()}, ctx: ctx, op: graphql.GetOperationContext(ctx)}
	w.path = make([]step, 0, 8)
	root := operation.root(w.op, graphql.GetFieldContext(ctx).Field.Alias)
	if written := schema.WriteRoot(ctx, w, root, value); !w.finish() || !written {
		return nil
	}
	return &w.Output
}

// Raw writes text that is JSON already.
func (w *Writer) Raw(text string) bool {
	w.open = append(w.open, text...)
	return true
}

// Leaf writes a scalar or an enum.
func (w *Writer) Leaf(value graphql.Marshaler) bool {
	value.MarshalGQL(&w.Output)
	return true
}

// Int is Leaf for the commonest scalar, without allocating.
func (w *Writer) Int(value int) bool {
	w.open = strconv.AppendInt(w.open, int64(value), 10)
	return true
}

// Float is the same, but leaves it to gqlgen to refuse what JSON has no number for.
func (w *Writer) Float(value float64) bool {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return w.Check(graphql.MarshalFloatContext(value).MarshalGQLContext(w.ctx, &w.Output))
	}
	w.open = strconv.AppendFloat(w.open, value, 'g', -1, 64)
	return true
}

// Object writes the selected fields of a type, whose name comes before those of its interfaces.
func (w *Writer) Object(of *Plan, names []string, write func(field *Plan) bool) bool {
	fields, whole := of.fields(w.op, names[0], names), true
	w.fields += len(fields)
	w.open = append(w.open, '{')
	for i := 0; i < len(fields) && !w.stopped; i++ {
		field := &fields[i]
		w.Raw(field.key)
		start := w.enter(step{field, -1})
		whole = w.leave(write(field), field.nonNull, start) && whole
	}
	w.open = append(w.open, '}')
	return whole
}

// List writes each item.
func List[Item any](w *Writer, field *Plan, items []Item, nonNull bool, write func(*Plan, Item) bool) bool {
	whole := w.Raw("[")
	for i := 0; i < len(items) && !w.stopped; i++ {
		if i > 0 {
			w.Raw(",")
		}
		before, start := w.fields, w.enter(step{field, i})
		whole = w.leave(write(field, items[i]), nonNull, start) && whole
		if i >= field.estimatedItems {
			w.surplus += w.fields - before
		}
	}
	return whole && w.Raw("]")
}

// enter starts a field or an item, and returns where in the output.
func (w *Writer) enter(at step) int {
	w.path = append(w.path, at)
	return w.size()
}

// leave ends it. If it has failed, null takes its place, or else its parent fails too.
func (w *Writer) leave(written, nonNull bool, start int) bool {
	w.path = w.path[:len(w.path)-1]
	if !written && !nonNull && w.count() {
		w.truncate(start)
		written = w.Raw("null")
	}
	if len(w.open) >= fullPiece && w.count() {
		w.endPiece()
	}
	return written
}

// Check adds any error to the reply, at the value that is being written.
func (w *Writer) Check(err error) bool {
	if err == nil {
		return true
	}
	ctx := w.ctx
	for _, at := range w.path {
		field := &graphql.FieldContext{Field: graphql.CollectedField{Field: at.Field}}
		if at.index >= 0 {
			field.Index = new(at.index)
		}
		ctx = graphql.WithFieldContext(ctx, field)
	}
	if argument, ok := errors.AsType[*gqlerror.Error](err); ok { // gqlgen has placed it right below the root field
		argument.Path = append(graphql.GetPath(ctx), argument.Path[1:]...)
	}
	graphql.AddError(ctx, graphql.AddFieldLocationToError(ctx, err))
	return false
}
