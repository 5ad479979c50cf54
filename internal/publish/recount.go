package publish

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// recountStale starts the stale agents from their whole history, as if the write had voided
// every result and judged those that stand.
func (b *batch) recountStale(ctx context.Context, tx *database.Tx) error {
	var keys []key
	var ids []any
	for id, u := range b.updates {
		if u.stale {
			keys, ids = append(keys, key{agentID: id}), append(ids, id)
		}
	}
	if keys == nil {
		return nil
	}
	if err := b.read(ctx, tx, keys, tx.Lookup("completions", "c", "c.agent_id = k.column1")); err != nil {
		return err
	}
	for _, k := range keys {
		u := b.updates[k.agentID]
		old := *u.Agent
		u.Sums, u.SuiteSums = scoring.Record{Attempts: old.Sums.Attempts}, map[int]scoring.SuiteRecord{}
		u.SuitePasses = map[int]scoring.Passes{}
		u.count(asStored, 1)
		u.summed = u.Outdated || !sameSums(u.Agent, &old)
		u.entered, u.judged, u.voided = -old.Sums.Attempts, nil, slices.Collect(maps.Keys(u.completions))
		u.applyVerdicts()
		u.voided, u.erased = nil, nil
	}
	ofAgents := "a.agent_id IN " + database.Values(len(ids), "bigint")
	err := b.eachAttempt(ctx, tx, ofAgents, ids, func(result *ent.MatchResult) {
		of := result.Edges.Attempt
		Entered{of}.addTo(b)
		if Counts(result, of) { // at once, since a list of them all would be a third copy of the history
			b.updates[of.AgentID].judge(completionOf(result))
		}
	})
	if err != nil {
		return err
	}
	return b.readSuites(ctx, tx)
}

func sameSums(one, other *ent.Agent) bool {
	a, b := one.Sums, other.Sums
	return a.Waiting == b.Waiting && a.InBlocks == b.InBlocks && a.Overall == b.Overall &&
		maps.Equal(a.Categories, b.Categories) && maps.Equal(a.Months, b.Months) &&
		maps.Equal(one.SuiteSums, other.SuiteSums) && maps.EqualFunc(one.SuitePasses, other.SuitePasses, maps.Equal)
}

// A score is left out while its run is being erased, or while an import holds it and it has no completion.
const selectAttempts = `
	SELECT a.id, a.agent_id, a.environment, c.id, c.category, coalesce(c.organization_id, 0), c.retired, c.secret,
		r.number, r.cost, r.completed_at, CASE
			WHEN (SELECT deleted FROM runs WHERE id = r.run_id) THEN NULL
			WHEN NOT EXISTS (SELECT 1 FROM holds
				WHERE agent_id = a.agent_id AND run_id = r.run_id AND first_attempt_id <= a.id
					AND expires_at IS NOT NULL) THEN r.score
			WHEN EXISTS (SELECT 1 FROM completions WHERE id = a.id) THEN r.score
		END
	FROM attempts AS a
	JOIN challenges AS c ON c.id = a.challenge_id
	LEFT JOIN match_results AS r ON r.attempt_id = a.id AND r.void_reason IS NULL
	WHERE `

// eachAttempt visits some attempts of the batch's agents, each as its standing result, or as one with no score.
// The result is valid only during the visit.
func (b *batch) eachAttempt(
	ctx context.Context, tx *database.Tx, where string, args []any, visit func(*ent.MatchResult),
) error {
	var (
		at          = &ent.Challenge{}
		of          = &ent.Attempt{Edges: ent.AttemptEdges{Challenge: at}}
		result      = &ent.MatchResult{Edges: ent.MatchResultEdges{Attempt: of}}
		number      sql.NullInt32
		completedAt sql.NullTime
	)
	fields := []any{
		&result.AttemptID, &of.AgentID, &of.Environment, &at.ID,
		&at.Category, &at.OrganizationID, &at.Retired, &at.Secret,
		&number, &result.Cost, &completedAt, &result.Score,
	}
	if err := tx.Flush(ctx); err != nil { // the write's own results may be queued
		return err
	}
	return database.EachRow(ctx, tx.Client, selectAttempts+where, args, fields, func() {
		of.Edges.Agent = b.updates[of.AgentID].Agent
		result.Number, result.CompletedAt = int(number.Int32), completedAt.Time
		visit(result)
	})
}
