package publish

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// recountStale adds up sums from nothing. For a write, that does a job's work early for the agents that it meets.
func (b *batch) recountStale(ctx context.Context, tx *database.Tx) error {
	before := map[int]ent.Agent{}
	for id, u := range b.updates {
		for suiteID := range u.SuiteSums {
			u.stale = u.stale || b.suites[suiteID] != nil && b.suites[suiteID].Stale
		}
		if u.stale {
			before[id] = *u.Agent
		}
	}
	if len(before) == 0 {
		return nil
	}
	counted, err := replay(ctx, tx, slices.Collect(maps.Keys(before)))
	if err != nil {
		return err
	}
	maps.Copy(b.suites, counted.suites)
	if err := b.recountCompletions(ctx, tx, counted); err != nil {
		return err
	}
	for id, old := range before {
		u := b.updates[id]
		u.SuiteSums, u.scored = counted.updates[id].SuiteSums, !b.rebuilding
		u.summed = !b.rebuilding || u.moved || u.InBlocks != old.InBlocks || !sameSums(u.Sums, old.Sums) || !maps.Equal(u.SuiteSums, old.SuiteSums)
	}
	return nil
}

func sameSums(a, b scoring.Record) bool {
	return a.Attempts == b.Attempts && a.Overall == b.Overall &&
		maps.Equal(a.Categories, b.Categories) && maps.Equal(a.Months, b.Months)
}

// replay returns a batch of each attempt and standing result of some agents, with their attempts and suites added up.
func replay(ctx context.Context, tx *database.Tx, ids []int) (*batch, error) {
	b := newBatch()
	b.corrected = map[int]bool{}
	for _, id := range ids {
		b.of(&ent.Agent{ID: id})
	}
	var (
		at          = &ent.Challenge{}
		of          = &ent.Attempt{Edges: ent.AttemptEdges{Challenge: at}}
		result      = &ent.MatchResult{Edges: ent.MatchResultEdges{Attempt: of}}
		completedAt sql.NullTime
		stale       bool // not in the challenge, where it would keep its attempts out of the sums
	)
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = id
	}
	err := database.EachRow(ctx, tx.Client, `
		SELECT a.id, a.agent_id, a.environment, c.id, c.category, coalesce(c.organization_id, 0), c.retired, c.stale, r.score, r.cost, r.completed_at
		FROM attempts AS a
		JOIN challenges AS c ON c.id = a.challenge_id
		LEFT JOIN match_results AS r ON r.attempt_id = a.id AND r.void_reason IS NULL
		WHERE a.agent_id IN `+database.Values(len(ids), "bigint"),
		args,
		[]any{&result.AttemptID, &of.AgentID, &of.Environment, &at.ID, &at.Category, &at.OrganizationID, &at.Retired, &stale, &result.Score, &result.Cost, &completedAt},
		func() {
			of.Edges.Agent, result.CompletedAt = b.updates[of.AgentID].Agent, completedAt.Time
			b.corrected[at.ID] = stale
			Entered{of}.addTo(b)
			Judged{result}.addTo(b)
		})
	if err != nil {
		return nil, err
	}
	suitesOf, err := b.loadSuites(ctx, tx)
	b.sumSuites(suitesOf, b.judged, (*scoring.SuiteRecord).Add)
	return b, err
}

// recountBoards corrects the histograms and totals by what they are off. That amount
// is read in one statement, and concurrent writers do not change it.
func recountBoards(ctx context.Context, db *database.DB, checkOnly bool, found func(Difference)) error {
	off, err := miscountedBuckets(ctx, db.Read)
	if err != nil {
		return err
	}
	for _, b := range bucketsInOrder(off) {
		subject, part := fmt.Sprintf("%s %s", b.Kind, b.Category), "count"
		if b.Kind.IsBoard() {
			subject, part = "board "+subject, fmt.Sprint("count at ", b.score.Points())
		}
		found(Difference{strings.TrimSpace(subject), []string{fmt.Sprintf("%s is off by %+d", part, -off[b])}})
	}
	if checkOnly || len(off) == 0 {
		return nil
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		// The stamp's lock keeps two recomputes from both applying the correction.
		if err := restamp(ctx, tx); err != nil {
			return err
		}
		off, err := miscountedBuckets(ctx, tx.Client)
		if err != nil {
			return err
		}
		tx.MarkPublic()
		return addCounts(ctx, tx, off)
	})
}

func miscountedBuckets(ctx context.Context, client *ent.Client) (map[bucket]int, error) {
	var b bucket
	var count int
	off := map[bucket]int{}
	return off, database.EachRow(ctx, client, `
		SELECT board, category, score, sum(agents) FROM (
			SELECT board, category, score, count(*) AS agents FROM board_entries GROUP BY board, category, score
			UNION ALL SELECT $1, '', 0, count(*) FROM snapshots
			UNION ALL SELECT $2, '', 0, count(*) FROM snapshots WHERE completions >= $3
			UNION ALL SELECT $4, '', 0, coalesce(sum(completions), 0) FROM snapshots WHERE completions >= $3
			UNION ALL SELECT $5, '', 0, count(*) FROM challenges WHERE organization_id IS NULL AND NOT retired
			UNION ALL SELECT $6, model_key, 0, count(*) FROM snapshots WHERE model_key IS NOT NULL GROUP BY model_key
			UNION ALL SELECT $7, framework_key, 0, count(*) FROM snapshots WHERE framework_key IS NOT NULL GROUP BY framework_key
			UNION ALL SELECT board, category, CASE WHEN board IN ($1, $2, $4, $5) THEN 0 ELSE score END, -agents FROM score_counts
		) AS sides GROUP BY board, category, score HAVING sum(agents) <> 0`,
		[]any{board.Agents, board.VerifiedAgents, scoring.Floor, board.Completions, board.Challenges, board.Models, board.Frameworks},
		[]any{&b.Kind, &b.Category, &b.score, &count}, func() { off[b] = count })
}
