package directory

import (
	"context"
	"sync"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// reading is the profile.Source that the views of one read share. It loads
// each thing at most once, for all of its agents, when the first of them asks.
type reading struct {
	directory  *Directory
	rows       []*ent.Snapshot
	views      []*profile.Agent
	stamp      int64 // of the usage histogram, when the rows were read
	now        time.Time
	histograms memo[board.Key, *board.Histogram]
	reports    memo[profile.Stretch, map[int][]*ent.Report]
}

// Source returns what views of unpublished reports need for their percentiles.
func (d *Directory) Source() profile.Source { return d.newReading() }

func (d *Directory) newReading() *reading { return &reading{directory: d, now: d.db.Now()} }

func (r *reading) Now() time.Time { return r.now }

func (r *reading) Histogram(ctx context.Context, key board.Key) (*board.Histogram, error) {
	return r.histograms.load(key, func() (*board.Histogram, error) {
		if key.Kind == board.Usage && len(r.rows) > 0 {
			return r.directory.usageHistogram(ctx, r.stamp)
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

type stampedHistogram struct {
	stamp int64
	*board.Histogram
}

// usageHistogram returns counts that are at least as new as the stamp.
func (d *Directory) usageHistogram(ctx context.Context, stamp int64) (*board.Histogram, error) {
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
