package arena

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/ent/configuration"
	"github.com/agentrepute/repute/ent/hold"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// These keep other writers' wait short, however few or many agents hold the results.
const (
	erasuresPerChunk = 2000
	agentsPerErasure = 200
)

// eraseRun erases some of a deleted run's results, or else of the costs that it added, or else the run itself.
func eraseRun(ctx context.Context, tx *database.Tx, of *ent.Job) error {
	held, err := tx.Job.Query().Where(job.ID(of.ID)).Modify(tx.ForUpdate()).Select(job.FieldID).Ints(ctx)
	if len(held) == 0 {
		return err // another process has finished it
	}
	next := func(query *ent.MatchResultQuery) ([]*ent.MatchResult, error) {
		return query.Limit(erasuresPerChunk).Select(matchresult.FieldAttemptID, matchresult.FieldAgentID).All(ctx)
	}
	erase := eraseResults
	results, err := next(tx.MatchResult.Query().Where(below(matchresult.FieldRunID, of.SubjectID, math.MaxInt)).
		Order(matchresult.ByRunID(), matchresult.ByID()))
	if err == nil && len(results) == 0 {
		erase = eraseCosts
		results, err = next(tx.MatchResult.Query().Where(matchresult.CostRunID(of.SubjectID)))
	}
	if err != nil {
		return err
	}
	if len(results) > 0 {
		attempts, err := lockForErasure(ctx, tx, results)
		if err != nil {
			return err
		}
		return erase(ctx, tx, of.SubjectID, attempts)
	}
	return usecase.Exec(ctx,
		tx.Hold.Delete().Where(hold.RunID(of.SubjectID)).Exec,
		tx.Configuration.Delete().Where(configuration.RunID(of.SubjectID)).Exec,
		tx.Job.Delete().Where(job.ID(of.ID)).Exec,
		tx.Run.Delete().Where(run.ID(of.SubjectID)).Exec)
}

// lockForErasure is lockAttempts for the first agents of some results. It reads only what erasing needs.
func lockForErasure(ctx context.Context, tx *database.Tx, results []*ent.MatchResult) ([]*ent.Attempt, error) {
	var ids []int
	agentIDs := map[int]bool{}
	for _, result := range results {
		if len(agentIDs) == agentsPerErasure && !agentIDs[result.AgentID] {
			break
		}
		ids, agentIDs[result.AgentID] = append(ids, result.AttemptID), true
	}
	agents, err := tx.LockAgents(ctx, agent.IDIn(slices.Collect(maps.Keys(agentIDs))...))
	if err != nil {
		return nil, err
	}
	attempts, err := tx.Attempt.Query().Where(attempt.IDIn(ids...)).
		WithChallenge(func(q *ent.ChallengeQuery) { q.Select(publish.ChallengeFields...) }).
		WithResults(func(q *ent.MatchResultQuery) {
			q.Order(matchresult.ByNumber()).Select(matchresult.FieldNumber, matchresult.FieldRunID,
				matchresult.FieldScore, matchresult.FieldCost, matchresult.FieldCostRunID,
				matchresult.FieldCompletedAt, matchresult.FieldVoidReason)
		}).
		Select(attempt.FieldAgentID, attempt.FieldEnvironment).All(ctx)
	return linkAttempts(attempts, agents), err
}

