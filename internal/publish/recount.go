package publish

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// recountRecords adds up the agents' eligible attempts from nothing, one row at a time. The ids ascend.
func recountRecords(ctx context.Context, client *ent.Client, ids []int) (map[int]*scoring.Record, error) {
	rows, err := client.QueryContext(ctx, `
		SELECT a.agent_id, c.category, r.score, r.completed_at
		FROM attempts AS a
		JOIN challenges AS c ON c.id = a.challenge_id
		LEFT JOIN match_results AS r ON r.attempt_id = a.id AND r.void_reason IS NULL
		WHERE a.agent_id BETWEEN $1 AND $2 AND a.environment = 'PRODUCTION' AND c.organization_id IS NULL`,
		ids[0], ids[len(ids)-1])
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	records := make(map[int]*scoring.Record, len(ids))
	for _, id := range ids {
		records[id] = &scoring.Record{}
	}
	for rows.Next() {
		var (
			id          int
			category    string
			score       sql.Null[scoring.Score]
			completedAt sql.NullTime
		)
		if err := rows.Scan(&id, &category, &score, &completedAt); err != nil {
			return nil, err
		}
		record, wanted := records[id]
		if !wanted {
			continue
		}
		record.Attempts++
		if score.Valid {
			record.Add(category, completedAt.Time, score.V)
		}
	}
	return records, rows.Err()
}

// recountBoards corrects the histograms by what they are off. That amount
// is read in one statement, and concurrent writers do not change it.
func recountBoards(ctx context.Context, db *database.DB, checkOnly bool, found func(Difference)) error {
	off, err := miscountedBars(ctx, db.Read)
	if err != nil {
		return err
	}
	for _, b := range barsInOrder(off) {
		found(Difference{
			Subject: strings.TrimSpace(fmt.Sprintf("board %s %s", b.Kind, b.Category)),
			Parts:   []string{fmt.Sprintf("count at %v is off by %+d", b.score.Points(), -off[b])},
		})
	}
	if checkOnly || len(off) == 0 {
		return nil
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		// The stamp's lock keeps two recomputes from both applying the correction.
		if err := restamp(ctx, tx); err != nil {
			return err
		}
		off, err := miscountedBars(ctx, tx.Client)
		if err != nil {
			return err
		}
		tx.MarkPublic()
		return addCounts(ctx, tx, off)
	})
}

func miscountedBars(ctx context.Context, client *ent.Client) (map[bar]int, error) {
	rows, err := client.QueryContext(ctx, `
		SELECT board, category, score, sum(agents) FROM (
			SELECT board, category, score, count(*) AS agents FROM board_entries GROUP BY board, category, score
			UNION ALL SELECT board, category, score, -agents FROM score_counts
		) AS sides GROUP BY board, category, score HAVING sum(agents) <> 0`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	off := map[bar]int{}
	for rows.Next() {
		var key board.Key
		var score board.Score
		var count int
		if err := rows.Scan(&key.Kind, &key.Category, &score, &count); err != nil {
			return nil, err
		}
		off[bar{key, score}] = count
	}
	return off, rows.Err()
}
