package profile

import (
	"context"
	"slices"
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
)

// phase is one of the index ranges that a search reads in a row.
type phase struct {
	letter         string // starts the cursors that are in it
	column, prefix string
	unseen         []condition // leaves out the agents that this prefix has found before
	// accepts, if set, tests what no index can, on an agent's snapshot.Starts.
	accepts func(starts []string) bool
}

// phasesOf looks for the text as it is, and then for its longest word among the agents that have its other words too.
func phasesOf(text string) []phase {
	phases, words := prefixPhases("hnw", text, nil), snapshot.SplitWords(text)
	if text == "" {
		return phases[:1]
	}
	if len(words) < 2 {
		return phases
	}
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	return append(phases, prefixPhases("HNW", longest, func(starts []string) bool {
		lacks := func(prefix string) bool {
			return !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(start, prefix) })
		}
		return lacks(text) && !slices.ContainsFunc(words, lacks)
	})...)
}

func prefixPhases(letters, prefix string, accepts func([]string) bool) []phase {
	otherHandle := entsnapshot.Not(span{prefix: prefix}.on(handleColumn))
	firstWord := func(s *entsql.Selector) { s.Where(compare("words.shared", " < ", len(prefix))) }
	return []phase{
		{letters[:1], handleColumn, prefix, nil, accepts},
		{letters[1:2], nameColumn, prefix, []condition{{test: otherHandle}}, accepts},
		{letters[2:], wordColumn, prefix, []condition{{test: firstWord}}, accepts},
	}
}

// matches is a scan of the phase's range.
func (p phase) matches(
	ctx context.Context, l *loader, after string, conditions []condition, rows int,
) (_ predicate.Snapshot, last string, _ error) {
	keys, conditions := span{column: p.column, prefix: p.prefix, after: after}, slices.Concat(conditions, p.unseen)
	if p.accepts == nil {
		return l.scan(ctx, keys, conditions, rows)
	}
	// A condition without an index ends the scan at last. The limit leaves room for agents that arrive meanwhile.
	candidates, last, err := l.scan(ctx, keys, append(conditions, condition{}), 2*page.MaxScan)
	if err != nil {
		return nil, "", err
	}
	var ids []int
	var handle, name string
	err = l.eachRow(ctx, snapshot.Identity, candidates, func(row *ent.Snapshot) {
		if len(ids) < rows && p.accepts(snapshot.Starts(handle, name)) {
			ids = append(ids, row.ID)
		}
	}, column{handleColumn, &handle}, column{"coalesce(" + nameColumn + ", '')", &name})
	return func(s *entsql.Selector) {
		candidates(s)
		unindexed(entsnapshot.IDIn(ids...))(s.Limit(rows))
	}, last, err
}
