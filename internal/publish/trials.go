package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// suiteList is the ids of the suites that a completion counts in, ascending, with spaces between.
type suiteList string

func (l suiteList) with(id int) suiteList {
	return suiteList(strings.TrimSpace(string(l) + " " + strconv.Itoa(id)))
}

func (l suiteList) ids() (ids []int) {
	for field := range strings.FieldsSeq(string(l)) {
		id, _ := strconv.Atoi(field)
		ids = append(ids, id)
	}
	return ids
}

// only is the suite of a secret completion, which has one at most, or else 0.
func (l suiteList) only() int {
	id, _ := strconv.Atoi(cmp.Or(string(l), "0")) // an error would be allocated
	return id
}

// countTrials decides which completions count in suites: an agent's first ones on each challenge.
// It reads only the challenges with a change, so its cost does not depend on a suite's size.
func (b *batch) countTrials(ctx context.Context, tx *database.Tx) error {
	changedInSuite := func(c *tracked) bool { return c.changed() && b.suitesOf[c.challengeID] != nil }
	if err := b.readTrials(ctx, tx, changedInSuite); err != nil {
		return err
	}
	for _, u := range b.updates {
		byChallenge := map[int][]*tracked{}
		for _, c := range u.completions {
			if !c.withdrawn && u.hasTrialsOf(c.challengeID) {
				byChallenge[c.challengeID] = append(byChallenge[c.challengeID], c)
			}
		}
		for id, trials := range byChallenge {
			slices.SortFunc(trials, func(a, b *tracked) int {
				return cmp.Or(cmp.Compare(a.completedAt, b.completedAt), cmp.Compare(a.id, b.id))
			})
			for earlier, c := range trials {
				c.suites = ""
				for _, s := range b.suitesOf[id] {
					if earlier < s.Trials {
						c.suites = c.suites.with(s.ID)
					}
				}
			}
		}
		u.handOverPlaces()
	}
	return nil
}

// readTrials reads all of an agent's completions on each challenge on which one is wanted.
func (b *batch) readTrials(ctx context.Context, tx *database.Tx, wanted func(*tracked) bool) error {
	var keys []key
	for _, u := range b.updates {
		for _, c := range u.completions {
			if u.hasTrialsOf(c.challengeID) || !wanted(c) {
				continue
			}
			u.trialsRead[c.challengeID] = true
			if u.hasCompletions() {
				keys = append(keys, key{u.ID, int64(c.challengeID)})
			}
		}
	}
	return b.read(ctx, tx, keys, joinTrials(tx))
}

func joinTrials(tx *database.Tx) string {
	return tx.Lookup("attempts", "a", "a.challenge_id = k.column2 AND a.agent_id = k.column1") +
		tx.Lookup("completions", "c", "c.id = a.id")
}

func (u *update) hasTrialsOf(challengeID int) bool { return u.stale || u.trialsRead[challengeID] }

// handOverPlaces lets a result that takes over another's trial take its place in its block too.
// Otherwise the block would show the old score by losing it, and the new one could wait for ever.
// Three or more that leave a block together need none of that.
func (u *update) handOverPlaces() {
	leaving, arriving := map[int64][]*tracked{}, map[int][]*tracked{} // by block, and by challenge
	for _, id := range slices.Sorted(maps.Keys(u.completions)) {
		switch c := u.completions[id]; {
		case c.stored.inBlock() && c.stored.suites != "" && c.suites == "":
			leaving[c.stored.block] = append(leaving[c.stored.block], c)
		case c.block != revealed && c.stored.suites == "" && c.suites != "":
			arriving[c.challengeID] = append(arriving[c.challengeID], c)
		}
	}
	for _, block := range slices.Sorted(maps.Keys(leaving)) {
		for _, c := range leaving[block] {
			if next := arriving[c.challengeID]; len(next) > 0 && len(leaving[block]) < scoring.MinBlock {
				next[0].placement, arriving[c.challengeID] = c.stored.placement, next[1:]
			}
		}
	}
}
