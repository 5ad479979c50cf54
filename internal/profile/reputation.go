package profile

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

// Reputation is the platform-verified part of a profile.
type Reputation Agent

// BelowFloor reports whether the agent has too few completions for stats.
func (r *Reputation) BelowFloor() bool { return r.row.Completions < scoring.Floor }

// IsVerified is the opposite of BelowFloor.
func (r *Reputation) IsVerified() bool { return !r.BelowFloor() }

// BadgeKind is which side of the floor an agent is on.
type BadgeKind string

// The two badges.
const (
	BuildingReputation BadgeKind = "BUILDING_REPUTATION"
	VerifiedCompetitor BadgeKind = "VERIFIED_COMPETITOR"
)

var badgeNames = map[BadgeKind]string{
	BuildingReputation: "Building Reputation", VerifiedCompetitor: "Verified Competitor",
}

func (k BadgeKind) name() string { return badgeNames[k] }

// BadgeKind is the state. Below the floor it is dated at registration, so that it says nothing about activity.
func (r *Reputation) BadgeKind() *BadgeKindClaim {
	if r.BelowFloor() {
		return &BadgeKindClaim{BuildingReputation, BadgeKind.name, verified(r.row.RegisteredAt)}
	}
	return &BadgeKindClaim{VerifiedCompetitor, BadgeKind.name, verified(r.row.ComputedAt)}
}

// Badge is BadgeKind as text.
func (r *Reputation) Badge() *StringClaim {
	kind := r.BadgeKind()
	return kind.text(kind.Text())
}

// GuardedStats is the floor guard: the one way from a profile to its competition stats, for every caller and route.
// Storage holds no figures below the floor either, but this holds even if a snapshot is wrong.
func (r *Reputation) GuardedStats() *ReputationStats {
	if r.BelowFloor() {
		return nil
	}
	return &ReputationStats{(*Agent)(r)}
}

// ReputationStats is the figures of a verified agent. No other package can fill one in, or convert a profile to one.
type ReputationStats struct{ agent *Agent }

func (s *ReputationStats) origin() origin { return verified(s.agent.row.ComputedAt) }

// stored picks one field out of the stored scoring.Reputation. Decoding all of them would cost far more.
func (s *ReputationStats) stored(field string) gjson.Result {
	return gjson.Get(s.agent.row.Reputation, field)
}

func (s *ReputationStats) whole(field string) *IntClaim {
	return s.origin().whole(int(s.stored(field).Int()))
}

// ParticipationCount counts eligible attempts.
func (s *ReputationStats) ParticipationCount() *IntClaim { return s.whole("Participation") }

// CompletionCount counts the scores that stand.
func (s *ReputationStats) CompletionCount() *IntClaim {
	return s.origin().whole(s.agent.row.Completions)
}

// WaitingCount counts those of them that the averages do not cover yet.
func (s *ReputationStats) WaitingCount() *IntClaim { return s.whole("Waiting") }

// ConsistencyScore is how steady the scores are.
func (s *ReputationStats) ConsistencyScore() *IntClaim { return s.whole("Consistency") }

// ProvenScore is what ranks agents.
func (s *ReputationStats) ProvenScore() *FloatClaim { return s.origin().number(s.agent.row.Proven) }

// AverageScore is the mean score.
func (s *ReputationStats) AverageScore() *FloatClaim {
	return s.origin().number(s.stored("Average").Num)
}

// LastComputedAt is when the figures last changed.
func (s *ReputationStats) LastComputedAt() time.Time { return s.agent.row.ComputedAt }

// CategoryStrengths is the breakdown by category.
func (s *ReputationStats) CategoryStrengths() ([]*Cell, error) {
	stored, err := s.agent.categories.of(s.agent.row.Reputation)
	return each(stored.Categories, s.cell), err
}

// InCategory is one of them, or nil. It first passes the cost of decoding all to charge, whose error ends it.
func (s *ReputationStats) InCategory(
	ctx context.Context, name string, charge func(context.Context, int) error,
) (*Cell, error) {
	const bytesPerCost = 250 // about four categories
	if err := charge(ctx, len(s.agent.row.Reputation)/bytesPerCost); err != nil {
		return nil, err
	}
	stored, err := s.agent.categories.of(s.agent.row.Reputation)
	i := slices.IndexFunc(stored.Categories, func(cell scoring.Cell) bool { return cell.Name == name })
	if key := input.CategoryKey(name); i < 0 {
		i = slices.IndexFunc(stored.Categories, func(c scoring.Cell) bool { return input.CategoryKey(c.Name) == key })
	}
	if i < 0 {
		return nil, err
	}
	return s.cell(stored.Categories[i]), nil
}

// RecentForm is the breakdown by month, windowed by the time of the read.
func (s *ReputationStats) RecentForm() ([]*Cell, error) {
	months, err := snapshot.Decode[[]scoring.Cell](s.stored("Months").Raw)
	return each(scoring.RecentForm(months, s.agent.loader.now), s.cell), err
}

// HistoryPoint is the released completions up to the end of a month.
type HistoryPoint struct {
	Month       string
	Count       *IntClaim
	ProvenScore *FloatClaim
}

// History is how the proven score came about, oldest first.
func (s *ReputationStats) History() ([]*HistoryPoint, error) {
	points, err := snapshot.Decode[[]scoring.HistoryPoint](s.stored("History").Raw)
	return each(points, func(point scoring.HistoryPoint) *HistoryPoint {
		return &HistoryPoint{point.Month, s.origin().whole(point.Count), s.origin().number(point.Proven)}
	}), err
}

// Cell is one category or month.
type Cell struct {
	Name         string
	Count        *IntClaim
	AverageScore *FloatClaim

	cell scoring.Cell
}

// ProvenScore is a category's score on its board, or nil if the agent is not on it.
func (c *Cell) ProvenScore() *FloatClaim {
	if proven, ranked := c.cell.ProvenScore(); ranked {
		return c.Count.number(proven)
	}
	return nil
}

func (s *ReputationStats) cell(cell scoring.Cell) *Cell {
	return &Cell{cell.Name, s.origin().whole(cell.Count), s.origin().number(*cell.Average), cell}
}
