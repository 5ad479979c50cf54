package publish

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/facet"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/ent/total"
	"github.com/agentrepute/repute/ent/usagestamp"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// counts is what a transaction adds to the counts that all agents share.
type counts struct {
	totals  totals
	buckets map[bucket]int
	facets  map[facetKey]int
	runs    map[int]int // results, by run id
}

type totals struct{ agents, verifiedAgents, completions, challenges int }

// bucket is one score on one board.
type bucket struct {
	board.Key
	score board.Score
}

func (b bucket) compare(to bucket) int {
	return cmp.Or(cmp.Compare(b.Kind, to.Kind), cmp.Compare(b.Category, to.Category), cmp.Compare(b.score, to.score))
}

type facetKey struct {
	kind facet.Kind
	name string
}

func (f facetKey) compare(to facetKey) int {
	return cmp.Or(cmp.Compare(f.kind, to.kind), cmp.Compare(f.name, to.name))
}

func newCounts() *counts {
	return &counts{buckets: map[bucket]int{}, facets: map[facetKey]int{}, runs: map[int]int{}}
}

// addAgent adds a snapshot, if there is one, to the totals and facets (sign 1), or removes it (sign −1).
func (c *counts) addAgent(row *ent.Snapshot, sign int) {
	if row == nil {
		return
	}
	c.totals.agents += sign
	if verified(row) {
		c.totals.verifiedAgents += sign
		c.totals.completions += sign * row.Completions
	}
	if row.ModelKey != nil {
		c.facets[facetKey{facet.KindModel, *row.ModelKey}] += sign
	}
	if row.FrameworkKey != nil {
		c.facets[facetKey{facet.KindFramework, *row.FrameworkKey}] += sign
	}
}

// write locks rows in one order of tables and keys, so that no two transactions deadlock.
// Runs come last, so that the chunks of one import wait for each other only to commit.
func (c *counts) write(ctx context.Context, tx *database.Tx) error {
	return inTurn(ctx, tx, c.writeTotals, c.writeBuckets, c.writeFacets, c.writeRuns)
}

// nonZero returns the keys whose amounts are not zero, in order.
func nonZero[Key comparable](amounts map[Key]int, compare func(a, b Key) int) []Key {
	keys := slices.SortedFunc(maps.Keys(amounts), compare)
	return slices.DeleteFunc(keys, func(key Key) bool { return amounts[key] == 0 })
}

const totalRows = 16

var (
	addToTotal  = database.AddTo(total.Table, total.Columns[:1], total.Columns[1:]...)
	addToBucket = database.AddTo(scorecount.Table, scorecount.Columns[1:4], scorecount.FieldAgents)
	addToFacet  = database.AddTo(facet.Table, facet.Columns[1:3], facet.FieldAgents)

	overwriteStamp = database.Overwrite([]string{"id"}, "stamp")
)

func (c *counts) writeTotals(ctx context.Context, tx *database.Tx) error {
	t := c.totals
	if t == (totals{}) {
		return nil
	}
	row := []any{1 + rand.N(totalRows), t.agents, t.verifiedAgents, t.completions, t.challenges}
	return tx.Queue(ctx, total.Table, total.Columns, [][]any{row}, addToTotal)
}

func (c *counts) writeBuckets(ctx context.Context, tx *database.Tx) error {
	buckets := nonZero(c.buckets, bucket.compare)
	// The stamp tells every process that its copy of the usage histogram is out of date.
	// It is random, so that none comes round again after a backup is restored.
	if slices.ContainsFunc(buckets, func(b bucket) bool { return b.Kind == board.Usage }) {
		err := tx.Queue(ctx, usagestamp.Table, usagestamp.Columns, [][]any{{1, rand.Int64()}}, overwriteStamp)
		if err != nil {
			return err
		}
	}
	rows := make([][]any, len(buckets))
	for i, b := range buckets {
		rows[i] = []any{string(b.Kind), b.Category, int(b.score), c.buckets[b]}
	}
	return tx.Queue(ctx, scorecount.Table, scorecount.Columns[1:], rows, addToBucket)
}

// writeFacets keeps no name that nobody uses: it may be an erased agent's, and lists would have to pass over it.
func (c *counts) writeFacets(ctx context.Context, tx *database.Tx) error {
	var rows [][]any
	var shrunk []predicate.Facet
	for _, f := range nonZero(c.facets, facetKey.compare) {
		rows = append(rows, []any{string(f.kind), f.name, c.facets[f]})
		if c.facets[f] < 0 {
			shrunk = append(shrunk, facet.And(facet.KindEQ(f.kind), facet.NameKey(f.name)))
		}
	}
	if err := tx.Queue(ctx, facet.Table, facet.Columns[1:], rows, addToFacet); err != nil {
		return err
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	for keys := range database.Batches(shrunk) {
		if _, err := tx.Facet.Delete().Where(facet.Or(keys...), facet.Agents(0)).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *counts) writeRuns(ctx context.Context, tx *database.Tx) error {
	for _, id := range nonZero(c.runs, cmp.Compare) {
		if err := tx.Run.Update().Where(run.ID(id)).AddResultCount(c.runs[id]).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
