package publish

import (
	"context"
	"errors"
	"fmt"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/claim"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot"
)

// LatestTexts returns the profile text that stands, by agent id.
func LatestTexts(ctx context.Context, client *ent.Client, agentIDs ...int) (map[int]snapshot.Texts, error) {
	if len(agentIDs) == 0 {
		return nil, nil
	}
	rows, err := client.Claim.Query().
		Where(newestOfEach(agentIDs, claim.FieldName, snapshot.TextFields, claim.FieldID)).All(ctx)
	texts := map[int]snapshot.Texts{}
	for _, row := range rows {
		if row.Text == "" {
			continue
		}
		if texts[row.AgentID] == nil {
			texts[row.AgentID] = snapshot.Texts{}
		}
		texts[row.AgentID][snapshot.TextField(row.Name)] = snapshot.Text{Value: row.Text, AsOf: row.AssertedAt.UTC()}
	}
	return texts, err
}

// draftSelfReported adds the latest profile text and reports to some agents' drafts.
func (b *batch) draftSelfReported(ctx context.Context, client *ent.Client, ids []int) error {
	if len(ids) == 0 {
		return nil
	}
	texts, err := LatestTexts(ctx, client, ids...)
	if err != nil {
		return err
	}
	kinds := []report.Kind{report.KindUsage, report.KindAutonomy}
	reports, err := client.Report.Query().Where(newestOfEach(ids, report.FieldKind, kinds, report.FieldNumber)).All(ctx)
	for _, row := range reports {
		set := snapshot.SetUsage
		if row.Kind == report.KindAutonomy {
			set = snapshot.SetAutonomy
		}
		err = errors.Join(err, set(b.updates[row.AgentID].draft, row))
	}
	for _, id := range ids {
		err = errors.Join(err, snapshot.SetTexts(b.updates[id].draft, texts[id]))
	}
	return err
}

// selectNewest asks for a range of one kind, so that only the index on agent, kind and order has the rows in order.
const selectNewest = `%[1]s.id = (SELECT id FROM %[1]s WHERE agent_id = a.column1
	AND %[2]s BETWEEN k.column1 AND k.column1 ORDER BY %[2]s DESC, %[3]s DESC LIMIT 1)`

// newestOfEach limits a query to the last row of each agent and kind. The kinds are constants.
// Each row is found through indexes, however long the history and whatever the statistics.
func newestOfEach[Kind ~string](agentIDs []int, column string, kinds []Kind, order string) func(*entsql.Selector) {
	args := make([]any, len(agentIDs))
	for i, id := range agentIDs {
		args[i] = id
	}
	var names string
	for _, kind := range kinds {
		names += ", ('" + string(kind) + "')"
	}
	return func(s *entsql.Selector) {
		table := s.TableName()
		s.FromExpr(entsql.Expr(
			database.Values(len(args), "bigint")+" AS a CROSS JOIN (VALUES"+names[1:]+") AS k"+
				database.Lookup(s.Dialect(), table, table, fmt.Sprintf(selectNewest, table, column, order)), args...))
	}
}
