package profile

import (
	"context"
	"strings"

	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
)

// A search is two index ranges in a row. A cursor's first letter says which it is in.
const (
	byHandle = "h"
	byName   = "n"
)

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
	l := d.newLoader(ctx)
	conditions, err := l.conditions(ctx, filter)
	if err != nil {
		return nil, err
	}
	afterHandle, inHandles := strings.CutPrefix(window.After, byHandle)
	afterName, inNames := strings.CutPrefix(window.After, byName)
	if !inHandles && !inNames && window.After != "" {
		return nil, page.ErrBadCursor
	}

	stop, phase := "", byHandle
	if !inNames {
		afterName = ""
		if stop, err = l.scan(ctx, depth, span{handleColumn, prefix, afterHandle}, conditions, window.Limit()); err != nil {
			return nil, err
		}
	}
	if prefix != "" && len(l.rows) < window.Limit() && stop == "" {
		phase, conditions = byName, append(conditions, condition{test: entsnapshot.Not(span{prefix: prefix}.on(handleColumn))})
		if stop, err = l.scan(ctx, depth, span{nameColumn, prefix, afterName}, conditions, window.Limit()); err != nil {
			return nil, err
		}
		l.rows = l.rows[:min(len(l.rows), window.Limit())]
	}
	if stop != "" {
		stop = phase + stop
	}
	return page.Of(window, l.views, func(view *Agent) (string, *Agent) {
		handle := input.Key(view.Handle())
		if strings.HasPrefix(handle, prefix) {
			return byHandle + handle, view
		}
		return byName + snapshot.NameKey(view.DisplayName().Value(), handle), view
	}).ScannedTo(window, stop), nil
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
