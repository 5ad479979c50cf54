package scoring_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/agentrepute/repute/scoring"
)

func ExampleSuiteRecord_Standing() {
	// The agent passed 12 of the 15 challenges that it ran, for $4.50 in all.
	record := scoring.SuiteRecord{Challenges: 15, Results: 15, ScoreSum: 12 * 10000, Costs: 15, CostSum: 4_500_000}
	standing, _ := record.Standing(scoring.SuiteRules{Size: 20, Trials: 1, MinCoverage: 0.5})
	fmt.Println(standing.Score, "from", standing.Low, "to", standing.High, "at", *standing.MeanCostUSD)
	// Output: 60 from 38.7 to 78.1 at 0.3
}

func standingOf(t require.TestingT, record scoring.SuiteRecord, size, trials int) scoring.SuiteStanding {
	standing, ok := record.Standing(scoring.SuiteRules{Size: size, Trials: trials})
	require.True(t, ok)
	return standing
}

func TestSuiteScore(t *testing.T) {
	for name, c := range map[string]struct {
		sum          int64
		size, trials int
		want         float64
	}{
		"a missing challenge is a 0": {50000, 10, 1, 50},
		"a missing trial is a 0":     {50000, 10, 4, 12.5},
		"a half rounds up":           {1150, 10, 1, 1.2},
		"just under a half":          {1149, 10, 1, 1.1},
		"the largest suite":          {2e10, scoring.MaxSuiteSize, scoring.MaxSuiteTrials, 100},
	} {
		standing := standingOf(t, scoring.SuiteRecord{Challenges: 5, Results: 7, ScoreSum: c.sum}, c.size, c.trials)
		assert.Equal(t, c.want, standing.Score, name)
		assert.Equal(t, []int{5, 7}, []int{standing.ChallengeCount, standing.ResultCount}, name)
	}
}

func TestSuiteIntervalIsWilsons(t *testing.T) {
	const z, trials = 1.96, 3
	for _, size := range []int{10, 16, 433, scoring.MaxSuiteSize} {
		for tenths := range 1001 {
			p, n := float64(tenths)/1000, float64(size)
			center, margin := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
			got := standingOf(t, scoring.SuiteRecord{Challenges: size, ScoreSum: int64(10 * tenths * size * trials)}, size, trials)
			require.Equal(t, math.Round(1000*(center-margin)/(1+z*z/n))/10, got.Low, "%v of %d", p, size)
			require.Equal(t, math.Round(1000*(center+margin)/(1+z*z/n))/10, got.High, "%v of %d", p, size)
		}
	}
}

func TestWhoHasAStanding(t *testing.T) {
	stands := func(challenges, size, trials int, coverage float64) bool {
		_, ok := scoring.SuiteRecord{Challenges: challenges}.Standing(scoring.SuiteRules{Size: size, Trials: trials, MinCoverage: coverage})
		return ok
	}
	assert.False(t, stands(2, 10, 1, 0), "two challenges")
	assert.False(t, stands(9, 9, 1, 0), "a small suite")
	assert.False(t, stands(3, 0, 1, 0), "an empty suite")
	assert.False(t, stands(10, 10, 0, 0), "no trials")
	for size := 10; size <= 200; size++ {
		for percent := range 101 {
			needed, coverage := max(3, (percent*size+99)/100), float64(percent)/100
			require.True(t, stands(needed, size, 1, coverage), "%d%% of %d", percent, size)
			require.False(t, stands(needed-1, size, 1, coverage), "%d%% of %d", percent, size)
		}
	}
}

func TestSuiteMeanCost(t *testing.T) {
	const most = scoring.MaxSuiteSize * scoring.MaxSuiteTrials
	for name, c := range map[string]struct {
		costs int
		sum   int64
		want  *float64
	}{
		"two costs":               {2, 2_000_000, nil},
		"free":                    {3, 0, new(0.0)},
		"a half rounds up":        {3, 3 * 1_000_050, new(1.0001)},
		"just under a half":       {3, 3*1_000_050 - 1, new(1.0)},
		"the largest sum":         {most, most * 1e12, new(1e6)},
		"just under a large half": {most, most*(1e12-50) - 1, new(999_999.9999)},
	} {
		record := scoring.SuiteRecord{Challenges: 3, Costs: c.costs, CostSum: c.sum}
		assert.Equal(t, c.want, standingOf(t, record, scoring.MaxSuiteSize, scoring.MaxSuiteTrials).MeanCostUSD, name)
	}
}

func TestRaisingAScoreNeverLowersASuiteScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Int64Range(0, 10000), 3, 10).Draw(t, "scores")
		size, trials := rapid.IntRange(10, 40).Draw(t, "size"), rapid.IntRange(1, 3).Draw(t, "trials")
		result := func(score int64) scoring.SuiteRecord {
			return scoring.SuiteRecord{Challenges: 1, Results: 1, ScoreSum: score}
		}
		var record scoring.SuiteRecord
		for _, score := range scores {
			record.Add(result(score))
		}
		before := standingOf(t, record, size, trials)
		record.Sub(result(scores[0]))
		record.Add(result(rapid.Int64Range(scores[0], 10000).Draw(t, "raised")))
		require.GreaterOrEqual(t, standingOf(t, record, size, trials).Score, before.Score)
	})
}

func TestStoredSuiteRecord(t *testing.T) {
	record := scoring.SuiteRecord{Challenges: 1, Results: 2, ScoreSum: 3, Costs: 4, CostSum: 5}
	other := scoring.SuiteRecord{Challenges: 10, Results: 20, ScoreSum: 30, Costs: 40, CostSum: 50}
	record.Add(other)
	requireStoredAs(t, `{"challenges":11,"results":22,"scoreSum":33,"costs":44,"costSum":55}`, record)
	record.Sub(other)
	requireStoredAs(t, `{"challenges":1,"results":2,"scoreSum":3,"costs":4,"costSum":5}`, record)
}
