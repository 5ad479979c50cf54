package profile

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/facet"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// Site is the totals of all that is public.
type Site struct {
	AgentCount, VerifiedAgentCount, ChallengeCount, CompletionCount int
}

// Site adds up the rows of the totals.
func (d *Directory) Site(ctx context.Context) (*Site, error) {
	rows, err := d.db.Read.Total.Query().All(ctx)
	site := &Site{}
	for _, row := range rows {
		site.AgentCount += row.Agents
		site.VerifiedAgentCount += row.VerifiedAgents
		site.ChallengeCount += row.Challenges
		site.CompletionCount += row.Completions
	}
	return site, err
}

// Facet is a model or framework that a visible agent names.
type Facet struct {
	Name       string
	AgentCount int
	key        string
}

// Models lists the models by name.
func (d *Directory) Models(ctx context.Context, request page.Request) (*page.Connection[*Facet], error) {
	return d.facets(ctx, request, facet.KindModel, snapshot.ModelName)
}

// Frameworks lists the frameworks by name.
func (d *Directory) Frameworks(ctx context.Context, request page.Request) (*page.Connection[*Facet], error) {
	return d.facets(ctx, request, facet.KindFramework, snapshot.Framework)
}

// facets spells each name as the first of its agents by handle does.
func (d *Directory) facets(
	ctx context.Context, request page.Request, kind facet.Kind, field snapshot.TextField,
) (*page.Connection[*Facet], error) {
	window, err := request.Window("facet " + string(kind))
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf(`SELECT name_key, agents, coalesce((
			SELECT texts -> '%s' ->> 'value' FROM snapshots WHERE %s_key = facets.name_key
			ORDER BY %[2]s_key, handle_key LIMIT 1), name_key)
		FROM facets WHERE kind = $1 AND name_key > $2 ORDER BY name_key LIMIT $3`, field, kind)
	var next Facet
	var rows []Facet
	err = database.EachRow(ctx, d.db.Read, query, []any{string(kind), window.After, window.Limit()},
		[]any{&next.key, &next.AgentCount, &next.Name}, func() { rows = append(rows, next) })
	return page.Of(window, rows, func(row Facet) (string, *Facet) { return row.key, &row }), err
}

// Category is a category whose board has an agent.
type Category struct {
	Name       string `sql:"category"`
	AgentCount int    `sql:"sum"`
}

// Categories lists the categories by name.
func (d *Directory) Categories(ctx context.Context, request page.Request) (*page.Connection[*Category], error) {
	window, err := request.Window("categories")
	if err != nil {
		return nil, err
	}
	rows, err := d.boardSizes(ctx, board.Reputation, scorecount.CategoryGT(window.After), window.Limit())
	return page.Of(window, rows, func(row *Category) (string, *Category) { return row.Name, row }), err
}

// boardSizes counts the agents on the first boards of a kind that match and are not empty.
func (d *Directory) boardSizes(
	ctx context.Context, kind board.Kind, where predicate.ScoreCount, limit int,
) (rows []*Category, err error) {
	err = d.db.Read.ScoreCount.Query().Where(scorecount.Board(string(kind)), where, scorecount.AgentsGT(0)).
		Order(scorecount.ByCategory()).Limit(limit).
		GroupBy(scorecount.FieldCategory).Aggregate(ent.As(ent.Sum(scorecount.FieldAgents), "sum")).Scan(ctx, &rows)
	return rows, err
}

// Category returns the category that a name means, or nil unless its board has an agent.
func (d *Directory) Category(ctx context.Context, name string) (*Category, error) {
	if err := input.Category(&name); err != nil {
		return nil, fault.New(fault.BadUserInput, "name %v", err)
	}
	name, err := board.FindCategory(ctx, d.db.Read, name, board.Public)
	if err != nil {
		return nil, err
	}
	rows, err := d.boardSizes(ctx, board.Reputation, scorecount.Category(name), 1)
	return cmp.Or(rows...), err
}
