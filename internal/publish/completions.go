package publish

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/agentrepute/repute/ent"
	entcompletion "github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

// completion is one standing score, with its suites and its block. An agent's sums are those of its completions.
type completion struct {
	id, agentID, challengeID int // the id is the attempt's, and rises in the order of arrival
	category                 string
	score                    scoring.Score
	cost                     sql.NullInt64
	completedAt              int64
	suites                   suiteList
	withdrawn                bool
	placement
}

// placement is how a completion reaches the public.
type placement struct {
	block    int64
	mixed    bool
	countsAt int64
}

// The values of block for completions that are in none. They are stored.
const (
	waiting  = 0
	standsIn = -1 // it waits, and is in the total that stands in for the agent's first block
	stoodIn  = -2 // it waits, and was in that total
	revealed = -3 // it is released alone
)

// isWaiting matches waiting, standsIn and stoodIn in SQL.
const isWaiting = "block BETWEEN -2 AND 0"

func (p placement) inBlock() bool  { return p.block > 0 }
func (p placement) released() bool { return p.inBlock() || p.block == revealed }

// covered reports whether the overall figures include a completion.
func (c *completion) covered() bool { return !c.withdrawn && (c.released() || c.block == standsIn) }

// fields is in the order of the table's columns.
func (c *completion) fields() []any {
	return []any{
		&c.id, &c.agentID, &c.challengeID, &c.category, &c.score, &c.cost, &c.completedAt,
		&c.suites, &c.withdrawn, &c.block, &c.mixed, &c.countsAt,
	}
}

// completionOf takes a result with a score. It is in no suite yet, and waits unless its challenge is revealed.
func completionOf(result *ent.MatchResult) completion {
	of := result.Edges.Attempt.Edges
	c := completion{
		id: result.AttemptID, agentID: of.Agent.ID, challengeID: of.Challenge.ID, category: of.Challenge.Category,
		score: *result.Score, cost: nullable(result.Cost), completedAt: result.CompletedAt.UnixMicro(),
	}
	if !of.Challenge.Secret {
		c.placement = placement{block: revealed, countsAt: c.completedAt}
	}
	return c
}

func nullable(cost *int64) sql.NullInt64 {
	return sql.NullInt64{Int64: input.OrZero(cost), Valid: cost != nil}
}

// tracked is a completion that a write has read or added.
type tracked struct {
	completion
	stored completion // withdrawn, and in no block, if there is no row
}

func (c *tracked) changed() bool { return c.completion != c.stored }

// withdraw keeps only what a completion needs to return to its block.
func (c *completion) withdraw() {
	kept := completion{id: c.id, agentID: c.agentID, challengeID: c.challengeID, withdrawn: true}
	if c.inBlock() {
		kept.placement = c.placement
	}
	*c = kept
}

// hasRow is false for a completion that counts for nothing and has no block to return to.
func (c *completion) hasRow() bool { return !c.withdrawn || c.inBlock() }

// applyVerdicts brings the completions in line with what the write has judged, voided and erased.
func (u *update) applyVerdicts() {
	for _, id := range u.erased {
		if c := u.completions[id]; c != nil {
			c.placement = placement{}
		}
	}
	for _, id := range slices.Concat(u.voided, u.erased) {
		if c := u.completions[id]; c != nil {
			c.withdraw()
		}
	}
	for _, next := range u.judged {
		u.judge(next)
	}
	for id, cost := range u.costs {
		if c := u.completions[id]; c != nil && !c.withdrawn {
			c.cost = nullable(cost)
		}
	}
}

// judge makes a completion stand, in the block that it had before.
func (u *update) judge(next completion) {
	c := u.completions[next.id]
	if c == nil {
		c = &tracked{stored: next}
		c.stored.withdraw()
		u.completions[next.id] = c
	}
	if next.block != revealed {
		next.placement = c.stored.placement
	}
	c.completion = next
}

// readChanged reads the completions that the write names, and if any can change, all that wait.
// Most writes need no others.
func (b *batch) readChanged(ctx context.Context, tx *database.Tx) error {
	var attempts, agents []key
	for _, u := range b.updates {
		named := slices.Concat(u.rejudged, u.voided, u.erased, slices.Collect(maps.Keys(u.costs)))
		for _, id := range named {
			attempts = append(attempts, key{u.ID, int64(id)})
		}
	}
	if err := b.read(ctx, tx, attempts, tx.Lookup("completions", "c", "c.id = k.column2")); err != nil {
		return err
	}
	for _, u := range b.updates {
		if u.hasCompletions() && len(u.completions)+len(u.judged) > 0 {
			agents = append(agents, key{agentID: u.ID})
		}
	}
	return b.read(ctx, tx, agents, joinWaiting(tx))
}

func joinWaiting(tx *database.Tx) string {
	return tx.Lookup("completions", "c", "c.agent_id = k.column1 AND c."+isWaiting)
}

func (u *update) hasCompletions() bool { return u.Sums.Overall.Count+u.Sums.Waiting > 0 }

// key finds completions by their agent and one more id: an attempt's, a challenge's or a block's.
type key struct {
	agentID int
	id      int64
}

var selectCompletions = "SELECT c." + strings.Join(entcompletion.Columns, ", c.") + " FROM "

// read tracks the completions c that some joins lead to from the keys k.
// It leaves alone those that are tracked already.
func (b *batch) read(ctx context.Context, tx *database.Tx, keys []key, joins string) error {
	for chunk := range database.Batches(keys) {
		var args []any
		for _, k := range chunk {
			args = append(args, k.agentID, k.id)
		}
		var c completion
		query := selectCompletions + database.Values(len(chunk), "bigint", "bigint") + " AS k" + joins
		err := database.EachRow(ctx, tx.Client, query, args, c.fields(), func() {
			if u := b.updates[c.agentID]; u.completions[c.id] == nil {
				u.completions[c.id] = &tracked{c, c}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var overwriteCompletion = database.Overwrite(entcompletion.Columns[:1], entcompletion.Columns[1:]...)

func (b *batch) writeCompletions(ctx context.Context, tx *database.Tx) error {
	var rows [][]any
	var gone []int
	for _, u := range b.updates {
		for _, id := range slices.Sorted(maps.Keys(u.completions)) { // so that new rows go at the table's end
			if c := u.completions[id]; c.changed() && c.hasRow() {
				rows = append(rows, c.fields())
			} else if c.changed() {
				gone = append(gone, id)
			}
		}
	}
	if err := deleteRows(ctx, tx, entcompletion.Table, entcompletion.FieldID, gone); err != nil {
		return err
	}
	return tx.Queue(ctx, entcompletion.Table, entcompletion.Columns, rows, overwriteCompletion)
}
