package profile

import (
	"context"

	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// Standing is an agent's row on a board.
type Standing struct {
	Position *IntClaim
	Score    *FloatClaim
	Agent    *Agent
}

// Standing returns the agent's row, or nil if it does not belong on the board.
// It asks position for the place of the agent's score.
func (a *Agent) Standing(key board.Key, position func(board.Score) (int, error)) (*Standing, error) {
	var cells []scoring.Cell
	if key.Category != "" {
		var err error
		if cells, err = snapshot.Decode[[]scoring.Cell](a.row.Categories); err != nil {
			return nil, err
		}
	}
	score, ranked := key.Score(a.row, cells)
	if !ranked {
		return nil, nil
	}
	place, err := position(score)
	if err != nil {
		return nil, err
	}
	from := a.originOn(key.Kind)
	return &Standing{Position: from.whole(place), Score: from.number(score.Points()), Agent: a}, nil
}

// Position is the agent's place on a board, or nil if it is not on it.
func (a *Agent) Position(ctx context.Context, kind board.Kind, category *string) (*IntClaim, error) {
	key, err := board.Parse(kind, category)
	if err != nil {
		return nil, err
	}
	standing, err := a.Standing(key, func(score board.Score) (int, error) {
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
