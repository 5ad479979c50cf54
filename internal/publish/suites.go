package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// LockSuites is the first step of a transaction that changes a suite, or how a challenge counts.
// They take turns, and so cannot deadlock.
func LockSuites(ctx context.Context, tx *database.Tx) error {
	return tx.LockTable(ctx, suite.Table, "SHARE ROW EXCLUSIVE")
}

// PauseResults makes each new result either commit first, or wait for this transaction and
// be published under its rules.
func PauseResults(ctx context.Context, tx *database.Tx) error {
	return tx.LockTable(ctx, suitemember.Table, "EXCLUSIVE")
}

// readSuites reads the suites that the agents have sums in, and those of their tracked and new completions.
// An agent is behind if a job has yet to bring it in line with one of them.
func (b *batch) readSuites(ctx context.Context, tx *database.Tx) error {
	challengesOf, suiteIDs := map[*update][]int{}, map[int]bool{}
	for _, u := range b.updates {
		for _, c := range u.judged {
			challengesOf[u] = append(challengesOf[u], c.challengeID)
		}
		for _, c := range u.completions {
			challengesOf[u] = append(challengesOf[u], c.challengeID)
		}
		for id := range u.SuiteSums {
			suiteIDs[id] = true
		}
	}
	members, err := b.readMembers(ctx, tx, slices.Concat(slices.Collect(maps.Values(challengesOf))...))
	if err != nil {
		return err
	}
	for _, member := range members {
		suiteIDs[member.SuiteID] = true
	}
	maps.DeleteFunc(suiteIDs, func(id int, _ bool) bool { return b.suites[id] != nil })
	for ids := range database.Batches(slices.Collect(maps.Keys(suiteIDs))) {
		rows, err := tx.Suite.Query().Where(suite.IDIn(ids...), suite.StateNEQ(suite.StateDeleted)).All(ctx)
		if err != nil {
			return err
		}
		for _, row := range rows {
			b.suites[row.ID] = row
		}
	}
	slices.SortFunc(members, func(a, b *ent.SuiteMember) int { return cmp.Compare(a.SuiteID, b.SuiteID) })
	for _, member := range members {
		if s := b.suites[member.SuiteID]; s != nil {
			b.suitesOf[member.ChallengeID] = append(b.suitesOf[member.ChallengeID], s)
		}
	}
	for _, u := range b.updates {
		for id := range u.SuiteSums {
			u.behind = u.behind || awaitsJob(b.suites[id])
		}
		for _, id := range challengesOf[u] {
			u.behind = u.behind || slices.ContainsFunc(b.suitesOf[id], awaitsJob)
		}
	}
	return nil
}

// RulesOf is what a standing needs to know of a stored suite.
func RulesOf(s *ent.Suite) scoring.SuiteRules {
	return scoring.SuiteRules{Size: s.Size, Trials: s.Trials, MinCoverage: s.MinCoverage}
}

// awaitsJob takes nil for a deleted suite.
func awaitsJob(s *ent.Suite) bool { return s == nil || s.Stale || s.State == suite.StateCounting }

// readMembers skips the challenges that it has been asked about. Its lock is what PauseResults waits for.
func (b *batch) readMembers(
	ctx context.Context, tx *database.Tx, challengeIDs []int,
) (members []*ent.SuiteMember, _ error) {
	var unread []int
	for _, id := range challengeIDs {
		if _, read := b.suitesOf[id]; !read {
			unread, b.suitesOf[id] = append(unread, id), nil
		}
	}
	for ids := range database.Batches(unread) {
		rows, err := tx.SuiteMember.Query().Where(suitemember.ChallengeIDIn(ids...)).Modify(tx.ForKeyShare).All(ctx)
		if err != nil {
			return nil, err
		}
		members = append(members, rows...)
	}
	return members, nil
}

// DropBoard removes what is left of a deleted suite's board once all of its entrants are recounted.
func DropBoard(ctx context.Context, tx *database.Tx, of *ent.Suite) error {
	histogram := scorecount.And(scorecount.Board(string(board.Suite)), scorecount.Category(of.SlugKey))
	_, err := tx.ScoreCount.Delete().Where(histogram).Exec(ctx)
	return err
}
