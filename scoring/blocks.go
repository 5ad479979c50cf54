package scoring

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// MinBlock is the fewest secret scores whose total may be published.
const MinBlock = 3

// SecretResult is an agent's completion of a secret challenge. It has no score, so no score can affect a block.
type SecretResult struct {
	// ID tells results apart, and rises in their order of arrival.
	ID          int
	Category    string
	CompletedAt time.Time
	// Suite numbers the suite that the result counts in, and is 0 for none.
	Suite int
	// Mixed is set on a result in a block if it counts in no category.
	Mixed bool
	// StandsIn is set on a waiting result that has been in a [Waiting.StandIn]. It stays set after the first block.
	StandsIn bool
}

// Block holds results of one agent that reach the public only as their total.
type Block []SecretResult

// CountsAt returns the time of the middle result, or the later of two. The whole block counts in its month.
func (b Block) CountsAt() time.Time { return inOrder(b)[len(b)/2].CompletedAt }

// Waiting is an agent's state at the end of a write.
type Waiting struct {
	// Results are all of its secret results that are in no block.
	Results []SecretResult
	// ToCome counts, by suite, the trials of secret challenges that have no result yet. It is 0 after an import.
	ToCome map[int]int
	// HasBlock reports whether it has a block already.
	HasBlock bool
	// Revealed counts its completions of revealed challenges.
	Revealed int
}

// Cut returns the blocks that may be released now. The other results go on waiting.
func (w Waiting) Cut() (blocks []Block) {
	for _, group := range groupBy(inOrder(w.Results), suiteOf) {
		suite := group[0].Suite
		blocks = append(blocks, cutGroup(group, w.ToCome[suite], !w.HasBlock && len(blocks) == 0)...)
	}
	if standIn := w.standingIn(); standIn != nil && exposesStandIn(blocks, len(standIn)) {
		return slices.DeleteFunc(blocks, func(b Block) bool { return b.standingIn() > 0 })
	}
	return blocks
}

// cutGroup cuts blocks from the waiting results of one suite, or from those in no suite, which must be in order.
// If first is true, the agent has no block yet.
func cutGroup(group []SecretResult, toCome int, first bool) (blocks []Block) {
	inSuite, left := group[0].Suite != 0, len(group)+toCome
	categories := groupBy(group, func(r SecretResult) string { return r.Category })
	slices.SortStableFunc(categories, func(a, b []SecretResult) int { return cmp.Compare(len(b), len(a)) })
	var rest []SecretResult
	for _, results := range categories {
		// A suite has a fixed size, so too few left over in it could never form a block.
		leavesTooFew := inSuite && tooFew(left-len(results))
		if len(results) < MinBlock || leavesTooFew {
			rest = append(rest, results...)
			continue
		}
		blocks, left = append(blocks, divideByMonth(results)...), left-len(results)
	}
	// The rest form a mixed block only in a suite: at its end, or to give the agent its first block.
	needsFirstBlock := first && len(blocks) == 0
	mayMix := inSuite && (toCome <= 0 || needsFirstBlock)
	if !mayMix {
		return blocks
	}
	// A first block cannot wait for the suite's end, so it leaves enough for the last one.
	size := len(rest)
	if tooFew(toCome) {
		size -= MinBlock - toCome
	}
	if size < MinBlock {
		return blocks
	}
	return append(blocks, divideByMonth(inOrder(rest)[:size])...)
}

// tooFew reports whether there are some results, but not enough for a block.
func tooFew(results int) bool { return results > 0 && results < MinBlock }

// divideByMonth splits ordered results at each month's end, as long as every block keeps enough of them.
func divideByMonth(results []SecretResult) (blocks []Block) {
	start := 0
	for end := MinBlock; end <= len(results)-MinBlock; end++ {
		if end-start >= MinBlock && monthOf(results[end-1].CompletedAt) != monthOf(results[end].CompletedAt) {
			blocks, start = append(blocks, newBlock(results[start:end])), end
		}
	}
	return append(blocks, newBlock(results[start:]))
}

// newBlock returns a block that is mixed unless all of its results are in one category.
func newBlock(results []SecretResult) Block {
	mixed := slices.ContainsFunc(results, func(r SecretResult) bool { return r.Category != results[0].Category })
	return withMixed(results, mixed)
}

func withMixed(results []SecretResult, mixed bool) Block {
	block := slices.Clone(results)
	for i := range block {
		block[i].Mixed = mixed
	}
	return block
}

