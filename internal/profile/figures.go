package profile

import (
	"cmp"
	"context"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// AdjustedScore is what an agent would average on all of the site's rated challenges.
type AdjustedScore struct {
	Score, Low, High *FloatClaim
	ChallengeCount   *IntClaim
}

// SuiteStanding is an agent's figures in one suite.
type SuiteStanding struct {
	Suite                       *Suite
	Score, Low, High            *FloatClaim
	ChallengeCount, ResultCount *IntClaim
	WaitingCount                *IntClaim
	MeanCostUSD                 *FloatClaim

	loader *loader
	row    *ent.Snapshot // of its agent
}

// Adjusted is nil until a fit has found enough rated challenges.
func (s *ReputationStats) Adjusted(ctx context.Context) (*AdjustedScore, error) {
	entry, err := s.agent.entryOn(ctx, board.Key{Kind: board.Adjusted})
	if entry == nil {
		return nil, err
	}
	view, err := s.agent.loader.newStanding(entry, s.agent.row, nil)
	return &AdjustedScore{view.Score, view.Low, view.High, view.ChallengeCount}, err
}

// Suite is the standing in one suite, or nil.
func (s *ReputationStats) Suite(ctx context.Context, slug string) (*SuiteStanding, error) {
	key := board.Key{Kind: board.Suite, Category: input.Key(slug)}
	of, err := s.agent.loader.suite(ctx, key.Category)
	if of == nil {
		return nil, err
	}
	entry, err := s.agent.entryOn(ctx, key)
	if entry == nil {
		return nil, err
	}
	return s.agent.loader.newStanding(entry, s.agent.row, of)
}

// Suites lists the standings by slug.
func (s *ReputationStats) Suites(
	ctx context.Context, first *int, after *string,
) (*page.Connection[*SuiteStanding], error) {
	window, err := page.Request{First: first, After: after}.Window("standings")
	if err != nil {
		return nil, err
	}
	byAgent, err := s.agent.loader.suiteStandings(ctx, window)
	item := func(view *SuiteStanding) (string, *SuiteStanding) { return view.Suite.key(), view }
	return page.Of(window, byAgent[s.agent.row.ID], item), err
}

func (l *loader) newStanding(entry *ent.BoardEntry, row *ent.Snapshot, of *Suite) (*SuiteStanding, error) {
	figures, err := snapshot.Decode[board.Figures](entry.Figures)
	from := verified(entry.AsOf)
	view := &SuiteStanding{
		Suite: of, Score: from.number(figures.Score), Low: from.number(figures.Low), High: from.number(figures.High),
		ChallengeCount: from.whole(figures.ChallengeCount), ResultCount: from.whole(figures.ResultCount),
		WaitingCount: from.whole(figures.WaitingCount), loader: l, row: row,
	}
	if figures.MeanCostUSD != nil {
		view.MeanCostUSD = from.number(*figures.MeanCostUSD)
	}
	return view, err
}

// PassAll is pass^k, or nil if the suite has fewer trials or keeps its results from the reader.
func (s *SuiteStanding) PassAll(ctx context.Context, k int) (*FloatClaim, error) {
	if k < 1 {
		return nil, fault.New(fault.BadUserInput, "k must be at least 1")
	}
	if !s.Suite.showsResultsOf(s.row) {
		return nil, nil
	}
	l := s.loader
	agents, err := l.passes.load(struct{}{}, func() (map[int]*ent.Agent, error) {
		rows, err := l.directory.db.Read.Agent.Query().Where(agent.IDIn(each(l.rows, rowID)...)).
			Select(agent.FieldSuitePasses).All(ctx)
		return indexBy(rows, func(row *ent.Agent) int { return row.ID }), err
	})
	passes := input.OrZero(agents[s.row.ID]).SuitePasses[s.Suite.rowID]
	chance, ok := passes.PassAll(k, scoring.SuiteRules{Size: s.Suite.ChallengeCount, Trials: s.Suite.Trials})
	if !ok || err != nil {
		return nil, err
	}
	return s.Score.number(min(chance, 100)), nil // a suite can shrink ahead of its recount
}

func rowID(row *ent.Snapshot) int { return row.ID }

// entryOn returns the agent's entry on a board with figures, or nil.
func (a *Agent) entryOn(ctx context.Context, key board.Key) (*ent.BoardEntry, error) {
	l := a.loader
	byAgent, err := l.entriesByBoard.load(key, func() (map[int]*ent.BoardEntry, error) {
		ids := each(l.rows, rowID)
		onBoard := func(s *entsql.Selector) { s.Where(l.onVisibleBoard(s.Table(), key)) }
		rows, err := l.directory.db.Read.BoardEntry.Query().Where(boardentry.AgentIDIn(ids...), onBoard).All(ctx)
		return indexBy(rows, func(row *ent.BoardEntry) int { return row.AgentID }), err
	})
	return byAgent[a.row.ID], err
}

// suiteStandings returns each agent's next standings, with one index range each.
func (l *loader) suiteStandings(ctx context.Context, window page.Window) (map[int][]*SuiteStanding, error) {
	return l.standingsByWindow.load(window, func() (map[int][]*SuiteStanding, error) {
		entries, err := l.directory.db.Read.BoardEntry.Query().Where(l.nextStandings(window)).
			Order(boardentry.ByCategory()).All(ctx)
		if err != nil || len(entries) == 0 {
			return nil, err
		}
		keys := each(entries, func(entry *ent.BoardEntry) string { return entry.Category })
		rows, err := l.suites().Where(suite.SlugKeyIn(slices.Compact(keys)...)).All(ctx)
		suites, agents := indexBy(l.newSuites(rows), (*Suite).key), indexBy(l.rows, rowID)
		byAgent := map[int][]*SuiteStanding{}
		for _, entry := range entries {
			if of := suites[entry.Category]; of != nil { // or else it was withdrawn between the statements
				view, unreadable := l.newStanding(entry, agents[entry.AgentID], of)
				byAgent[entry.AgentID], err = append(byAgent[entry.AgentID], view), cmp.Or(err, unreadable)
			}
		}
		return byAgent, err
	})
}

func (l *loader) nextStandings(window page.Window) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		build := l.directory.db.Builder()
		var all *entsql.Selector
		for _, row := range l.rows {
			next := build.Select(boardentry.FieldID).From(build.Table(boardentry.Table)).Where(entsql.And(
				entsql.EQ(boardentry.FieldAgentID, row.ID), entsql.EQ(boardentry.FieldBoard, string(board.Suite)),
				entsql.GT(boardentry.FieldCategory, window.After),
				l.suiteExists(entsql.ColumnsEQ(suite.FieldSlugKey, boardentry.FieldCategory)),
			)).OrderBy(boardentry.FieldCategory).Limit(window.Limit())
			if own := build.Select(boardentry.FieldID).From(next.As("next")); all == nil {
				all = own
			} else {
				all.UnionAll(own)
			}
		}
		s.Where(entsql.In(s.C(boardentry.FieldID), all))
	}
}
