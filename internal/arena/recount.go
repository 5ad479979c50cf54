package arena

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// scheduleSuite starts a job that recounts the entrants of a suite that is new, changed or deleted.
func scheduleSuite(ctx context.Context, tx *database.Tx, suiteID int) error {
	tx.MarkPublic()
	if err := replaceJob(ctx, tx, job.KindRecountSuite, suiteID); err != nil {
		return err
	}
	return publish.PauseResults(ctx, tx)
}

// correctChallenges lets change retire, restore, move or reveal some public challenges. Call it after LockSuites.
// Their ids ascend, as all writers lock them.
// It marks them stale, and their suites too if a size changes. One job serves all that are, and starts over.
func correctChallenges(
	ctx context.Context, tx *database.Tx, ids []int, change func(*ent.ChallengeUpdate) *ent.ChallengeUpdate,
) error {
	tx.MarkPublic()
	// First, since a chunk of that job may be waiting for an agent whose writer needs a challenge.
	if err := replaceJob(ctx, tx, job.KindRecountChallenges, 0); err != nil {
		return err
	}
	for chunk := range slices.Chunk(ids, input.MaxBatch) {
		// Whoever adds an attempt shares this lock.
		// So it commits before the job looks for entrants, or else sees the mark.
		_, err := tx.Challenge.Query().Where(challenge.IDIn(chunk...)).Order(challenge.ByID()).
			Modify(tx.ForUpdate()).Select(challenge.FieldID).Ints(ctx)
		if err != nil {
			return err
		}
		before, err := suiteSizes(ctx, tx, chunk)
		if err != nil {
			return err
		}
		if err := change(tx.Challenge.Update().Where(challenge.IDIn(chunk...))).SetStale(true).Exec(ctx); err != nil {
			return err
		}
		if err := resizeSuites(ctx, tx, chunk, before); err != nil {
			return err
		}
	}
	return publish.PauseResults(ctx, tx)
}

type suiteSize struct{ all, secret int }

func (s suiteSize) with(at *ent.Challenge) suiteSize {
	return suiteSize{s.all + input.OneIf(!at.Retired), s.secret + input.OneIf(!at.Retired && at.Secret)}
}

// suiteSizes is what some challenges add to the sizes of their suites, by suite id.
func suiteSizes(ctx context.Context, tx *database.Tx, challengeIDs []int) (map[int]suiteSize, error) {
	members, err := tx.SuiteMember.Query().Where(suitemember.ChallengeIDIn(challengeIDs...)).
		WithChallenge(func(q *ent.ChallengeQuery) { q.Select(publish.ChallengeFields...) }).All(ctx)
	sizes := map[int]suiteSize{}
	for _, member := range members {
		sizes[member.SuiteID] = sizes[member.SuiteID].with(member.Edges.Challenge)
	}
	return sizes, err
}

func resizeSuites(ctx context.Context, tx *database.Tx, challengeIDs []int, before map[int]suiteSize) error {
	after, err := suiteSizes(ctx, tx, challengeIDs)
	for id, size := range after {
		if err == nil && size != before[id] {
			err = tx.Suite.UpdateOneID(id).AddSize(size.all - before[id].all).
				AddSecretSize(size.secret - before[id].secret).SetStale(true).Exec(ctx)
		}
	}
	return err
}

// The entrants of a suite, and of all that is stale. Both are scalar subqueries, so that no planner
// gathers all the entrants for each chunk.
const (
	suiteEntrants = `(SELECT 1 FROM attempts AS a CROSS JOIN suite_members AS m
		WHERE a.agent_id = agents.id AND m.challenge_id = a.challenge_id AND m.suite_id = %d LIMIT 1) = 1`
	staleEntrants = `(SELECT 1 FROM attempts AS a WHERE a.agent_id = agents.id AND (
		a.challenge_id + 0 IN (SELECT id FROM challenges WHERE stale) OR
		a.challenge_id + 0 IN (
			SELECT challenge_id FROM suite_members WHERE suite_id IN (SELECT id FROM suites WHERE stale))) LIMIT 1) = 1`
)

// recount counts a job's next entrants, or finishes it if none is left.
// It does nothing if another process has moved the job on.
func recount(ctx context.Context, db *database.DB, of *ent.Job) error {
	entrants := staleEntrants
	if of.Kind == job.KindRecountSuite {
		entrants = fmt.Sprintf(suiteEntrants, of.SubjectID)
	}
	ids, err := publish.NextChunk(ctx, db, of.LastID, database.Literal(entrants))
	if err != nil {
		return err
	}
	unmoved := job.And(job.ID(of.ID), job.LastID(of.LastID))
	return db.Write(ctx, func(tx *database.Tx) error {
		if len(ids) > 0 {
			if won, err := tx.Job.Update().Where(unmoved).SetLastID(ids[len(ids)-1]).Save(ctx); won == 0 {
				return err
			}
			return recountAgents(ctx, tx, ids)
		}
		if err := publish.LockSuites(ctx, tx); err != nil {
			return err
		}
		if won, err := tx.Job.Delete().Where(unmoved).Exec(ctx); won == 0 {
			return err
		}
		if of.Kind == job.KindRecountSuite {
			return finishSuite(ctx, tx, of.SubjectID)
		}
		err := usecase.Exec(ctx,
			tx.Challenge.Update().Where(database.Literal("stale")).SetStale(false).Save,
			tx.Suite.Update().Where(suite.Stale(true)).SetStale(false).Save)
		if err != nil {
			return err
		}
		return publish.RequestFit(ctx, tx)
	})
}

func recountAgents(ctx context.Context, tx *database.Tx, ids []int) error {
	agents, err := tx.LockAgents(ctx, agent.IDIn(ids...))
	if err != nil {
		return err
	}
	due := collect(agents, func(row *ent.Agent) publish.Change { return publish.Due{Agent: row} })
	return publish.Apply(ctx, tx, due...)
}

func finishSuite(ctx context.Context, tx *database.Tx, id int) error {
	row, err := tx.Suite.Get(ctx, id)
	if err != nil || row.State == suite.StateReady {
		return err
	}
	if row.State == suite.StateCounting {
		// The whole board shows at once. A second pass then renews the entrants' revisions, for subscribers.
		if err := row.Update().SetState(suite.StateReady).Exec(ctx); err != nil {
			return err
		}
		return scheduleSuite(ctx, tx, id)
	}
	if err := publish.DropBoard(ctx, tx, row); err != nil {
		return err
	}
	return usecase.Exec(ctx,
		tx.SuiteMember.Delete().Where(suitemember.SuiteID(id)).Exec,
		tx.Suite.Delete().Where(suite.ID(id)).Exec)
}
