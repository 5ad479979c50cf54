package entries

import (
	"context"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/ent/configuration"
	"github.com/agentrepute/repute/ent/hold"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/matchresult"
	"github.com/agentrepute/repute/ent/membership"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// attemptsPerChunk keeps other writers' wait short.
const attemptsPerChunk = 2000

// These are SQL conditions on an attempt. The first spells out an index's.
const (
	awaitsVerdict   = "status <> 'JUDGED' AND status <> 'ERRORED'"
	ofOrganizations = `status IN ('JUDGED', 'ERRORED') AND EXISTS (
		SELECT 1 FROM challenges WHERE challenges.id = challenge_id AND organization_id IS NOT NULL)`
)

// Erase removes what a locked, deleted agent has done in the arena, and returns the changes that are left to publish.
// It leaves most of a long history to a job. With keepPrivate, organizations keep its results.
func Erase(ctx context.Context, tx *database.Tx, of *ent.Agent, keepPrivate bool) ([]publish.Change, error) {
	err := usecase.Exec(ctx,
		tx.Hold.Delete().Where(hold.AgentID(of.ID)).Exec,
		tx.Configuration.Delete().Where(configuration.AgentID(of.ID)).Exec,
		tx.Membership.Delete().Where(membership.AgentID(of.ID)).Exec)
	if err != nil {
		return nil, err
	}
	// All of these go now, so that none is leased or forfeited.
	unjudged, err := eraseAttempts(ctx, tx, of.ID, awaitsVerdict)
	if err != nil {
		return nil, err
	}
	work := &ent.Job{Kind: job.KindEraseAgent, SubjectID: of.ID}
	if keepPrivate {
		work.Kind = job.KindEraseAgentInPublic
	}
	changes, err := eraseChunk(ctx, tx, work)
	return append(unjudged, changes...), err
}

// EraseMore does the next chunk of a job that Erase has left.
func EraseMore(ctx context.Context, tx *database.Tx, of *ent.Job) error {
	if _, err := tx.LockAgents(ctx, agent.ID(of.SubjectID)); err != nil {
		return err
	}
	if won, err := tx.Job.Delete().Where(job.ID(of.ID)).Exec(ctx); won == 0 {
		return err // another process has done this chunk
	}
	changes, err := eraseChunk(ctx, tx, of)
	if err != nil {
		return err
	}
	return publish.Apply(ctx, tx, changes...)
}

// eraseChunk erases a locked agent's next attempts, and stores a job for the rest.
func eraseChunk(ctx context.Context, tx *database.Tx, of *ent.Job) ([]publish.Change, error) {
	agentID := of.SubjectID
	ids, err := tx.Attempt.Query().Where(attempt.AgentID(agentID), attempt.IDGT(of.LastID)).
		Order(attempt.ByID()).Limit(attemptsPerChunk).IDs(ctx)
	if err != nil {
		return nil, err
	}
	var changes []publish.Change
	if len(ids) > 0 {
		condition := "attempts.id IN " + database.List(ids)
		if of.Kind == job.KindEraseAgentInPublic {
			condition += " AND NOT (" + ofOrganizations + ")"
		}
		if changes, err = eraseAttempts(ctx, tx, agentID, condition); err != nil {
			return nil, err
		}
	}
	if len(ids) == attemptsPerChunk {
		return changes, tx.Job.Create().SetKind(of.Kind).SetSubjectID(agentID).SetLastID(ids[len(ids)-1]).Exec(ctx)
	}
	// While organizations keep its results, erasing its owner must still find it.
	nothingKept := database.Literal(fmt.Sprintf("NOT EXISTS (SELECT 1 FROM attempts WHERE agent_id = %d)", agentID))
	return changes, usecase.Exec(ctx,
		tx.Completion.Delete().Where(completion.AgentID(agentID)).Exec, // those of a run that was erased meanwhile
		tx.Agent.Update().Where(agent.ID(agentID), nothingKept).ClearOwnerID().Save)
}

// eraseAttempts erases those of an agent's attempts that meet an SQL condition, and returns what their runs lose.
func eraseAttempts(ctx context.Context, tx *database.Tx, agentID int, condition string) ([]publish.Change, error) {
	condition = fmt.Sprintf("attempts.agent_id = %d AND %s", agentID, condition)
	ids := "SELECT id FROM attempts WHERE " + condition
	var changes []publish.Change
	var c publish.RunResized
	err := database.EachRow(ctx, tx.Client, "SELECT r.run_id, -count(*) FROM ("+ids+") AS a"+
		tx.Lookup("match_results", "r", "r.attempt_id = a.id")+"WHERE r.run_id IS NOT NULL GROUP BY r.run_id",
		nil, []any{&c.RunID, &c.By}, func() { changes = append(changes, c) })
	if err != nil {
		return nil, err
	}
	return changes, usecase.Exec(ctx,
		tx.MatchResult.Delete().Where(database.Literal(tx.Among(matchresult.FieldAttemptID, ids))).Exec,
		tx.Completion.Delete().Where(database.Literal(tx.Among(completion.FieldID, ids))).Exec,
		tx.Attempt.Delete().Where(database.Literal(condition)).Exec)
}
