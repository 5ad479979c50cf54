package scoring_test

import (
	"cmp"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/scoring"
)

// openHandsRows returns the rows of one of the OpenHands Index's files, without the header.
func openHandsRows(t *testing.T, name string) [][]string {
	t.Helper()
	dir := os.Getenv("REPUTE_TEST_OPENHANDS")
	if dir == "" {
		t.Skip("set REPUTE_TEST_OPENHANDS to the directory of the OpenHands Index's results")
	}
	file, err := os.Open(filepath.Join(dir, name))
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	return rows[1:]
}

func parseFloat(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}

// numbering numbers names in the order that it meets them.
type numbering map[string]int

func (n numbering) of(name string) int {
	if _, seen := n[name]; !seen {
		n[name] = len(n)
	}
	return n[name]
}

// openHands returns every scored result, with a category for each benchmark.
func openHands(t *testing.T) (*site, numbering) {
	t.Helper()
	s, agents, challenges, categories := &site{}, numbering{}, numbering{}, numbering{}
	for _, row := range openHandsRows(t, "all-results.csv") {
		if row[3] == "" {
			continue
		}
		c := challenges.of(row[1])
		if c == len(s.categories) {
			s.categories = append(s.categories, categories.of(row[2]))
		}
		s.observe(agents.of(row[0]), c, parseFloat(t, row[3]))
	}
	return s, agents
}

func TestOpenHandsAdjustedScores(t *testing.T) {
	s, agents := openHands(t)
	fit, rows := s.fit(t), openHandsRows(t, "all-adjusted.csv")
	require.Len(t, rows, 43)
	var worst float64
	for _, row := range rows {
		require.Contains(t, agents, row[0])
		got := fit.Agents[agents[row[0]]]
		for i, figure := range []float64{got.Score, got.Low, got.High, float64(got.ChallengeCount)} {
			want := parseFloat(t, row[1+i])
			assert.InDelta(t, want, figure, 0.1, row[0])
			worst = max(worst, math.Abs(want-figure))
		}
	}
	t.Logf("largest difference: %.2f", worst)
}

// kendall returns Kendall's τ-b, which allows for ties.
func kendall(x, y []float64) float64 {
	var agreement, untiedX, untiedY int
	for i := range x {
		for j := range i {
			a, b := cmp.Compare(x[i], x[j]), cmp.Compare(y[i], y[j])
			agreement, untiedX, untiedY = agreement+a*b, untiedX+a*a, untiedY+b*b
		}
	}
	return float64(agreement) / math.Sqrt(float64(untiedX*untiedY))
}

func (s *site) records() []scoring.Record {
	records := make([]scoring.Record, s.agents)
	for _, o := range s.observations {
		records[o.Agent].Add("all", time.Time{}, scoring.Score(math.Round(100*o.Score)))
	}
	return records
}

// In each draw, every agent keeps one, two or three of its five benchmarks. What is left
// is compared with two figures from all of its results. They differ because no agent has
// a score on every challenge.
func TestOpenHandsWithBenchmarksLeftOut(t *testing.T) {
	const draws, benchmarks = 200, 5
	full, _ := openHands(t)
	var fullAverages, fullAdjusted []float64
	for _, record := range full.records() {
		fullAverages = append(fullAverages, float64(record.Overall.Sum)/float64(100*record.Overall.Count))
	}
	for _, got := range full.fit(t).Agents {
		fullAdjusted = append(fullAdjusted, got.Score)
	}
	references := []*struct {
		name                             string
		figures                          []float64
		adjustedTau, provenTau, coverage float64
	}{{name: "plain average", figures: fullAverages}, {name: "adjusted score", figures: fullAdjusted}}

	random := rand.New(rand.NewPCG(1, 0))
	for range draws {
		kept := make([][]int, full.agents)
		for agent := range kept {
			kept[agent] = random.Perm(benchmarks)[:1+random.IntN(3)]
		}
		part := *full
		part.observations = slices.DeleteFunc(slices.Clone(full.observations), func(o scoring.Observation) bool {
			return !slices.Contains(kept[o.Agent], full.categories[o.Challenge])
		})
		records := part.records()
		var adjusted, proven []float64
		for agent, got := range part.fit(t).Agents {
			require.NotNil(t, got)
			adjusted, proven = append(adjusted, got.Score), append(proven, published(t, records[agent]).Proven)
			for _, r := range references {
				if got.Low <= r.figures[agent] && r.figures[agent] <= got.High {
					r.coverage += 1 / float64(draws*full.agents)
				}
			}
		}
		for _, r := range references {
			r.adjustedTau += kendall(r.figures, adjusted) / draws
			r.provenTau += kendall(r.figures, proven) / draws
		}
	}
	for _, r := range references {
		t.Logf("against the full %s: mean τ %.3f for the adjusted score, %.3f for the proven; %.1f%% of intervals hold it",
			r.name, r.adjustedTau, r.provenTau, 100*r.coverage)
		assert.Greater(t, r.adjustedTau, 0.68, r.name)
		assert.Greater(t, r.adjustedTau, r.provenTau+0.1, r.name)
		assert.InDelta(t, 0.93, r.coverage, 0.05, r.name)
	}
}