// StandIn returns the results whose total stands in for the overall and monthly figures of an agent that
// has reached the [Floor] without a block, or nil. Call it when [Waiting.Cut] returns none. The results go on waiting.
func (w Waiting) StandIn() Block {
	if w.HasBlock {
		return nil
	}
	if earlier := w.standingIn(); earlier != nil {
		return withMixed(earlier, true)
	}
	if w.Revealed >= Floor || len(w.Results) < MinBlock {
		return nil
	}
	for _, group := range groupBy(w.Results, suiteOf) {
		if group[0].Suite != 0 && len(group) >= MinBlock {
			// These will share a block with one or two more results, whose scores the difference would show.
			return nil
		}
	}
	return withMixed(w.Results, true)
}

// standingIn returns the last stand-in's results that still wait, or nil if they are too few for a total.
func (w Waiting) standingIn() []SecretResult {
	results := slices.DeleteFunc(slices.Clone(w.Results), func(r SecretResult) bool { return !r.StandsIn })
	if len(results) < MinBlock {
		return nil
	}
	return results
}

// exposesStandIn reports whether some of the blocks and a stand-in of this size differ by one score, or by two
// that a later block would turn into one. After the stand-in {a, b, c}, the block {a, b, c, d} would show d.
// A stand-in's results come together like that only after a change of suite or category.
func exposesStandIn(blocks []Block, size int) bool {
	unreleased, differing := size, 0
	for _, block := range blocks {
		shared := block.standingIn()
		unreleased -= shared
		// A reader who subtracts the block is left with its other results, and one who does not with the shared ones.
		differing += min(len(block)-shared, shared)
	}
	showsOne := differing+unreleased == 1
	showsOneLater := differing == 0 && unreleased == 2
	return showsOne || showsOneLater
}

func (b Block) standingIn() (count int) {
	for _, r := range b {
		if r.StandsIn {
			count++
		}
	}
	return count
}

// Divide returns what is left of a block whose results may have changed suite or category, or become fewer.
// Those that are in none of the parts wait anew. A block that has moved whole stays whole.
func (b Block) Divide() (parts []Block) {
	groups := groupBy(inOrder(b), suiteOf)
	// Earlier-dated results can push all but 1 or 2 of a block out of its suite. The total of those pushed out
	// would then show the 1 or 2, so some of them wait again too.
	if len(groups) == 2 && groups[0][0].Suite == 0 && tooFew(len(groups[1])) {
		groups[0] = groups[0][:max(0, len(b)-MinBlock)]
	}
	for _, group := range groups {
		if len(group) >= MinBlock {
			parts = append(parts, divideByCategory(group)...)
		}
	}
	return parts
}

func divideByCategory(group []SecretResult) (parts []Block) {
	if whole := newBlock(group); !whole[0].Mixed {
		return []Block{whole}
	}
	var rest []SecretResult
	for _, results := range groupBy(group, SecretResult.countedCategory) {
		if len(results) >= MinBlock && !results[0].Mixed {
			parts = append(parts, results)
		} else if results[0].Suite != 0 || len(results) >= MinBlock {
			rest = append(rest, results...)
		}
	}
	// In a suite, 1 or 2 would wait for ever and lower the standing. So they stay in a block, but in no category.
	if tooFew(len(rest)) {
		parts[0] = append(parts[0], withMixed(rest, true)...)
		if whole := newBlock(parts[0]); !whole[0].Mixed { // they have joined their own category
			parts[0] = whole
		}
	} else if rest != nil {
		parts = append(parts, newBlock(rest))
	}
	return parts
}

// countedCategory is empty for a result that counts in none.
func (r SecretResult) countedCategory() string {
	if r.Mixed {
		return ""
	}
	return r.Category
}

func suiteOf(r SecretResult) int { return r.Suite }

func inOrder(results []SecretResult) []SecretResult {
	results = slices.Clone(results)
	slices.SortFunc(results, func(a, b SecretResult) int {
		return cmp.Or(a.CompletedAt.Compare(b.CompletedAt), cmp.Compare(a.ID, b.ID))
	})
	return results
}

// groupBy returns the groups in the order of their keys, and keeps the order within each.
func groupBy[Key cmp.Ordered](results []SecretResult, key func(SecretResult) Key) (groups [][]SecretResult) {
	byKey := map[Key][]SecretResult{}
	for _, r := range results {
		byKey[key(r)] = append(byKey[key(r)], r)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}
