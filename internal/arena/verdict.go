package arena

import (
	"context"
	"maps"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

const maxLanes = 20

// VerdictInput is a verdict as a judge sends it.
type VerdictInput struct {
	Score       *float64
	Errored     bool
	Lanes       []*LaneScore
	CostUSD     *float64
	EvidenceURL string
}

// LaneScore is a partial score.
type LaneScore struct {
	Lane  string
	Score float64
}

// Verdict is a checked verdict. A nil Score means that the harness failed.
type Verdict struct {
	Score       *scoring.Score
	Lanes       map[string]scoring.Score
	Cost        *int64 // from input.Cost
	EvidenceURL *string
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
	if in.CostUSD != nil {
		cost, err := input.Cost(*in.CostUSD)
		problems.Check(err, at.To("costUsd")...)
		verdict.Cost = &cost
	}
	problems.Check(input.Evidence(&in.EvidenceURL), at.To("evidenceUrl")...)
	verdict.EvidenceURL = nilIfEmpty(in.EvidenceURL)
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

// repeats reports whether a stored result says the same. A cost or a link on only one side is no difference.
func (v Verdict) repeats(row *ent.MatchResult) bool {
	sameCost := v.Cost == nil || row.Cost == nil || *v.Cost == *row.Cost
	sameLink := v.EvidenceURL == nil || row.EvidenceURL == nil || *v.EvidenceURL == *row.EvidenceURL
	return sameCost && sameLink && input.Same(v.Score, row.Score) && maps.Equal(v.Lanes, row.Lanes)
}

func (v Verdict) status() attempt.Status {
	if v.Score == nil {
		return attempt.StatusERRORED
	}
	return attempt.StatusJUDGED
}

// addTo gives an attempt its next result, which is not stored yet. If the attempt was open, that is a forfeit.
func (v Verdict) addTo(of *ent.Attempt, completedAt time.Time) *ent.MatchResult {
	result := &ent.MatchResult{
		AttemptID: of.ID, Number: 1, Score: v.Score, Lanes: v.Lanes, Cost: v.Cost, CompletedAt: completedAt,
		EvidenceURL: v.EvidenceURL, Forfeited: of.Status == attempt.StatusOPEN,
		Edges: ent.MatchResultEdges{Attempt: of},
	}
	if latest := latestResult(of); latest != nil {
		result.Number = latest.Number + 1 // not the count, since deleting a run can erase the first
	}
	of.Status, of.Edges.Results = v.status(), append(of.Edges.Results, result)
	return result
}

func insertResults(ctx context.Context, tx *database.Tx, results []*ent.MatchResult) error {
	rows := make([][]any, len(results))
	for i, result := range results {
		var lanes any
		if len(result.Lanes) > 0 {
			encoded, err := snapshot.Encode(result.Lanes)
			if err != nil {
				return err
			}
			lanes = encoded
		}
		var organizationID, challengeID any
		of := result.Edges.Attempt
		if at := of.Edges.Challenge; at.OrganizationID != 0 && of.Environment == attempt.EnvironmentPRODUCTION {
			organizationID, challengeID = at.OrganizationID, at.ID
		}
		rows[i] = []any{
			result.AttemptID, result.Number, result.Score, lanes, result.Cost, result.CostRunID, result.EvidenceURL,
			result.Forfeited, result.CompletedAt.UTC(), result.VoidReason, result.RunID, result.Provisional,
			of.AgentID, organizationID, challengeID,
		}
	}
	columns := []string{
		matchresult.FieldAttemptID, matchresult.FieldNumber, matchresult.FieldScore,
		matchresult.FieldLanes, matchresult.FieldCost, matchresult.FieldCostRunID, matchresult.FieldEvidenceURL,
		matchresult.FieldForfeited, matchresult.FieldCompletedAt,
		matchresult.FieldVoidReason, matchresult.FieldRunID, matchresult.FieldProvisional,
		matchresult.FieldAgentID, matchresult.FieldPrivateOrganizationID, matchresult.FieldPrivateChallengeID,
	}
	return tx.Queue(ctx, matchresult.Table, columns, rows)
}
