package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// OrganizationStanding is a member's figures at an organization's private challenges.
type OrganizationStanding struct {
	Agent                     *Agent
	Position, CompletionCount *IntClaim
	ProvenScore, AverageScore *FloatClaim
}

// rankedMember is a standing before it has a profile.
type rankedMember struct {
	scoring.Reputation
	id, position int
	sortKey      string
}

// An organization's size adds to an operation's cost, but never so much that its standings cannot be read at all.
const privateRowsPerCost, maxOrganizationCost = 10, 150_000

// OrganizationStandings ranks an organization's visible members, for a caller that is known to be inside it.
// It first passes the cost of that to charge, whose error ends it.
func (d *Directory) OrganizationStandings(
	ctx context.Context, of *ent.Organization, category *string, request page.Request,
	charge func(context.Context, int) error,
) (*page.Connection[*OrganizationStanding], error) {
	key, err := board.Parse(board.Reputation, category, nil)
	if err != nil {
		return nil, err
	}
	window, err := request.Window("organization " + of.SlugKey + " " + key.Category)
	if err != nil {
		return nil, err
	}
	var size int
	err = database.EachRow(ctx, d.db.Read, fmt.Sprintf(selectOrganizationSize, of.ID), nil, []any{&size}, func() {})
	if err := cmp.Or(err, charge(ctx, min(size/privateRowsPerCost, maxOrganizationCost))); err != nil {
		return nil, err
	}
	members, err := d.rankMembers(ctx, of.ID, key.Category)
	if err != nil {
		return nil, err
	}
	members = slices.DeleteFunc(members, func(m rankedMember) bool { return m.sortKey <= window.After })
	members = members[:min(len(members), window.Limit())]

	l := d.newLoader(ctx)
	agents, err := l.read(ctx, entsnapshot.IDIn(each(members, func(m rankedMember) int { return m.id })...))
	agentOf, from := indexBy(agents, func(a *Agent) int { return a.row.ID }), verified(l.now)
	listed := page.Of(window, members, func(m rankedMember) (string, rankedMember) { return m.sortKey, m })
	return page.Convert(listed, func(m rankedMember) (*OrganizationStanding, bool) {
		return &OrganizationStanding{
			Agent: agentOf[m.id], Position: from.whole(m.position), CompletionCount: from.whole(m.Completions),
			ProvenScore: from.number(m.Proven), AverageScore: from.number(m.Average),
		}, agentOf[m.id] != nil // it may have been hidden between the statements
	}), err
}

// The organization's id is written into these, so that PostgreSQL plans for its size.
const (
	// A member takes about as long as 20 results, and a challenge as 5.
	selectOrganizationSize = `SELECT
		(SELECT count(*) FROM match_results WHERE private_organization_id = %[1]d AND void_reason IS NULL) +
		(SELECT count(*) FROM memberships WHERE organization_id = %[1]d) * 20 +
		(SELECT count(*) FROM challenges WHERE organization_id = %[1]d) * 5`
	// Both databases check NOT IN against a set. With IN, they may walk each pair of a result and a challenge.
	selectMemberTallies = `SELECT s.id, s.handle_key, t.completions, t.total, t.squares FROM (
		SELECT agent_id, count(*) AS completions, sum(score) AS total, sum(score * score) AS squares
		FROM match_results
		WHERE private_organization_id = %[1]d AND void_reason IS NULL AND score IS NOT NULL
			AND private_challenge_id NOT IN (SELECT id FROM challenges
				WHERE organization_id = %[1]d AND (retired OR $1 NOT IN ('', category) AND category_key <> $2))
		GROUP BY agent_id) AS t`
)

// rankMembers returns those at or above the floor, in a board's order. An empty category stands for all.
// Any spelling matches, since one challenge may have the organization's own and the next a public one.
func (d *Directory) rankMembers(ctx context.Context, organizationID int, category string) ([]rankedMember, error) {
	query := fmt.Sprintf(selectMemberTallies+
		d.db.Lookup("memberships", "m", "m.agent_id = t.agent_id AND m.organization_id = %[1]d")+
		d.db.Lookup("snapshots", "s", "s.id = m.agent_id"), organizationID) // a hidden agent has none
	var (
		members   []rankedMember
		id        int
		handleKey string
		tally     scoring.Tally
	)
	fields := []any{&id, &handleKey, &tally.Count, &tally.Sum, &tally.SumSquares}
	err := database.EachRow(ctx, d.db.Read, query, []any{category, input.CategoryKey(category)}, fields, func() {
		if figures, ranked := scoring.ScoreReputation(scoring.Record{Overall: tally}); ranked {
			sortKey := board.SortKey(board.ScoreOf(figures.Proven), handleKey)
			members = append(members, rankedMember{Reputation: figures, id: id, sortKey: sortKey})
		}
	})
	slices.SortFunc(members, func(a, b rankedMember) int { return cmp.Compare(a.sortKey, b.sortKey) })
	for i := range members {
		members[i].position = i + 1
		if i > 0 && members[i].Proven == members[i-1].Proven {
			members[i].position = members[i-1].position
		}
	}
	return members, err
}
