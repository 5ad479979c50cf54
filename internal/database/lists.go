package database

import (
	"fmt"
	"strings"

	entsql "entgo.io/ent/dialect/sql"
)

// List writes one or more ids for IN, where there may be more than a statement takes as parameters.
func List(ids []int) string {
	return strings.NewReplacer("[", "(", " ", ",", "]", ")").Replace(fmt.Sprint(ids))
}

// Literal is a condition as a partial index spells it. A parameter would not match the index.
func Literal(condition string) func(*entsql.Selector) {
	return func(s *entsql.Selector) { s.Where(entsql.ExprP(condition)) }
}

// RefersTo matches the rows whose column holds the id of a row of another table that meets the conditions.
// Unlike ent's Has…With, it starts from that table, and so can use an index on the column.
func RefersTo[Predicate ~func(*entsql.Selector)](column, table string, where ...Predicate) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		other := build.Table(table)
		ids := build.Select(other.C("id")).From(other)
		for _, condition := range where {
			condition(ids)
		}
		s.Where(entsql.In(s.C(column), ids))
	}
}
