package profile

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// Leaderboard is one page of a board.
type Leaderboard struct {
	Edges    []*LeaderboardEdge
	PageInfo page.Info
	rows     boardRows
	fromTop  bool // of a whole board, so that the rows give their own positions
}

// LeaderboardEdge is one row of a board.
type LeaderboardEdge struct {
	page.Place
	Position *IntClaim
	Score    *FloatClaim
	Agent    *Agent
	asOf     time.Time // of its entry, on a board with figures
}

// TotalCount is the number of agents on the whole board.
func (b *Leaderboard) TotalCount(ctx context.Context) (int, error) {
	l, key := b.rows.loader, b.rows.key
	if key.Kind == board.Suite && len(b.Edges) == 0 {
		if visible, err := l.suite(ctx, key.Category); visible == nil {
			return 0, err
		}
	}
	if b.fromTop && key.Kind != board.Usage { // or else the histogram is at hand
		return l.totalsByBoard.load(key, func() (int, error) { return board.Count(ctx, l.directory.db.Read, key) })
	}
	histogram, err := l.histogram(ctx, key)
	if err != nil {
		return 0, err
	}
	return histogram.Total(), nil
}

// Nodes returns the agents alone.
func (b *Leaderboard) Nodes() []*Agent {
	return each(b.Edges, func(edge *LeaderboardEdge) *Agent { return edge.Agent })
}

// Leaderboard returns a page of a board, best first. Around, if given, is the handle of the agent to centre it on.
func (d *Directory) Leaderboard(
	ctx context.Context, choice BoardChoice, around *string, request page.TwoWayRequest,
) (*Leaderboard, error) {
	placed := input.OrZero(request.After) != "" || input.OrZero(request.Before) != "" || request.Last != nil
	if around != nil && placed {
		return nil, fault.New(fault.BadUserInput, "around cannot be given with after, before or last")
	}
	return d.newLoader(ctx).leaderboard(ctx, choice, around, request, snapshot.Profile)
}

// BoardRevision is the Revision of a board's first page. It reads no profiles.
func (d *Directory) BoardRevision(ctx context.Context, choice BoardChoice, first *int) (uint64, error) {
	b, err := d.newLoader(ctx).leaderboard(ctx, choice, nil, page.TwoWayRequest{First: first}, snapshot.Identity)
	if err != nil {
		return 0, err
	}
	return b.Revision(ctx)
}

func (l *loader) leaderboard(
	ctx context.Context, choice BoardChoice, around *string, request page.TwoWayRequest, depth snapshot.Depth,
) (*Leaderboard, error) {
	names, err := input.OrZero(choice.Filter).names()
	if err != nil {
		return nil, err
	}
	key, err := l.board(ctx, choice.Kind, choice.Category, choice.Suite)
	if err != nil {
		return nil, err
	}
	r, err := request.Range(string(key.Kind) + " " + key.Category)
	if err != nil {
		return nil, err
	}
	b := &Leaderboard{rows: boardRows{l, key, names}}
	if around != nil {
		var found bool
		if r.After, found, err = b.rows.centreOn(ctx, *around, r.Size); !found || err != nil {
			return b, err
		}
	}
	listed, err := b.rows.read(ctx, r, snapshot.Identity)
	if depth == snapshot.Profile && slices.ContainsFunc(listed, func(row listing) bool { return !row.cached }) {
		listed, err = b.rows.readProfiles(ctx, r) // all of them, so that the page is from one moment
	}
	if err != nil {
		return nil, err
	}
	cut := page.OfRange(r, listed, func(row listing) (string, listing) { return row.sortKey, row })
	b.fromTop = len(names) == 0 && r.After == "" && !r.Backward
	if err := b.addEdges(ctx, cut.Edges); err != nil {
		return nil, err
	}
	b.PageInfo = cut.PageInfo
	return b, b.rows.lookBeyond(ctx, r, &b.PageInfo)
}

// addEdges takes positions from the histogram, unless the rows give their own.
func (b *Leaderboard) addEdges(ctx context.Context, edges []page.Edge[listing]) error {
	l, key := b.rows.loader, b.rows.key
	previous, position := board.Score(-1), 0
	b.Edges, l.rows = make([]*LeaderboardEdge, 0, len(edges)), slices.Grow(l.rows, len(edges))
	for i, edge := range edges {
		score, _ := board.SplitSortKey(edge.Node.sortKey)
		if !b.fromTop {
			histogram, err := l.histogram(ctx, key)
			if err != nil {
				return err
			}
			position = histogram.Position(score)
		} else if score != previous {
			previous, position = score, i+1
		}
		row, asOf := edge.Node.row, edge.Node.asOf.Time
		from := originOn(key.Kind, row, asOf)
		b.Edges = append(b.Edges,
			&LeaderboardEdge{edge.Place, from.whole(position), from.number(score.Points()), l.add(row), asOf})
	}
	return nil
}

var revisionSeed = maphash.MakeSeed()

// Revision tells one state of the page from another, within this process.
func (b *Leaderboard) Revision(ctx context.Context) (uint64, error) {
	total, err := b.TotalCount(ctx)
	state := fmt.Appendln(nil, total, b.PageInfo.HasNextPage)
	for _, edge := range b.Edges {
		state = fmt.Appendln(state, edge.Place, edge.Position.value, edge.Agent.Revision(), edge.asOf.UnixMicro())
	}
	return maphash.Bytes(revisionSeed, state), err
}

// Position is the agent's place on a board, or nil if it is not on it.
func (a *Agent) Position(ctx context.Context, board board.Kind, category, suite *string) (*IntClaim, error) {
	key, err := a.loader.board(ctx, board, category, suite)
	if err != nil {
		return nil, err
	}
	score, asOf, err := a.scoreOn(ctx, key)
	if score == nil {
		return nil, err
	}
	histogram, err := a.loader.histogram(ctx, key)
	if err != nil {
		return nil, err
	}
	return originOn(key.Kind, a.row, asOf).whole(histogram.Position(*score)), nil
}

// scoreOn is nil if the agent is not on the board. Only a board with figures costs a statement, and has a time.
func (a *Agent) scoreOn(ctx context.Context, key board.Key) (_ *board.Score, asOf time.Time, _ error) {
	if key.Kind.HasFigures() {
		entry, err := a.entryOn(ctx, key)
		if entry == nil || a.Reputation().BelowFloor() {
			return nil, asOf, err
		}
		return new(board.Score(entry.Score)), entry.AsOf, nil
	}
	var cells []scoring.Cell
	if key.Category != "" {
		stored, err := a.categories.of(a.row.Reputation)
		if err != nil {
			return nil, asOf, err
		}
		for _, cell := range stored.Categories {
			if cell.Name == key.Category {
				cells = append(cells, cell)
			}
		}
	}
	if score, ranked := board.Scores(a.row, cells)[key]; ranked {
		return &score, asOf, nil
	}
	return nil, asOf, nil
}

// originOn takes the time of the agent's entry, which only a board with figures has.
func originOn(kind board.Kind, row *ent.Snapshot, entryAsOf time.Time) origin {
	switch kind {
	case board.Usage:
		return reported(row.UsageAt)
	case board.Autonomy:
		return reported(row.AutonomyAt)
	case board.Reputation:
		return verified(row.ComputedAt)
	default:
		return verified(entryAsOf)
	}
}
