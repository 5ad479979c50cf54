package directory

import (
	"context"
	"sync"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/board"
	"github.com/agentrepute/repute/internal/profile"
)

// reading is the profile.Source that the views of one read share. It loads
// each thing at most once, for all of its agents, when the first of them asks.
type reading struct {
	directory  *Directory
	rows       []*ent.Snapshot
	now        time.Time
	histograms memo[board.Key, *board.Histogram]
	reports    memo[profile.Stretch, map[int][]*ent.Report]
}

// Source returns what views of unpublished reports need for their percentiles.
func (d *Directory) Source() profile.Source { return d.newReading(nil) }

func (d *Directory) newReading(rows []*ent.Snapshot) *reading {
	return &reading{directory: d, rows: rows, now: d.db.Now()}
}

func (r *reading) views() ([]*profile.Agent, error) {
	views := make([]*profile.Agent, len(r.rows))
	for i, row := range r.rows {
		var err error
		if views[i], err = profile.NewAgent(row, r); err != nil {
			return nil, err
		}
	}
	return views, nil
}

func (r *reading) Now() time.Time { return r.now }

func (r *reading) Histogram(ctx context.Context, key board.Key) (*board.Histogram, error) {
	return r.histograms.load(key, func() (*board.Histogram, error) {
		if key.Kind == board.Usage && len(r.rows) > 0 {
			return r.directory.usageHistogram(ctx, r.rows[0])
		}
		return board.LoadHistogram(ctx, r.directory.db.Read, key)
	})
}

func (r *reading) Reports(ctx context.Context, agentID int, stretch profile.Stretch) ([]*ent.Report, error) {
	byAgent, err := r.reports.load(stretch, func() (map[int][]*ent.Report, error) {
		wanted := make([]predicate.Report, len(r.rows))
		for i, row := range r.rows {
			latest := row.UsageReports
			if stretch.Kind == report.KindAutonomy {
				latest = row.AutonomyReports
			}
			end := max(0, latest-stretch.Skip)
			wanted[i] = report.And(report.AgentID(row.ID), report.KindEQ(stretch.Kind),
				report.NumberGT(end-stretch.Last), report.NumberLTE(end))
		}
		rows, err := r.directory.db.Read.Report.Query().Where(report.Or(wanted...)).Order(report.ByNumber()).
			Select(report.FieldAgentID, report.FieldContent, report.FieldReceivedAt).All(ctx)
		byAgent := map[int][]*ent.Report{}
		for _, row := range rows {
			byAgent[row.AgentID] = append(byAgent[row.AgentID], row)
		}
		return byAgent, err
	})
	return byAgent[agentID], err
}

// stampColumn rides along with every snapshot, so that a profile with its percentile is one statement.
const stampColumn = "usage_stamp"

func (d *Directory) snapshots() *ent.SnapshotQuery {
	return d.db.Read.Snapshot.Query().Modify(func(s *entsql.Selector) {
		s.AppendSelectExprAs(entsql.Raw("coalesce((SELECT stamp FROM usage_stamps WHERE id = 1), 0)"), stampColumn)
	}).SnapshotQuery
}

type stampedHistogram struct {
	stamp any
	*board.Histogram
}

// usageHistogram returns counts that are at least as new as the row.
func (d *Directory) usageHistogram(ctx context.Context, row *ent.Snapshot) (*board.Histogram, error) {
	stamp, err := row.Value(stampColumn)
	if err != nil {
		return nil, err
	}
	if kept := d.usage.Load(); kept != nil && kept.stamp == stamp {
		return kept.Histogram, nil
	}
	histogram, err := board.LoadHistogram(ctx, d.db.Read, board.Key{Kind: board.Usage})
	if err == nil {
		d.usage.Store(&stampedHistogram{stamp, histogram})
	}
	return histogram, err
}

// memo keeps what was loaded, but no error: the next caller's context may still be good.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	loaded map[K]V
}

func (m *memo[K, V]) load(key K, fetch func() (V, error)) (V, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	value, ok := m.loaded[key]
	if ok {
		return value, nil
	}
	value, err := fetch()
	if err == nil {
		if m.loaded == nil {
			m.loaded = map[K]V{}
		}
		m.loaded[key] = value
	}
	return value, err
}
