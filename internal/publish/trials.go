package publish

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// pair is an agent at a challenge.
type pair struct{ agentID, challengeID int }

// trial is a completion.
type trial struct {
	pair
	attemptID   int // rises in the order of arrival
	completedAt time.Time
	score       scoring.Score
	cost        *int64
	category    string // not in those that are read back for a suite
}

func trialOf(result *ent.MatchResult) trial {
	of := result.Edges.Attempt.Edges
	return trial{pair{of.Agent.ID, of.Challenge.ID}, result.AttemptID, result.CompletedAt, *result.Score, result.Cost, of.Challenge.Category}
}

// byPair groups trials, with each pair's in the order in which they count.
func byPair(trials []trial) map[pair][]trial {
	slices.SortFunc(trials, func(a, b trial) int {
		return cmp.Or(a.completedAt.Compare(b.completedAt), cmp.Compare(a.attemptID, b.attemptID))
	})
	groups := map[pair][]trial{}
	for _, t := range trials {
		groups[t.pair] = append(groups[t.pair], t)
	}
	return groups
}

// sumFirst adds up the first trials of one pair. Later ones never count, so retrying only the failures gains nothing.
func sumFirst(limit int, trials []trial) (sums scoring.SuiteRecord) {
	for _, t := range trials[:min(limit, len(trials))] {
		sums.Challenges = 1
		sums.Results++
		sums.ScoreSum += int64(t.score)
		if t.cost != nil {
			sums.Costs++
			sums.CostSum += *t.cost
		}
	}
	return sums
}

// standingScore matches a result r that gives its attempt a score.
const standingScore = "r.void_reason IS NULL AND r.score IS NOT NULL"

// storedTrials reads the trials that stand for some pairs, whose challenges are public.
func storedTrials(ctx context.Context, tx *database.Tx, pairs []pair) (trials []trial, _ error) {
	for chunk := range database.Batches(pairs) {
		var args []any
		for _, p := range chunk {
			args = append(args, p.challengeID, p.agentID)
		}
		var t trial
		err := database.EachRow(ctx, tx.Client,
			"SELECT a.agent_id, a.challenge_id, a.id, r.completed_at, r.score, r.cost FROM "+database.Values(len(chunk), "bigint", "bigint")+" AS pairs"+
				tx.Lookup("attempts", "a", "a.challenge_id = pairs.column1 AND a.agent_id = pairs.column2 AND a.environment = '"+string(countedEnvironment)+"'")+
				tx.Lookup("match_results", "r", "r.attempt_id = a.id AND "+standingScore),
			args, []any{&t.agentID, &t.challengeID, &t.attemptID, &t.completedAt, &t.score, &t.cost},
			func() { trials = append(trials, t) })
		if err != nil {
			return nil, err
		}
	}
	return trials, nil
}
