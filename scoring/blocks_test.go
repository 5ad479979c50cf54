package scoring_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/scoring"
)

func ExampleWaiting_Cut() {
	// An agent works through a suite of ten challenges, one result at a time.
	var agent scoring.Waiting
	for id := 1; id <= 10; id++ {
		agent.Results = append(agent.Results, scoring.SecretResult{ID: id, Category: "coding", Suite: 1})
		agent.ToCome = map[int]int{1: 10 - id}
		for _, block := range agent.Cut() {
			fmt.Println("result", id, "releases", len(block))
			agent.Results, agent.HasBlock = nil, true
		}
	}
	// Output:
	// result 3 releases 3
	// result 6 releases 3
	// result 10 releases 4
}

// secrets reads words such as "a2*": a category, in capitals if it counts in a suite, then perhaps a month.
// A star marks a result that stands in, and a question mark one that is mixed.
func secrets(text string) (results []scoring.SecretResult) {
	for id, word := range strings.Fields(text) {
		r := scoring.SecretResult{
			ID: id, Category: strings.ToLower(word[:1]), StandsIn: strings.Contains(word, "*"), Mixed: strings.Contains(word, "?"),
		}
		month := 1
		_, _ = fmt.Sscan(strings.TrimRight(word[1:], "*?"), &month)
		if r.CompletedAt = time.Date(2026, time.Month(month), 1, 0, 0, 0, 0, time.UTC); r.Category != word[:1] {
			r.Suite = 1
		}
		results = append(results, r)
	}
	return results
}

// spell writes each block as its categories, with a question mark for each result that counts in none, and its month after January.
func spell(blocks ...scoring.Block) string {
	var words []string
	for _, block := range blocks {
		word := ""
		for _, r := range block {
			if word += r.Category; r.Mixed {
				word += "?"
			}
		}
		if block != nil && block.CountsAt().Month() > time.January {
			word += fmt.Sprint(int(block.CountsAt().Month()))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCut(t *testing.T) {
	for name, c := range map[string]struct {
		waiting string
		toCome  int
		first   bool
		want    string
	}{
		"two wait":                        {"a a", 0, true, ""},
		"categories do not mix":           {"a a b b c", 0, true, ""},
		"the largest first, then by name": {"c c c b b b d d d d a", 0, false, "dddd bbb ccc"},
		"a suite is a group of its own":   {"a a A A", 8, true, ""},
		"a first block mixes in a suite":  {"A B C", 7, true, "a?b?c?"},
		"a later one does not":            {"A B C", 4, false, ""},
		"nor one after a category's":      {"a a a A B C", 7, true, "aaa"},
		"the end of a suite mixes":        {"A A A B B C", 0, false, "aaa b?b?c?"},
		"one would be left to come":       {"A A A", 1, false, ""},
		"two would be left in all":        {"A A A B", 1, false, ""},
		"three are left in all":           {"A A A B", 2, false, "aaa"},
		"one would be left waiting":       {"A A A A B B B C", 0, false, "aaaa b?b?b?c?"},
		"too few at the end":              {"A B", 0, false, ""},
		"a first block leaves three":      {"A A A A A A A A A", 1, true, "aaaaaaa"},
		"a first block cannot":            {"A A A", 1, true, ""},

		"each month keeps three":            {"a1 a1 a1 a2 a2 a2 a2", 0, false, "aaa aaaa2"},
		"a short month joins the next":      {"a3 a1 a2 a2 a3 a3", 0, false, "aaa2 aaa3"},
		"a short last month joins the last": {"a1 a1 a1 a2 a2", 0, false, "aaaaa"},
		"the later of two middles":          {"a1 a2 a3 a4", 0, false, "aaaa3"},

		"a stand-in falls into different blocks": {"a* a* b* a", 0, true, "aaa"},
		"a stand-in is a block":                  {"A* B* C*", 0, true, "a?b?c?"},
		"a stand-in and one more":                {"A* B* C* D", 0, true, ""},
		"a stand-in and one more, later":         {"A* B* C* D e e e", 0, false, "eee"},
		"a stand-in less one":                    {"A* B* C* d*", 0, true, ""},
		"a stand-in less two":                    {"A* B* C* d* d*", 0, true, ""},
	} {
		state := scoring.Waiting{Results: secrets(c.waiting), ToCome: map[int]int{1: c.toCome}, HasBlock: !c.first}
		assert.Equal(t, c.want, spell(state.Cut()...), name)
	}
}

func TestStandIn(t *testing.T) {
	for name, c := range map[string]struct {
		state scoring.Waiting
		want  string
	}{
		"below the floor":             {scoring.Waiting{Results: secrets("a b")}, ""},
		"all that the agent then has": {scoring.Waiting{Results: secrets("a b B c")}, "a?b?b?c?"},
		"it does not grow":            {scoring.Waiting{Results: secrets("a* b* c* d")}, "a?b?c?"},
		"a void has left too few":     {scoring.Waiting{Results: secrets("a* b* d")}, "a?b?d?"},
		"it ends with a block":        {scoring.Waiting{Results: secrets("a* b* c*"), HasBlock: true}, ""},
		"two beside revealed ones":    {scoring.Waiting{Results: secrets("a b"), Revealed: 2}, ""},
		"three beside too few":        {scoring.Waiting{Results: secrets("a b c"), Revealed: 2}, "a?b?c?"},
		"enough are revealed":         {scoring.Waiting{Results: secrets("a b c"), Revealed: 3}, ""},
		"they will share a block":     {scoring.Waiting{Results: secrets("A B C")}, ""},
	} {
		assert.Equal(t, c.want, spell(c.state.StandIn()), name)
	}
}

func TestDivide(t *testing.T) {
	for block, want := range map[string]string{
		"a a a":          "aaa",
		"a a":            "",
		"a? b? c?":       "a?b?c?",
		"a? a? a?":       "aaa",
		"a a a A A A":    "aaa aaa",
		"a a a a a A":    "aaa",
		"a a a A":        "",
		"a A A A":        "aaa",
		"a a a b":        "aaa",
		"a a b":          "",
		"a a a b b b":    "aaa bbb",
		"A A A B":        "aaab?",
		"A A A B?":       "aaab?",
		"A A B":          "a?a?b?",
		"A A A B C? C?":  "aaa c?c?b?",
		"A? A? A? B?":    "a?a?a?b?",
		"A A A A? B B B": "aaaa bbb",
	} {
		assert.Equal(t, want, spell(scoring.Block(secrets(block)).Divide()...), block)
	}
}

// A recompute divides every block, and must find nothing to change.
func TestAPartDividesNoFurther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("a a? b b? A A A? B B B? C C?")
	for range 20_000 {
		text := ""
		for range 3 + random.IntN(10) {
			text += words[random.IntN(len(words))] + " "
		}
		for _, part := range scoring.Block(secrets(text)).Divide() {
			again := part.Divide()
			require.Len(t, again, 1, text)
			require.ElementsMatch(t, part, again[0], text)
		}
	}
}
