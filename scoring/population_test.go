package scoring

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeededPopulationIsPinned(t *testing.T) {
	checksums := map[int]string{1: "22febe807c17105a0243f54ceab98887fbaa5e542f5211c133e51662f25af738"}
	got := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, seededElos())))
	assert.Equal(t, checksums[UsageVersion], got, "a different population needs a new UsageVersion")
}

// Platforms differ by about 1e-12 here, so with this margin they all round alike.
func TestNoSeededProfileIsNearARoundingBorder(t *testing.T) {
	fromBorder := func(x float64) float64 { return math.Abs(x - math.Floor(x) - 0.5) }
	for i, profile := range seededProfiles() {
		var points float64
		for m, c := range ScoreUsage(profile.report()).Components {
			points += c.Points
			if c.Metric == PlatformCount || c.Metric == StreakDays {
				require.Greater(t, fromBorder(profile[m]), 1e-6, "%s of profile %d", c.Metric, i)
			}
		}
		require.Greater(t, fromBorder(points), 1e-6, "Elo of profile %d", i)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func TestSeededPopulationHasThePublishedShape(t *testing.T) {
	var elos []float64
	var amounts [metricCount][]float64
	var sum float64
	top := 0
	for _, profile := range seededProfiles() {
		require.Empty(t, profile.report().Check())
		score := ScoreUsage(profile.report())
		elos = append(elos, float64(score.Elo))
		sum += float64(score.Elo)
		if score.Elo > 2550 {
			top++
		}
		for m, c := range score.Components {
			amounts[m] = append(amounts[m], c.Amount)
		}
	}
	require.Len(t, elos, 2000)
	assert.InDelta(t, 1250, median(elos), 25)
	assert.InDelta(t, 25, top, 5, "profiles above 2550")
	assert.Greater(t, sum/2000, median(elos)+50, "a right skew pulls the mean above the median")
	for m, rule := range metricRules {
		assert.InEpsilon(t, median(amounts[m]), rule.Baseline, 0.1, rule.Metric)
	}
}

func TestPercentileCountsOnlyStrictlyLowerElos(t *testing.T) {
	for elo := BaseElo; elo <= MaxElo; elo++ {
		below := 0
		for _, other := range seededElos() {
			if other < elo {
				below++
			}
		}
		require.InDelta(t, float64(below/2)/10, Percentile(elo, 0, 0), 0, "Elo %d", elo)
	}
}

// Every seeded profile lies between BaseElo and MaxElo.
func TestPercentileAddsRealAgents(t *testing.T) {
	for name, c := range map[string]struct {
		elo, below, agents int
		want               float64
	}{
		"last":                          {BaseElo, 0, 1, 0},
		"a preview above everyone":      {MaxElo, 0, 0, 100},
		"an agent is not below itself":  {MaxElo, 0, 1, 99.9}, // 2000 of 2001 is 99.95
		"two thirds round down":         {MaxElo, 0, 1000, 66.6},
		"an exact tenth stays":          {MaxElo, 900, 8000, 29},
		"real agents dilute the seeded": {MaxElo, 50_000_000, 100_000_000, 50},
	} {
		assert.InDelta(t, c.want, Percentile(c.elo, c.below, c.agents), 0, name)
	}
}
