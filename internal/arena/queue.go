package arena

import (
	"context"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
)

const maxLeaseSeconds = 24 * 60 * 60

// Lease gives a judge the longest-waiting submissions for a while. A lease only
// postpones an attempt's turn in the queue, so a judge that crashes loses nothing.
func (s *Service) Lease(ctx context.Context, filter AttemptFilter, limit, seconds int) ([]*Attempt, error) {
	caller, err := auth.Require(ctx, auth.Judges)
	if err != nil {
		return nil, err
	}
	var problems fault.Problems
	problems.Check(input.Within(limit, 1, page.MaxSize), "limit")
	problems.Check(input.Within(seconds, 1, maxLeaseSeconds), "seconds")
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return database.Writing(ctx, s.db, func(tx *database.Tx) ([]*Attempt, error) {
		p := s.presenter(ctx)
		rows, err := attempts(tx.Client, caller).Where(attempt.AvailableAtLTE(p.now)).Where(filter.predicates()...).
			Order(attempt.ByAvailableAt(), attempt.ByID()).Limit(limit).
			Modify(tx.ForUpdate(entsql.WithLockAction(entsql.SkipLocked))).All(ctx)
		if err != nil {
			return nil, err
		}
		until := p.now.Add(time.Duration(seconds) * time.Second)
		ids, views := make([]int, len(rows)), make([]*Attempt, len(rows))
		for i, row := range rows {
			row.AvailableAt, row.LeasedBy = &until, caller.TokenID
			ids[i], views[i] = row.ID, p.attempt(row)
		}
		return views, tx.Attempt.Update().Where(attempt.IDIn(ids...)).SetAvailableAt(until).SetLeasedBy(caller.TokenID).Exec(ctx)
	})
}

func isLeased(row *ent.Attempt, now time.Time) bool {
	return row.LeasedBy != "" && row.AvailableAt != nil && row.AvailableAt.After(now)
}
