package arena

import (
	"maps"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

const maxLanes = 20

// VerdictInput is a verdict as a judge sends it.
type VerdictInput struct {
	Score   *float64
	Errored bool
	Lanes   []*LaneScore
}

// LaneScore is a partial score.
type LaneScore struct {
	Lane  string
	Score float64
}

// Verdict is a checked verdict. A nil Score means that the harness failed.
type Verdict struct {
	Score *scoring.Score
	Lanes map[string]scoring.Score
}

func (in VerdictInput) check(problems *fault.Problems, at fault.Path) Verdict {
	var verdict Verdict
	if (in.Score != nil) == in.Errored {
		problems.Add(fault.Invalid, "or errored: true must be given, and not both", at.To("score")...)
	} else if in.Score != nil {
		score, err := scoring.NewScore(*in.Score)
		problems.Check(err, at.To("score")...)
		verdict.Score = &score
	}
	if len(in.Lanes) > maxLanes {
		problems.Add(fault.Invalid, "must hold at most 20 lanes", at.To("lanes")...)
		return verdict
	}
	verdict.Lanes = make(map[string]scoring.Score, len(in.Lanes))
	for i, lane := range in.Lanes {
		at := at.To("lanes").Item(i)
		problems.Check(input.Required(&lane.Lane, input.MaxName), at.To("lane")...)
		if _, repeated := verdict.Lanes[lane.Lane]; repeated {
			problems.Add(fault.Invalid, "is given twice", at.To("lane")...)
		}
		score, err := scoring.NewScore(lane.Score)
		problems.Check(err, at.To("score")...)
		verdict.Lanes[lane.Lane] = score
	}
	return verdict
}

// repeats reports whether a stored result says the same.
func (v Verdict) repeats(row *ent.MatchResult) bool {
	return same(v.Score, row.Score) && maps.Equal(v.Lanes, row.Lanes)
}

func (v Verdict) status() attempt.Status {
	if v.Score == nil {
		return attempt.StatusERRORED
	}
	return attempt.StatusJUDGED
}
