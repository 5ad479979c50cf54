package profile

import (
	"context"
	"strings"
	"time"
	"unicode"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/predicate"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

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

// A search is two index ranges in a row. A cursor's first letter says which it is in.
const (
	byHandle = "h"
	byName   = "n"
)

// lastRune after a prefix bounds the range of the texts that start with it.
const lastRune = string(unicode.MaxRune)

// Search lists the agents whose handle starts with the text, and then those whose display name does.
func (d *Directory) Search(ctx context.Context, text *string, filter *Filter, request page.Request, depth snapshot.Depth) (*page.Connection[*Agent], error) {
	window, err := request.Window("agents")
	if err != nil {
		return nil, err
	}
	prefix, err := searchKey("search", text)
	if err != nil {
		return nil, err
	}
	where, err := filter.predicates()
	if err != nil {
		return nil, err
	}
	afterHandle, inHandles := strings.CutPrefix(window.After, byHandle)
	afterName, inNames := strings.CutPrefix(window.After, byName)
	if !inHandles && !inNames && window.After != "" {
		return nil, page.ErrBadCursor
	}

	l := d.newLoader(ctx)
	scan := func(column string, conditions ...predicate.Snapshot) error {
		return l.read(ctx, depth, entsnapshot.And(append(conditions, where...)...), ent.Asc(column), limit(window.Limit()))
	}
	if !inNames {
		afterName = ""
		if err := scan(entsnapshot.FieldHandleKey, startingWith(entsnapshot.FieldHandleKey, prefix, afterHandle)); err != nil {
			return nil, err
		}
	}
	if prefix != "" && len(l.rows) < window.Limit() {
		notListedYet := entsnapshot.Not(startingWith(entsnapshot.FieldHandleKey, prefix, ""))
		if err := scan(entsnapshot.FieldNameKey, startingWith(entsnapshot.FieldNameKey, prefix, afterName), notListedYet); err != nil {
			return nil, err
		}
		l.rows = l.rows[:min(len(l.rows), window.Limit())]
	}
	return page.Of(window, l.views, func(view *Agent) (string, *Agent) {
		handle := input.Key(view.Handle())
		if strings.HasPrefix(handle, prefix) {
			return byHandle + handle, view
		}
		return byName + snapshot.NameKey(view.DisplayName().Value(), handle), view
	}), nil
}

// startingWith is a range rather than LIKE: it uses the index in both databases, and has no wildcards to escape.
func startingWith(column, prefix, after string) predicate.Snapshot {
	from := entsql.FieldGTE(column, prefix)
	if after != "" && after >= prefix {
		from = entsql.FieldGT(column, after)
	}
	return entsnapshot.And(from, entsql.FieldLT(column, prefix+lastRune))
}

func searchKey(argument string, text *string) (string, error) {
	if text == nil {
		return "", nil
	}
	tidy := *text
	if err := input.Text(&tidy, input.MaxName); err != nil {
		return "", fault.New(fault.BadUserInput, "%s %v", argument, err)
	}
	return input.Fold(tidy), nil
}

func (f *Filter) predicates() ([]predicate.Snapshot, error) {
	if f == nil {
		return nil, nil
	}
	framework, err := searchKey("filter.framework", f.Framework)
	if err != nil {
		return nil, err
	}
	model, err := searchKey("filter.modelName", f.ModelName)
	if err != nil {
		return nil, err
	}
	category, err := board.Parse(board.Reputation, f.Category, nil)
	if err != nil {
		return nil, err
	}

	var where []predicate.Snapshot
	verified := entsnapshot.CompletionsGTE(scoring.Floor)
	if f.Verified != nil && *f.Verified {
		where = append(where, verified)
	}
	if f.Verified != nil && !*f.Verified {
		where = append(where, entsnapshot.Not(verified))
	}
	if f.Category != nil {
		where = append(where, verified, rankedOn(category))
	}
	if f.Rank != nil {
		where = append(where, entsnapshot.Rank(string(*f.Rank)))
	}
	if f.Tier != nil {
		where = append(where, entsnapshot.Tier(string(*f.Tier)))
	}
	if f.Framework != nil {
		where = append(where, entsnapshot.FrameworkKey(framework))
	}
	if f.ModelName != nil {
		where = append(where, entsnapshot.ModelKey(model))
	}
	if f.UpdatedSince != nil {
		where = append(where, entsnapshot.UpdatedAtGTE(input.Stored(*f.UpdatedSince)))
	}
	return where, nil
}

func rankedOn(key board.Key) predicate.Snapshot {
	return func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		entries := build.Table(boardentry.Table)
		own := entsql.ColumnsEQ(entries.C(boardentry.FieldAgentID), s.C(entsnapshot.FieldID))
		s.Where(entsql.Exists(build.Select(entries.C(boardentry.FieldID)).From(entries).Where(entsql.And(own, onBoard(entries, key)))))
	}
}
