package profile

import (
	"context"
	"unicode"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/searchword"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
)

// span is the agents whose column starts with a prefix and comes after a key, if any.
type span struct{ column, prefix, after string }

// join adds the table of the span's column, unless that is the snapshots. The sum leaves a planner
// one direction: from the words if they are read in order, and else to them.
func (r span) join(ordered bool) predicate.Snapshot {
	on := "words.agent_id = snapshots.id + 0"
	if ordered {
		on = "snapshots.id = words.agent_id + 0"
	}
	return func(s *entsql.Selector) {
		if r.column == wordColumn {
			s.Join(wordsTable(s)).OnP(entsql.ExprP(on))
		}
	}
}

func wordsTable(s *entsql.Selector) *entsql.SelectTable {
	return entsql.Dialect(s.Dialect()).Table(searchword.Table).As("words")
}

// lastRune after a prefix bounds the range of the texts that start with it.
const lastRune = string(unicode.MaxRune)

// on is a range rather than LIKE: it uses the index in both databases, and has no wildcards to escape.
func (r span) on(key string) predicate.Snapshot {
	return func(s *entsql.Selector) {
		from, operator := r.prefix, " >= "
		if r.after != "" && r.after >= r.prefix {
			from, operator = r.after, " > "
		}
		s.Where(compare(key, operator, from)).Where(compare(key, " < ", r.prefix+lastRune))
	}
}

func compare(key, operator string, value any) *entsql.Predicate {
	return entsql.P(func(b *entsql.Builder) { b.WriteString(key + operator).Arg(value) })
}

// keyIn returns what to order the span by when reading through a condition's index, and whether that index has this order.
func (r span) keyIn(c condition) (key string, ordered bool) {
	if c.order == r.column || (c.order == entryHandleColumn && r.column == handleColumn) {
		return c.order, true
	}
	return "(" + r.column + " || '')", false // which keeps the planner off the column's own index
}

// scan reads the first agents of a span that meet the conditions. It goes through one index, and tests the other
// conditions on at most page.MaxScan rows. If more are left, it returns the key of the last one that it could examine.
func (l *loader) scan(ctx context.Context, r span, conditions []condition, rows int) (stop string, err error) {
	conditions = append(conditions[:len(conditions):len(conditions)], condition{index: func(*entsql.Selector) {}, order: r.column})
	chosen := 0
	if _, ordered := r.keyIn(conditions[0]); len(conditions) > 2 || !ordered {
		if chosen, stop, err = l.narrowest(ctx, r, conditions); err != nil {
			return "", err
		}
	}
	key, ordered := r.keyIn(conditions[chosen])
	return stop, l.read(ctx, snapshot.Profile, conditions[chosen].index, r.join(ordered), r.on(key), func(s *entsql.Selector) {
		for i, c := range conditions {
			if i != chosen && c.test != nil {
				unindexed(c.test)(s)
			}
		}
		if stop != "" {
			s.Where(compare(key, " <= ", stop))
		}
		s.OrderExpr(entsql.Raw(key)).Limit(rows)
	})
}

// narrowest picks the condition whose index gets furthest within page.MaxScan rows, and says where it stops, if it does.
func (l *loader) narrowest(ctx context.Context, r span, conditions []condition) (chosen int, stop string, _ error) {
	for i, c := range conditions {
		if c.index == nil {
			continue
		}
		key, ordered := r.keyIn(c)
		probe := l.directory.db.Read.Snapshot.Query().Where(c.index)
		if ordered {
			probe.Where(r.on(key))
		} else {
			key = "''" // only whether there is such a row matters
		}
		last, err := probe.Offset(page.MaxScan - 1).Limit(1).Modify(func(s *entsql.Selector) {
			if key == wordColumn { // a join would look up each match's snapshot, only to count it
				s.From(wordsTable(s))
			}
			s.SelectExpr(entsql.Raw(key)).OrderExpr(entsql.Raw(c.order))
		}).Strings(ctx)
		if err != nil || len(last) == 0 {
			return i, "", err
		}
		if ordered && last[0] > stop {
			chosen, stop = i, last[0]
		}
	}
	return chosen, stop, nil
}

// unindexed is a test for which a planner can use no index, so that it keeps to the chosen one.
func unindexed(test predicate.Snapshot) predicate.Snapshot {
	return func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		scratch := build.Select().From(build.Table(entsnapshot.Table))
		test(scratch)
		s.Where(entsql.P(func(b *entsql.Builder) {
			b.WriteString("CASE WHEN ").Join(scratch.P()).WriteString(" THEN true ELSE false END")
		}))
	}
}
