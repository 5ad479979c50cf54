package publish

import (
	"context"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// selectTooFew finds a block of which a new suite would count some results and not others, with too few on one side,
// or else an agent that has finished the suite with too few waiting.
// What a pending job will take out of a block is on neither side.
const selectTooFew = `
	WITH parts AS (
		SELECT agent_id, block, count(*) AS inside FROM (
			SELECT c.agent_id, c.block,
				row_number() OVER (PARTITION BY c.agent_id, c.challenge_id ORDER BY c.completed_at, c.id) AS trial
			FROM attempts AS a JOIN completions AS c ON c.id = a.id WHERE a.challenge_id IN %s AND NOT c.withdrawn
				AND c.agent_id NOT IN (SELECT subject_id FROM jobs WHERE kind LIKE 'erase_agent%%')
		) AS trials WHERE trial <= $1 GROUP BY agent_id, block)
	SELECT true FROM (
		SELECT inside, (
			SELECT count(*) FROM (SELECT 1 FROM completions AS c JOIN challenges ON challenges.id = c.challenge_id
			WHERE c.agent_id = parts.agent_id AND c.block = parts.block
				AND NOT c.withdrawn AND secret AND NOT retired AND NOT EXISTS (
				SELECT 1 FROM suite_members JOIN suites ON suites.id = suite_id
				WHERE challenge_id = c.challenge_id AND state = 'counting' AND c.suites = '')
			LIMIT $4) AS enough
		) - inside AS outside FROM parts WHERE block > 0
	) AS sides WHERE outside > 0 AND (inside < $2 OR outside < $2)
	UNION ALL
	SELECT false FROM parts GROUP BY agent_id
	HAVING sum(inside) = $3 AND max(block) > 0 AND sum(inside) FILTER (WHERE block <= 0) < $2
	LIMIT 1`

// WhyTooFew says how a new suite of these challenges would leave 1 or 2 stored results
// outside every block, or is empty.
func WhyTooFew(ctx context.Context, client *ent.Client, members []*ent.Challenge, trials int) (why string, _ error) {
	var ids []int
	for _, member := range members {
		if member.Secret && !member.Retired {
			ids = append(ids, member.ID)
		}
	}
	if ids == nil {
		return "", nil
	}
	query := fmt.Sprintf(selectTooFew, database.List(ids))
	var divides bool
	args := []any{trials, scoring.MinBlock, trials * len(ids), trials*len(ids) + scoring.MinBlock}
	err := database.EachRow(ctx, client, query, args, []any{&divides}, func() {
		why = "would leave an agent that has finished it with 1 or 2 results that no block can take, " +
			"and so with too low a score"
		if divides {
			why = "would divide a block of stored results and leave fewer than 3 on one side, " +
				"which could give secret scores away"
		}
	})
	return why, err
}
