package profile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// Search lists the agents whose handle starts with the text, then those whose display name does, then those that
// have it at the start of a word inside either, and then those that have the start of each of its words.
func (d *Directory) Search(
	ctx context.Context, text *string, filter *Filter, request page.Request,
) (*page.Connection[*Agent], error) {
	window, err := request.Window("agents")
	if err != nil {
		return nil, err
	}
	prefix, err := searchKey("search", text)
	if err != nil {
		return nil, err
	}
	l := d.newLoader(ctx)
	conditions, err := l.conditions(ctx, filter)
	if err != nil {
		return nil, err
	}
	phases, after, stop := phasesOf(prefix), "", ""
	if window.After != "" {
		at := slices.IndexFunc(phases, func(p phase) bool { return strings.HasPrefix(window.After, p.letter) })
		if at < 0 {
			return nil, page.ErrBadCursor
		}
		phases, after = phases[at:], window.After[1:]
	}
	type match struct {
		key   string
		agent *Agent
	}
	var found []match
	for _, p := range phases {
		matching, last, err := p.matches(ctx, l, after, conditions, window.Limit())
		if err != nil {
			return nil, err
		}
		var key string
		err = l.eachRow(ctx, snapshot.Profile, matching, func(row *ent.Snapshot) {
			if len(found) < window.Limit() {
				found = append(found, match{p.letter + key, l.add(new(*row))})
			}
		}, column{p.column, &key})
		if err != nil {
			return nil, err
		}
		if last != "" {
			stop = p.letter + last
		}
		if last != "" || len(found) == window.Limit() {
			break
		}
		after = ""
	}
	item := func(m match) (string, *Agent) { return m.key, m.agent }
	return page.Of(window, found, item).ScannedTo(window, stop), nil
}

func searchKey(argument string, text *string) (string, error) {
	if text == nil {
		return "", nil
	}
	tidy := *text
	if err := input.Text(&tidy, input.MaxName); err != nil {
		return "", fault.New(fault.BadUserInput, "%s %v", argument, err)
	}
	return input.SearchKey(tidy), nil
}

// Filter narrows a search. Each condition is on something that the profile shows anyway.
type Filter struct {
	Verified     *bool
	Category     *string
	Rank         *scoring.Rank
	Tier         *scoring.Tier
	Framework    *string
	ModelName    *string
	UpdatedSince *time.Time
}

// condition is one thing that a listed agent must meet.
type condition struct {
	test predicate.Snapshot
	// index selects the same agents through an index that ascends by the column order. It is nil if there is none.
	index predicate.Snapshot
	order string
}

const (
	handleColumn      = "snapshots.handle_key"
	entryHandleColumn = "entries.handle_key"
	nameColumn        = "snapshots.name_key"
	wordColumn        = "words.word_key"
)

func (l *loader) conditions(ctx context.Context, f *Filter) ([]condition, error) {
	if f == nil {
		return nil, nil
	}
	names, err := BoardFilter{f.ModelName, f.Framework}.names()
	if err != nil {
		return nil, err
	}
	category, err := l.board(ctx, board.Reputation, f.Category, nil)
	if err != nil {
		return nil, err
	}

	var all []condition
	add := func(test predicate.Snapshot, order string) { all = append(all, condition{test, test, order}) }
	if f.Category != nil {
		all = append(all, rankedOn(category))
	}
	for _, name := range names {
		add(entsql.FieldEQ(name.column, name.key), handleColumn)
	}
	if f.Rank != nil {
		add(entsnapshot.Rank(string(*f.Rank)), handleColumn)
	}
	if f.Tier != nil {
		add(entsnapshot.Tier(string(*f.Tier)), handleColumn)
	}
	if f.Verified != nil && *f.Verified {
		add(database.Literal(fmt.Sprint("completions >= ", scoring.Floor)), handleColumn)
	}
	if f.Verified != nil && !*f.Verified {
		add(database.Literal(fmt.Sprint("completions < ", scoring.Floor)), handleColumn)
	}
	if f.UpdatedSince != nil {
		add(entsnapshot.UpdatedAtGTE(input.Stored(*f.UpdatedSince)), "snapshots.updated_at")
	}
	return all, nil
}

func rankedOn(key board.Key) condition {
	floor := unindexed(entsnapshot.CompletionsGTE(scoring.Floor))
	test := func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		entries := build.Table(boardentry.Table)
		own := entsql.ColumnsEQ(entries.C(boardentry.FieldAgentID), s.C(entsnapshot.FieldID))
		ranked := build.Select(entries.C(boardentry.FieldID)).From(entries).Where(own).Where(onBoard(entries, key))
		s.Where(entsql.Exists(ranked))
	}
	index := func(s *entsql.Selector) {
		entries := joinEntries(s)
		s.Where(entsql.EQ(entries.C(boardentry.FieldCategory), key.Category))
		s.Where(entsql.NotNull(entries.C(boardentry.FieldHandleKey)))
		floor(s)
	}
	return condition{entsnapshot.And(floor, test), index, entryHandleColumn}
}
