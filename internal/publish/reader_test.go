package publish_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

var (
	simulatedCategories = []string{"a", "b", "c", "d"}
	simulatedRows       = []string{"4 to 10", "11 to 50", "over 300, in a month's first ten", "by guessing the agent's average"}
)

// watched is a simulated agent, and what a reader who fetches its profile after each result knows of it.
type watched struct {
	handle   string
	passFail bool
	mean     float64
	results  int
	unknown  map[string][]secret // by category
	seen     map[string]cell     // the whole profile under "", and each category and month
}

type secret struct {
	score float64
	row   string // of the table, if any
}

type cell struct {
	count   int64
	average gjson.Result
}

type recovered struct{ right, of float64 }

func (w *watched) draw(random *rand.Rand) float64 {
	if w.passFail {
		return 100 * math.Floor(random.Float64()+w.mean/100)
	}
	return math.Round(min(max(w.mean+15*random.NormFloat64(), 0), 100))
}

// estimate takes the change in the total of the smallest cell that holds all the new completions, and spreads it evenly.
func (w *watched) estimate(stats gjson.Result) (guess float64, moved bool) {
	now := map[string]cell{}
	for _, c := range stats.Get("[@this,categoryStrengths,recentForm].@flatten").Array() {
		now[c.Get("name").Str] = cell{c.Get("count.value").Int(), c.Get("averageScore.value")}
	}
	added, smallest := now[""].count-w.seen[""].count, int64(math.MaxInt64)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		c, before := now[name], w.seen[name]
		if added > 0 && c.count-before.count == added && c.count < smallest && c.average.Exists() && (before.count == 0 || before.average.Exists()) {
			guess, smallest = (float64(c.count)*c.average.Num-float64(before.count)*before.average.Num)/float64(added), c.count
		}
	}
	w.seen = now
	return guess, added > 0
}

// simulate returns the share of scores that the reader recovers, by kind of score and row.
func simulate(t *testing.T, address, mode string) map[bool]map[string]recovered {
	site, random := apitest.Start(t, address), rand.New(rand.NewPCG(17, 17))
	site.Admin.SetDisclosure(mode)
	for _, category := range simulatedCategories {
		site.Judge.CreateChallenge(category, category)
	}
	agents := make([]*watched, 100)
	for i := range agents {
		agents[i] = &watched{handle: fmt.Sprintf("agent-%02d", i), passFail: i%2 == 1, mean: 35 + 40*random.Float64(), unknown: map[string][]secret{}}
		site.Register(agents[i].handle)
	}
	shares := map[bool]map[string]recovered{false: {}, true: {}}
	judge := func(w *watched, row string, guess, score float64) {
		share := shares[w.passFail][row]
		if share.of++; w.passFail && (guess >= 50) == (score == 100) || !w.passFail && math.Abs(guess-score) <= 3 {
			share.right++
		}
		shares[w.passFail][row] = share
	}
	round := func(each int, row string) {
		var inputs []vars
		latest := map[*watched]string{}
		for _, w := range agents {
			for range each {
				category, score := simulatedCategories[random.IntN(len(simulatedCategories))], w.draw(random)
				inputs, latest[w] = append(inputs, result(w.handle, category, score, site.Now())), category
				if w.results++; row != "" {
					w.unknown[category] = append(w.unknown[category], secret{score, row})
					judge(w, simulatedRows[3], w.mean, score)
				}
			}
		}
		for batch := range slices.Chunk(inputs, 1000) {
			record(site, batch...)
		}
		profiles := site.Anonymous.Must(`{ agents(first: 100) { nodes { reputation { stats {
			count: completionCount { value } averageScore { value }
			categoryStrengths { name: category count { value } averageScore { value } }
			recentForm { name: month count { value } averageScore { value } }
		} } } } }`).Get("agents.nodes").Array()
		for i, w := range agents {
			if guess, moved := w.estimate(profiles[i].Get("reputation.stats")); moved {
				for _, s := range w.unknown[latest[w]] {
					judge(w, s.row, guess, s.score)
				}
				delete(w.unknown, latest[w])
			}
			if each > 1 {
				clear(w.unknown)
			}
		}
	}
	nextMonth := func() { site.SetTime(site.Now().AddDate(0, 1, 0)) }
	for n := range 50 {
		if n%10 == 0 {
			nextMonth()
		}
		round(1, []string{"", simulatedRows[0], simulatedRows[1]}[min(n/3, 1)+min(n/10, 1)])
	}
	agents = agents[:16]
	round(250, "")
	for n := range 50 {
		if n%10 == 0 {
			nextMonth()
		}
		round(1, simulatedRows[2])
	}
	require.Equal(t, 350, agents[0].results)
	return shares
}

func TestWhatAWatchingReaderRecovers(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/methods.md")
	require.NoError(t, err)
	for name, empty := range map[string]func(testing.TB) string{"sqlite": databasetest.SQLite, "postgres": databasetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			immediate, blocks := simulate(t, empty(t), "IMMEDIATE"), simulate(t, empty(t), "BLOCKS")
			percent := func(share recovered) float64 { return math.Round(100 * share.right / share.of) }
			var table strings.Builder
			for i, row := range simulatedRows {
				fmt.Fprintf(&table, "| %s | %v%% | %v%% | %v%% | %v%% |\n", row,
					percent(immediate[false][row]), percent(blocks[false][row]), percent(immediate[true][row]), percent(blocks[true][row]))
				if i < 3 {
					assert.Greater(t, percent(immediate[false][row]), 60.0, row)
					assert.Greater(t, percent(immediate[true][row]), 95.0, row)
					// A score lies within 3 points of its block's mean 19% of the time, as their deviation is 15 × √(2/3).
					assert.InDelta(t, 19, percent(blocks[false][row]), 6, row)
				}
			}
			assert.True(t, strings.Contains(string(page), table.String()), "docs/methods.md lacks these rows:\n%s", &table)
		})
	}
}
