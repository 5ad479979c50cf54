package publish

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

func (c *completion) secret() scoring.SecretResult {
	return scoring.SecretResult{
		ID: c.id, Category: c.category, CompletedAt: time.UnixMicro(c.completedAt),
		Suite: c.suites.only(), Mixed: c.mixed, StandsIn: c.block == standsIn || c.block == stoodIn,
	}
}

func newBlockID() int64 { return 1 + rand.Int64N(math.MaxInt64) }

func (u *update) place(results scoring.Block, block, countsAt int64) {
	for _, r := range results {
		u.completions[r.ID].placement = placement{block, r.Mixed, countsAt}
	}
}

// cutBlocks releases what the rule allows of an agent's waiting completions.
func (b *batch) cutBlocks(u *update) {
	state := b.waitingOf(u)
	for _, r := range state.Results {
		if r.StandsIn { // until it is placed again below
			u.completions[r.ID].placement = placement{block: stoodIn}
		}
	}
	blocks := state.Cut()
	for _, block := range blocks {
		u.place(block, newBlockID(), block.CountsAt().UnixMicro())
	}
	if len(blocks) > 0 {
		return
	}
	if standIn := state.StandIn(); standIn != nil {
		u.place(standIn, standsIn, standIn.CountsAt().UnixMicro())
	}
}

// waitingOf goes by the stored sums, and adds what the write has changed in the tracked completions.
func (b *batch) waitingOf(u *update) scoring.Waiting {
	state := scoring.Waiting{ToCome: map[int]int{}}
	inBlocks := u.Sums.InBlocks
	alone := u.Sums.Overall.Count - inBlocks          // less the stand-in below, which leaves the revealed
	newTrials, ended := map[int]int{}, map[int]bool{} // by suite
	for _, c := range u.completions {
		inBlocks += c.oneIfInBlock() - c.stored.oneIfInBlock()
		alone += input.OneIf(c.block == revealed)
		alone -= input.OneIf(c.stored.block == revealed || c.stored.block == standsIn)
		newTrials[c.secretSuite()]++
		newTrials[c.stored.secretSuite()]--
		ended[c.secretSuite()] = ended[c.secretSuite()] || u.endsSuite(c)
		if !c.withdrawn && !c.released() {
			state.Results = append(state.Results, c.secret())
		}
	}
	state.HasBlock, state.Revealed = inBlocks > 0, alone
	for _, r := range state.Results {
		if s := b.suites[r.Suite]; s != nil && !ended[s.ID] {
			state.ToCome[s.ID] = max(0, trialsToCome(s, u.SuiteSums[s.ID])-newTrials[s.ID])
		}
	}
	return state
}

// endsSuite reports whether a completion tells that no more are to come in its suite.
func (u *update) endsSuite(c *tracked) bool {
	_, hadResults := u.SuiteSums[c.secretSuite()]
	olderThanSuite := !c.stored.withdrawn && !hadResults
	return u.imported[c.id] || u.Outdated || olderThanSuite
}

// trialsToCome counts the trials of a suite's secret challenges that an agent has no result for.
func trialsToCome(s *ent.Suite, sums scoring.SuiteRecord) int {
	return s.SecretSize*s.Trials - sums.InBlocks - sums.Waiting
}

// secretSuite is the suite that a secret completion counts in, and otherwise 0.
func (c *completion) secretSuite() int {
	if c.block == revealed {
		return 0
	}
	return c.suites.only()
}

func (c *completion) oneIfInBlock() int { return input.OneIf(!c.withdrawn && c.inBlock()) }
