package account

import (
	"context"
	"strconv"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

// Report is a report in its agent's own history.
type Report[Score any] struct {
	row   *ent.Report
	score func(*ent.Report) (Score, error)
}

// UsageReport is a Report that AgentElo scores.
type UsageReport = Report[*profile.UsageScore]

// AutonomyReport is a Report that AVI scores.
type AutonomyReport = Report[*profile.AutonomyScore]

// ReceivedAt is when the report arrived.
func (r *Report[Score]) ReceivedAt() time.Time { return r.row.ReceivedAt }

// IdempotencyKey is the key that it was sent with, if any.
func (r *Report[Score]) IdempotencyKey() *string { return r.row.IdempotencyKey }

// Score is what today's model makes of it.
func (r *Report[Score]) Score() (Score, error) { return r.score(r.row) }

// UsageReports lists the calling agent's usage reports, newest first.
func (s *Service) UsageReports(ctx context.Context, request page.Request) (*page.Connection[*UsageReport], error) {
	return ownReports(ctx, s.db, report.KindUsage, request, profile.UsageScorer(s.db))
}

// AutonomyReports lists the calling agent's autonomy reports, newest first.
func (s *Service) AutonomyReports(ctx context.Context, request page.Request) (*page.Connection[*AutonomyReport], error) {
	return ownReports(ctx, s.db, report.KindAutonomy, request, profile.NewAutonomyScore)
}

func ownReports[Score any](ctx context.Context, db *database.DB, kind report.Kind, request page.Request,
	score func(*ent.Report) (Score, error),
) (*page.Connection[*Report[Score]], error) {
	caller, err := auth.Require(ctx, auth.Owners)
	if err != nil {
		return nil, err
	}
	window, err := request.Window(string(kind) + " reports")
	if err != nil {
		return nil, err
	}
	before, err := window.Before()
	if err != nil {
		return nil, err
	}
	rows, err := db.Read.Report.Query().Where(report.AgentID(caller.AgentID), report.KindEQ(kind), report.NumberLT(before)).
		Order(report.ByNumber(entsql.OrderDesc())).Limit(window.Limit()).All(ctx)
	if err != nil {
		return nil, err
	}
	return page.Of(window, rows, func(row *ent.Report) (string, *Report[Score]) {
		return strconv.Itoa(row.Number), &Report[Score]{row, score}
	}), nil
}
