package publish

import (
	"context"

	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
)

// ChallengeFields are all that Apply reads of a challenge.
var ChallengeFields = []string{challenge.FieldCategory, challenge.FieldOrganizationID, challenge.FieldRetired, challenge.FieldStale}

// ScheduleChallenge comes just before a public challenge is retired, restored or moved, and after LockSuites. It marks
// the challenge stale, and its suites too if they grow or shrink. One job serves all that are, and starts over.
func ScheduleChallenge(ctx context.Context, tx *database.Tx, id, suitesGrowBy int) error {
	tx.MarkPublic()
	// First, since a chunk of that job may be waiting for an agent whose writer needs the challenge.
	if _, err := tx.Job.Delete().Where(job.SuiteIDIsNil(), job.RunIDIsNil(), job.Words(false), job.Disclosure(false)).Exec(ctx); err != nil {
		return err
	}
	// Whoever adds an attempt shares this lock. So it commits before the job looks for entrants, or else sees the mark.
	if _, err := tx.Challenge.Query().Where(challenge.ID(id)).Modify(tx.ForUpdate()).Select(challenge.FieldID).Ints(ctx); err != nil {
		return err
	}
	if err := tx.Challenge.Update().Where(challenge.ID(id)).SetStale(true).Exec(ctx); err != nil {
		return err
	}
	if suitesGrowBy != 0 {
		ids, err := tx.SuiteMember.Query().Where(suitemember.ChallengeID(id)).Select(suitemember.FieldSuiteID).Ints(ctx)
		if err != nil {
			return err
		}
		if err := tx.Suite.Update().Where(suite.IDIn(ids...)).AddSize(suitesGrowBy).SetStale(true).Exec(ctx); err != nil {
			return err
		}
	}
	return startPass(ctx, tx, tx.Job.Create())
}

// staleEntrants has the form of entrantsOf, for the same reason.
var staleEntrants predicate.Agent = database.Literal(`(SELECT 1 FROM attempts AS a WHERE a.agent_id = agents.id AND (
	a.challenge_id + 0 IN (SELECT id FROM challenges WHERE stale) OR
	a.challenge_id + 0 IN (SELECT challenge_id FROM suite_members WHERE suite_id IN (SELECT id FROM suites WHERE stale))) LIMIT 1) = 1`)

func finishChallenges(ctx context.Context, tx *database.Tx) error {
	if err := tx.Challenge.Update().Where(database.Literal("stale")).SetStale(false).Exec(ctx); err != nil {
		return err
	}
	if err := tx.Suite.Update().Where(suite.Stale(true)).SetStale(false).Exec(ctx); err != nil {
		return err
	}
	return stampFitRequest(ctx, tx)
}
