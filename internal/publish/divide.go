package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

// divideBlocks looks again at each block that a correction has touched. Its parts stay in its month.
func (b *batch) divideBlocks(ctx context.Context, tx *database.Tx) error {
	touched := map[key]bool{}
	for _, u := range b.updates {
		for _, c := range u.completions {
			if !u.stale && !c.moved() {
				continue
			}
			for _, p := range []placement{c.stored.placement, c.placement} {
				if p.inBlock() {
					touched[key{u.ID, p.block}] = true
				}
			}
		}
	}
	if len(touched) == 0 {
		return nil
	}
	if err := b.readBlocks(ctx, tx, touched); err != nil {
		return err
	}
	for at, members := range b.membersOf(touched) {
		u, countsAt := b.updates[at.agentID], members[0].countsAt
		var block scoring.Block
		for _, c := range members {
			block = append(block, c.secret())
		}
		// Those that were not read keep the block's id, so the part that they belong to must too.
		keeper := input.OrZero(anchor(members)).id
		for _, c := range members {
			c.placement = placement{}
		}
		parts, keeps := block.Divide(), func(r scoring.SecretResult) bool { return r.ID == keeper }
		keeping := slices.IndexFunc(parts, func(part scoring.Block) bool { return slices.ContainsFunc(part, keeps) })
		for i, part := range parts {
			id := newBlockID()
			if i == max(keeping, 0) { // some part always does, since voided results return to it
				id = at.id
			}
			u.place(part, id, countsAt)
		}
	}
	return nil
}

// membersOf returns the tracked completions that stand in some blocks.
func (b *batch) membersOf(blocks map[key]bool) map[key][]*tracked {
	members := map[key][]*tracked{}
	for _, u := range b.updates {
		for _, c := range u.completions {
			if at := (key{u.ID, c.block}); blocks[at] && !c.withdrawn {
				members[at] = append(members[at], c)
			}
		}
	}
	return members
}

// anchor returns a member that has not moved and is not mixed, if a block has enough of those to keep them together.
// They all have one suite and category, so more of them would not change how it divides.
func anchor(members []*tracked) *tracked {
	alike := 0
	for _, c := range members {
		if alike += input.OneIf(!c.moved() && !c.mixed); alike == scoring.MinBlock {
			return c
		}
	}
	return nil
}

// readBlocks reads as much of some blocks as decides how they divide. An import's can hold any number.
func (b *batch) readBlocks(ctx context.Context, tx *database.Tx, blocks map[key]bool) error {
	const inBlock = "c.agent_id = k.column1 AND c.block = k.column2 AND NOT c.withdrawn"
	isRead := map[int]bool{} // by agent
	for id, u := range b.updates {
		isRead[id] = u.stale || u.tracksAllBlocks() // a stale agent's sums say nothing, but all of it is read
	}
	unread := slices.DeleteFunc(slices.Collect(maps.Keys(blocks)), func(at key) bool { return isRead[at.agentID] })
	if len(unread) == 0 {
		return nil
	}
	sample := slices.Max(append(slices.Collect(maps.Values(b.countStored(blocks))), 0)) + 2*scoring.MinBlock
	some := fmt.Sprintf("SELECT id FROM completions AS c WHERE %s LIMIT %d", inBlock, sample)
	if err := b.read(ctx, tx, unread, tx.Lookup("completions", "c", tx.Among("c.id", some))); err != nil {
		return err
	}
	var whole, mixed []key
	members, read := b.membersOf(blocks), b.countStored(blocks)
	for _, at := range unread {
		inSuites := 0
		for _, c := range members[at] {
			inSuites += input.OneIf(c.suites != "")
		}
		switch c := anchor(members[at]); {
		case read[at] < sample: // that was all
		case c == nil || inSuites > 0 && inSuites < scoring.MinBlock: // the latest of the others may wait again too
			whole = append(whole, at)
		case c.suites != "": // only in a suite does a block hold mixed results beside others
			mixed = append(mixed, at)
		}
	}
	if err := b.read(ctx, tx, mixed, tx.Lookup("completions", "c", inBlock+" AND c.mixed")); err != nil {
		return err
	}
	return b.read(ctx, tx, whole, tx.Lookup("completions", "c", inBlock))
}

// tracksAllBlocks reports whether the write has read every completion that the agent has in a block.
func (u *update) tracksAllBlocks() bool {
	inBlocks := 0
	for _, c := range u.completions {
		inBlocks += c.stored.oneIfInBlock()
	}
	return inBlocks == u.Sums.InBlocks
}

// countStored counts the tracked completions that some blocks held before the write.
func (b *batch) countStored(blocks map[key]bool) map[key]int {
	counts := map[key]int{}
	for _, u := range b.updates {
		for _, c := range u.completions {
			if at := (key{u.ID, c.stored.block}); blocks[at] && !c.stored.withdrawn {
				counts[at]++
			}
		}
	}
	return counts
}

// moved reports whether anything but the cost has changed. A cost does not matter to a block.
func (c *tracked) moved() bool {
	now := c.completion
	now.cost = c.stored.cost
	return now != c.stored
}
