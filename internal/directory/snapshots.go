package directory

import (
	"context"
	"database/sql"
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/profile"
)

// Depth is how much of each profile a read needs.
type Depth int

const (
	// Whole is everything.
	Whole Depth = iota
	// Headlines leaves out the months and the usage and autonomy breakdowns, which are most of a snapshot's bytes.
	Headlines
)

// stampColumn rides along with every snapshot, so that a profile with its percentile is one statement.
const stampColumn = "coalesce((SELECT stamp FROM usage_stamps WHERE id = 1), 0)"

// scanned is one row on its way in.
type scanned struct {
	ent.Snapshot
	computedAt, usageAt, autonomyAt sql.NullTime
	stamp                           int64
}

var viewColumns = map[Depth]string{Whole: selectList(Whole), Headlines: selectList(Headlines)}

// columns lists what the views need, each with the place for it.
func (s *scanned) columns(depth Depth) (names []string, places []any) {
	add := func(name string, place any) { names, places = append(names, name), append(places, place) }
	add(snapshot.FieldID, &s.ID)
	add(snapshot.FieldPublicID, &s.PublicID)
	add(snapshot.FieldHandle, &s.Handle)
	add(snapshot.FieldRegisteredAt, &s.RegisteredAt)
	add(snapshot.FieldTexts, &s.Texts)
	add(snapshot.FieldParticipation, &s.Participation)
	add(snapshot.FieldCompletions, &s.Completions)
	add(snapshot.FieldConsistency, &s.Consistency)
	add(snapshot.FieldAverage, &s.Average)
	add(snapshot.FieldProven, &s.Proven)
	add(snapshot.FieldCategories, &s.Categories)
	add(snapshot.FieldComputedAt, &s.computedAt)
	add(snapshot.FieldUsageVersion, &s.UsageVersion)
	add(snapshot.FieldUsageReports, &s.UsageReports)
	add(snapshot.FieldElo, &s.Elo)
	add(snapshot.FieldRank, &s.Rank)
	add(snapshot.FieldUsageAt, &s.usageAt)
	add(snapshot.FieldAutonomyVersion, &s.AutonomyVersion)
	add(snapshot.FieldAutonomyReports, &s.AutonomyReports)
	add(snapshot.FieldAvi, &s.Avi)
	add(snapshot.FieldTier, &s.Tier)
	add(snapshot.FieldAutonomyAt, &s.autonomyAt)
	if depth == Whole {
		add(snapshot.FieldRevision, &s.Revision)
		add(snapshot.FieldUpdatedAt, &s.UpdatedAt)
		add(snapshot.FieldMonths, &s.Months)
		add(snapshot.FieldUsage, &s.Usage)
		add(snapshot.FieldAutonomy, &s.Autonomy)
	}
	return names, places
}

func selectList(depth Depth) string {
	names, _ := new(scanned).columns(depth)
	return `"snapshots"."` + strings.Join(names, `", "snapshots"."`) + `", ` + stampColumn
}

// read adds the snapshots that the modifiers select to the reading. It takes ent's predicates and
// orders, but scans by itself: ent's scanning allocates for every column, which was a quarter of a board's time.
func (r *reading) read(ctx context.Context, depth Depth, modifiers ...func(*entsql.Selector)) error {
	db := r.directory.db
	selector := db.Builder().SelectExpr(entsql.Raw(viewColumns[depth])).From(db.Builder().Table(snapshot.Table))
	for _, modify := range modifiers {
		modify(selector)
	}
	query, args := selector.Query()
	rows, err := db.Read.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()

	var next scanned
	_, places := next.columns(depth)
	for places = append(places, &next.stamp); rows.Next(); {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		row := next.Snapshot
		row.ComputedAt, row.UsageAt, row.AutonomyAt = next.computedAt.Time, next.usageAt.Time, next.autonomyAt.Time
		r.rows, r.stamp = append(r.rows, &row), next.stamp
		r.views = append(r.views, profile.NewAgent(&row, r))
	}
	return rows.Err()
}

func limit(rows int) func(*entsql.Selector) { return func(s *entsql.Selector) { s.Limit(rows) } }
