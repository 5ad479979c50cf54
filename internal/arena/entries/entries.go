// Package entries counts the attempts that agents have used, and erases a deleted agent's.
// It is the part of arena that account needs.
package entries

import (
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/usedattempt"
	"github.com/agentrepute/repute/internal/database"
)

// Used counts what maxAttempts limits, by challenge id: the entries of all the agents that an
// agent's owner has or had, or else its own.
func Used(ctx context.Context, client *ent.Client, of *ent.Agent, challengeIDs ...int) (map[int]int, error) {
	if of.OwnerID == 0 {
		return countEntries(ctx, client, attempt.AgentID(of.ID), attempt.ChallengeIDIn(challengeIDs...))
	}
	siblings, err := client.Agent.Query().Where(agent.OwnerID(of.OwnerID), agent.StateNEQ(agent.StateDeleted)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	used, err := countEntries(ctx, client, attempt.AgentIDIn(siblings...), attempt.ChallengeIDIn(challengeIDs...))
	if err != nil {
		return nil, err
	}
	former, err := client.UsedAttempt.Query().
		Where(usedattempt.OwnerID(of.OwnerID), usedattempt.ChallengeIDIn(challengeIDs...)).All(ctx)
	for _, row := range former {
		used[row.ChallengeID] += row.Count
	}
	return used, err
}

// countEntries counts the ranked attempts that agents entered themselves, unless the harness failed, by challenge id.
func countEntries(ctx context.Context, client *ent.Client, where ...predicate.Attempt) (map[int]int, error) {
	ids, err := client.Attempt.Query().Where(where...).
		Where(attempt.EnvironmentEQ(attempt.EnvironmentPRODUCTION), attempt.KeyIsNil(),
			attempt.StatusNEQ(attempt.StatusERRORED)).
		Select(attempt.FieldChallengeID).Ints(ctx)
	counts := map[int]int{}
	for _, id := range ids {
		counts[id]++
	}
	return counts, err
}

// Move leaves an owner charged for the entries of an agent that goes to another owner, or with 0 to none.
// All three are locked.
func Move(ctx context.Context, tx *database.Tx, of *ent.Agent, ownerID int) error {
	// If it has been there before, its own attempts count again.
	_, err := tx.UsedAttempt.Delete().Where(usedattempt.OwnerID(ownerID), usedattempt.AgentID(of.ID)).Exec(ctx)
	if err != nil || of.OwnerID == 0 {
		return err
	}
	counts, err := countEntries(ctx, tx.Client, attempt.AgentID(of.ID))
	if err != nil {
		return err
	}
	var rows [][]any
	for challengeID, count := range counts {
		rows = append(rows, []any{of.OwnerID, challengeID, of.ID, count})
	}
	columns := []string{
		usedattempt.FieldOwnerID, usedattempt.FieldChallengeID, usedattempt.FieldAgentID, usedattempt.FieldCount,
	}
	return tx.Insert(ctx, usedattempt.Table, columns, rows)
}
