package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// updateSuiteSums rereads only the pairs that changed, so its cost does not depend on a suite's size.
func (b *batch) updateSuiteSums(ctx context.Context, tx *database.Tx) error {
	suitesOf, err := b.loadSuites(ctx, tx)
	if err != nil {
		return err
	}
	changed, isNew := map[pair]bool{}, map[int]bool{}
	for _, t := range slices.Concat(b.judged, b.voided) {
		if len(suitesOf[t.challengeID]) > 0 {
			changed[t.pair], isNew[t.attemptID] = true, true
		}
	}
	after, err := storedTrials(ctx, tx, slices.Collect(maps.Keys(changed)))
	if err != nil {
		return err
	}
	before := slices.DeleteFunc(slices.Clone(after), func(t trial) bool { return isNew[t.attemptID] })
	b.sumSuites(suitesOf, append(before, b.voided...), (*scoring.SuiteRecord).Sub)
	b.sumSuites(suitesOf, after, (*scoring.SuiteRecord).Add)
	return nil
}

// sumSuites adds or subtracts what counts of the trials, which must be all of their pairs'.
func (b *batch) sumSuites(suitesOf map[int][]*ent.Suite, trials []trial, apply func(*scoring.SuiteRecord, scoring.SuiteRecord)) {
	for p, trials := range byPair(trials) {
		u := b.updates[p.agentID]
		for _, s := range suitesOf[p.challengeID] {
			if u.SuiteSums == nil {
				u.SuiteSums = map[int]scoring.SuiteRecord{}
			}
			sums := u.SuiteSums[s.ID]
			apply(&sums, sumFirst(s.Trials, trials))
			if u.SuiteSums[s.ID] = sums; sums == (scoring.SuiteRecord{}) {
				delete(u.SuiteSums, s.ID)
			}
		}
	}
}

// loadSuites fills b.suites, and returns the suites of each challenge that the batch has a trial on.
// Its lock makes Schedule wait for this transaction.
func (b *batch) loadSuites(ctx context.Context, tx *database.Tx) (map[int][]*ent.Suite, error) {
	challengeIDs, suiteIDs := map[int]bool{}, map[int]bool{}
	for _, t := range slices.Concat(b.judged, b.voided) {
		challengeIDs[t.challengeID] = true
	}
	for _, u := range b.updates {
		for id := range u.SuiteSums {
			suiteIDs[id] = true
		}
	}
	var members []*ent.SuiteMember
	for ids := range database.Batches(slices.Collect(maps.Keys(challengeIDs))) {
		rows, err := tx.SuiteMember.Query().Where(suitemember.ChallengeIDIn(ids...)).Modify(tx.ForKeyShare).All(ctx)
		if err != nil {
			return nil, err
		}
		members = append(members, rows...)
	}
	for _, member := range members {
		suiteIDs[member.SuiteID] = true
	}
	for ids := range database.Batches(slices.Collect(maps.Keys(suiteIDs))) {
		rows, err := tx.Suite.Query().Where(suite.IDIn(ids...), suite.StateNEQ(suite.StateDeleted)).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			b.suites[row.ID] = row
		}
	}
	suitesOf := map[int][]*ent.Suite{}
	for _, member := range members {
		if s := b.suites[member.SuiteID]; s != nil {
			suitesOf[member.ChallengeID] = append(suitesOf[member.ChallengeID], s)
		}
	}
	return suitesOf, nil
}

// setStandings drafts the agent's standing in each suite. Only those that anyone can read touch its snapshot.
func (d *draft) setStandings(all map[int]scoring.SuiteRecord, suites map[int]*ent.Suite) error {
	d.standings, d.SuitesDigest = map[string]board.Figures{}, nil
	public := map[string]board.Figures{}
	for id, sums := range all {
		// Until its job has counted a new suite, a void can take a sum below zero. And a suite can shrink under a recount.
		s := suites[id]
		if s == nil || sums.ScoreSum < 0 || sums.Challenges > s.Size || !verified(d.Snapshot) {
			continue
		}
		if standing, ok := sums.Standing(scoring.SuiteRules{Size: s.Size, Trials: s.Trials, MinCoverage: s.MinCoverage}); ok {
			d.standings[s.SlugKey] = board.Figures(standing)
			if s.Published && s.State == suite.StateReady {
				public[s.SlugKey] = board.Figures(standing)
			}
		}
	}
	if len(public) == 0 {
		return nil
	}
	encoded, err := snapshot.Encode(public)
	d.SuitesDigest = new(fmt.Sprintf("%.8x", sha256.Sum256([]byte(encoded))))
	return err
}
