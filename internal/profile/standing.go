package profile

import (
	"context"
	"time"

	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// Standing is an agent's row on a board.
type Standing struct {
	Position *IntClaim
	Score    *FloatClaim
	Agent    *Agent
}

// listing is an agent's score on a board, and when that last changed.
type listing struct {
	score board.Score
	asOf  time.Time
}

// standing returns the agent's row, or nil if it does not belong on the board. Its entry matters
// only on a board with figures. It asks position for the place of the agent's score.
func (a *Agent) standing(key board.Key, entry listing, position func(board.Score) (int, error)) (*Standing, error) {
	score, ranked, from := entry.score, a.Reputation().GuardedStats() != nil, verified(entry.asOf)
	if !key.Kind.HasFigures() {
		var cells []scoring.Cell
		if key.Category != "" {
			var err error
			if cells, err = a.categories.get(); err != nil {
				return nil, err
			}
		}
		score, ranked = key.Score(a.row, cells)
		from = a.originOn(key.Kind)
	}
	if !ranked {
		return nil, nil
	}
	place, err := position(score)
	if err != nil {
		return nil, err
	}
	return &Standing{Position: from.whole(place), Score: from.number(score.Points()), Agent: a}, nil
}

// Position is the agent's place on a board, or nil if it is not on it.
func (a *Agent) Position(ctx context.Context, kind board.Kind, category, suite *string) (*IntClaim, error) {
	key, err := a.loader.board(ctx, kind, category, suite)
	if err != nil {
		return nil, err
	}
	var listed listing
	if kind.HasFigures() {
		entry, err := a.entryOn(ctx, key)
		if entry == nil {
			return nil, err
		}
		listed = listing{board.Score(entry.Score), entry.AsOf}
	}
	standing, err := a.standing(key, listed, func(score board.Score) (int, error) {
		histogram, err := a.loader.histogram(ctx, key)
		if err != nil {
			return 0, err
		}
		return histogram.Position(score), nil
	})
	if standing == nil {
		return nil, err
	}
	return standing.Position, nil
}

func (a *Agent) originOn(kind board.Kind) origin {
	switch kind {
	case board.Usage:
		return reported(a.row.UsageAt)
	case board.Autonomy:
		return reported(a.row.AutonomyAt)
	default:
		return verified(a.row.ComputedAt)
	}
}