// eraseResults takes a run's results from locked attempts, and erases those that are left with none.
func eraseResults(ctx context.Context, tx *database.Tx, runID int, attempts []*ent.Attempt) error {
	var changes []publish.Change
	var lost []*ent.Attempt // whose last result goes
	var results, emptied, restored, erroredAgain []int
	for _, of := range attempts {
		kept, erased := splitByRun(of.Edges.Results, runID)
		for _, result := range erased {
			results = append(results, result.ID)
		}
		last := latestResult(of)
		if !slices.Contains(erased, last) {
			continue // a later run's retry stands
		}
		lost = append(lost, of)
		if len(kept) == 0 {
			emptied, changes = append(emptied, of.ID), append(changes, publish.Removed{Attempt: of})
			continue
		}
		last = kept[len(kept)-1]
		if last.Score == nil {
			erroredAgain = append(erroredAgain, of.ID)
		}
		if IsReplaced(last) {
			restored, changes = append(restored, last.ID), append(changes, publish.Judged{MatchResult: last})
		}
	}
	leaving, err := scoresLeaving(ctx, tx, runID, lost)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(results, erasuresPerChunk) { // an attempt can have any number of corrections
		if _, err := tx.MatchResult.Delete().Where(matchresult.IDIn(ids...)).Exec(ctx); err != nil {
			return err
		}
	}
	err = usecase.Exec(ctx,
		tx.Attempt.Delete().Where(attempt.IDIn(emptied...)).Exec,
		tx.MatchResult.Update().Where(matchresult.IDIn(restored...)).ClearVoidReason().Save,
		tx.Attempt.Update().Where(attempt.IDIn(erroredAgain...)).SetStatus(attempt.StatusERRORED).Save)
	if err != nil {
		return err
	}
	return publish.Apply(ctx, tx, append(leaving, changes...)...)
}

// scoresLeaving erases the completions that some attempts still have.
// It takes all of an agent's scores in a run out of its figures with the first chunk that holds one of them.
// Chunk by chunk, the steps of its totals could show single scores, and break up blocks.
func scoresLeaving(ctx context.Context, tx *database.Tx, runID int, attempts []*ent.Attempt) ([]publish.Change, error) {
	attemptOf := indexBy(attempts, func(of *ent.Attempt) int { return of.ID })
	completions, err := tx.Completion.Query().Where(completion.IDIn(slices.Collect(maps.Keys(attemptOf))...)).
		Order(completion.ByID()).Select(completion.FieldWithdrawn).All(ctx)
	if err != nil {
		return nil, err
	}
	leaving, agents := map[publish.Change]bool{}, map[int]*ent.Agent{}
	var firsts []*ent.Attempt // of each agent, whose score in the run stands
	for _, row := range completions {
		of := attemptOf[row.ID]
		leaving[publish.ScoreErased{Agent: of.Edges.Agent, AttemptID: of.ID}] = true
		if !row.Withdrawn && agents[of.AgentID] == nil && input.OrZero(latestResult(of).RunID) == runID {
			agents[of.AgentID], firsts = of.Edges.Agent, append(firsts, of)
		}
	}
	for chunk := range database.Batches(firsts) {
		var args []any
		for _, of := range chunk {
			args = append(args, of.AgentID, of.ID, runID)
		}
		query := "SELECT a.agent_id, a.id FROM " + database.Values(len(chunk), "bigint", "bigint", "bigint") + " AS k" +
			tx.Lookup("attempts", "a", "a.agent_id = k.column1 AND a.id >= k.column2") +
			tx.Lookup("match_results", "r", "r.attempt_id = a.id AND r.void_reason IS NULL") +
			"WHERE r.run_id = k.column3"
		var agentID, id int
		err := database.EachRow(ctx, tx.Client, query, args, []any{&agentID, &id}, func() {
			leaving[publish.ScoreErased{Agent: agents[agentID], AttemptID: id}] = true
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Keys(leaving)), nil
}

// eraseCosts takes the costs that a run added from locked attempts' results.
func eraseCosts(ctx context.Context, tx *database.Tx, runID int, attempts []*ent.Attempt) error {
	var changes []publish.Change
	var results []int
	for _, of := range attempts {
		for _, result := range of.Edges.Results {
			if input.OrZero(result.CostRunID) == runID {
				result.Cost = nil
				results, changes = append(results, result.ID), append(changes, publish.Costed{MatchResult: result})
			}
		}
	}
	err := tx.MatchResult.Update().Where(matchresult.IDIn(results...)).ClearCost().ClearCostRunID().Exec(ctx)
	if err != nil {
		return err
	}
	return publish.Apply(ctx, tx, changes...)
}

// splitByRun takes an attempt's results in order. A judge's correction has no run, and goes with the result before it.
func splitByRun(results []*ent.MatchResult, runID int) (others, inRun []*ent.MatchResult) {
	side := &others
	for _, result := range results {
		if result.RunID != nil {
			side = &others
			if *result.RunID == runID {
				side = &inRun
			}
		}
		*side = append(*side, result)
	}
	return others, inRun
}
