package arena

import (
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// StoreMatches stores the new matches of locked agents.
// It publishes them with any other changes, so it is the transaction's last step.
func StoreMatches(
	ctx context.Context, tx *database.Tx, matches []Match, changes ...publish.Change,
) ([]Outcome, error) {
	if err := rereadChallenges(ctx, tx, matches); err != nil {
		return nil, err
	}
	outcomes, err := CompareMatches(ctx, tx.Client, matches, tx.Now())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Kind == Conflict }) {
		return outcomes, ErrConflict
	}
	for _, m := range matches {
		if m.NewAgent { // it needs a snapshot even if none of its matches counts
			changes = append(changes, publish.Created{Agent: m.Agent})
		}
	}
	return outcomes, storeOutcomes(ctx, tx, outcomes, changes...)
}

// rereadChallenges brings the matches' challenges up to date, and keeps them from being corrected until the commit.
func rereadChallenges(ctx context.Context, tx *database.Tx, matches []Match) error {
	ids := slices.Collect(maps.Keys(indexBy(matches, func(m Match) int { return m.Challenge.ID })))
	rows, err := tx.Challenge.Query().Where(challenge.IDIn(ids...)).Order(challenge.ByID()).
		Modify(tx.ForKeyShare).Select(publish.ChallengeFields...).All(ctx)
	current := indexBy(rows, func(row *ent.Challenge) int { return row.ID })
	for _, m := range matches {
		if row := current[m.Challenge.ID]; row != nil {
			at := m.Challenge
			at.Category, at.Retired, at.Secret, at.Stale = row.Category, row.Retired, row.Secret, row.Stale
		}
	}
	return err
}

// storeOutcomes needs the agents and challenges locked, and no Conflict. It publishes the other changes too.
func storeOutcomes(ctx context.Context, tx *database.Tx, outcomes []Outcome, changes ...publish.Change) error {
	var arrived []*ent.Attempt
	var replaced, linked []*ent.MatchResult
	for _, outcome := range outcomes {
		result, of := outcome.Result, outcome.Result.Edges.Attempt
		if outcome.AddsEvidence {
			linked = append(linked, result)
		}
		switch outcome.Kind {
		case Fresh:
			changes = append(changes, publish.Entered{Attempt: of})
			fallthrough
		case Replaces:
			changes = append(changes, publish.Judged{MatchResult: result})
			if result.RunID != nil {
				changes = append(changes, publish.RunResized{RunID: *result.RunID, By: 1})
			}
			switch stored := storedScore(of); {
			case result != latestResult(of): // a later match in the list replaces it, and stores both
			case stored == nil:
				arrived = append(arrived, of)
			default:
				replaced = append(replaced, stored)
				changes = append(changes, publish.Voided{MatchResult: stored})
			}
		case AddsCost:
			err := tx.MatchResult.Update().Where(matchresult.ID(result.ID)).SetCost(*result.Cost).
				SetNillableCostRunID(result.CostRunID).Exec(ctx)
			if err != nil {
				return err
			}
			changes = append(changes, publish.Costed{MatchResult: result})
		case Replay, Conflict:
		}
	}
	if err := StoreEvidence(ctx, tx, linked); err != nil {
		return err
	}
	if err := replaceScores(ctx, tx, replaced); err != nil {
		return err
	}
	if err := deleteStored(ctx, tx, arrived); err != nil {
		return err
	}
	if err := insertAttempts(ctx, tx, arrived); err != nil {
		return err
	}
	return publish.Apply(ctx, tx, changes...)
}

// storedScore is an attempt's last result that was stored with a score, if any.
func storedScore(of *ent.Attempt) *ent.MatchResult {
	for _, result := range slices.Backward(of.Edges.Results) {
		if result.ID != 0 && result.Score != nil {
			return result
		}
	}
	return nil
}

// replaceScores voids some results, and adds those that follow them.
// Their attempts keep their ids, and so their blocks.
func replaceScores(ctx context.Context, tx *database.Tx, replaced []*ent.MatchResult) error {
	var voided []int
	var added []*ent.MatchResult
	for _, result := range replaced {
		of := result.Edges.Attempt
		next := slices.Index(of.Edges.Results, result) + 1
		voided = append(voided, result.ID)
		added = append(added, resultsOf(of, of.ID, next)...)
	}
	for ids := range database.Batches(voided) {
		err := tx.MatchResult.Update().Where(matchresult.IDIn(ids...)).SetVoidReason(Replaced).Exec(ctx)
		if err != nil {
			return err
		}
	}
	return insertResults(ctx, tx, added)
}

// deleteStored makes way for the attempts that are stored anew, since a score replaces their errors.
// Row ids give suites the order of arrival, in which an errored result must not hold a place.
func deleteStored(ctx context.Context, tx *database.Tx, attempts []*ent.Attempt) error {
	var stored []int
	for _, row := range attempts {
		if row.ID != 0 {
			stored = append(stored, row.ID)
		}
	}
	for ids := range database.Batches(stored) {
		err := usecase.Exec(ctx,
			tx.MatchResult.Delete().Where(matchresult.AttemptIDIn(ids...)).Exec,
			tx.Attempt.Delete().Where(attempt.IDIn(ids...)).Exec)
		if err != nil {
			return err
		}
	}
	return nil
}

// insertAttempts stores attempts with their results.
func insertAttempts(ctx context.Context, tx *database.Tx, attempts []*ent.Attempt) error {
	rows := collect(attempts, func(a *ent.Attempt) []any {
		return []any{
			a.PublicID, a.AgentID, a.ChallengeID, string(a.Environment), *a.Key, string(a.Status), a.EnteredAt.UTC(),
		}
	})
	ids, err := tx.InsertForIDs(ctx, attempt.Table, []string{
		attempt.FieldPublicID, attempt.FieldAgentID, attempt.FieldChallengeID, attempt.FieldEnvironment,
		attempt.FieldKey, attempt.FieldStatus, attempt.FieldEnteredAt,
	}, rows)
	if err != nil {
		return err
	}
	results := make([]*ent.MatchResult, 0, len(attempts))
	for i, a := range attempts {
		results = append(results, resultsOf(a, ids[i], 0)...)
	}
	return insertResults(ctx, tx, results)
}

// resultsOf readies an attempt's results, from an index on, to be stored under its id. Only the last stands.
func resultsOf(of *ent.Attempt, id, from int) (results []*ent.MatchResult) {
	for _, result := range of.Edges.Results[from:] {
		result.AttemptID = id
		if result != latestResult(of) && result.VoidReason == nil {
			result = new(*result) // its Outcome is not to look voided
			result.VoidReason = new(Replaced)
		}
		results = append(results, result)
	}
	return results
}
