package scoring_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/scoring"
)

func usage(hours, ratio float64, platforms int, tasks, parallel float64, streak int, tenure float64) scoring.UsageReport {
	return scoring.UsageReport{
		AgentHoursPerWeek: &hours, AutonomyRatio: &ratio, PlatformCount: &platforms, TasksPerWeek: &tasks,
		ParallelAgents: &parallel, StreakDays: &streak, TenureMonths: &tenure,
	}
}

func TestElo(t *testing.T) {
	for name, c := range map[string]struct {
		report scoring.UsageReport
		elo    int
		rank   scoring.Rank
	}{
		"zero is zero":            {usage(0, 0, 0, 0, 0, 0, 0), 800, scoring.Newcomer},
		"nil is the baseline":     {scoring.UsageReport{}, 1248, scoring.Explorer},
		"the baselines, as given": {usage(3, 0.28, 1, 6, 1, 3, 4), 1248, scoring.Explorer},
		// 800 + 450 × 0.63 + 1750 × (1 − 1/e) = 2189.71
		"every metric at its k": {usage(20, 0.63, 3, 40, 4, 30, 12), 2190, scoring.Commander},
		// 0.39 + 0.37 + 0.41 points: rounding each would give 800.
		"only the sum is rounded": {usage(0.013, 0, 0, 0.05, 0, 0, 0.05), 801, scoring.Newcomer},
		// 800 + 450 × 0.999 = 1249.55
		"the rank follows the rounded Elo": {usage(0, 0.999, 0, 0, 0, 0, 0), 1250, scoring.Operator},
		"every metric at its limit":        {usage(10_000, 1, 100, 100_000, 1000, 10_000, 600), 3000, scoring.Legend},
		"unchecked amounts are clamped":    {usage(math.NaN(), 63, -1, math.Inf(-1), 0, 0, 0), 1250, scoring.Operator},
	} {
		t.Run(name, func(t *testing.T) {
			got := scoring.ScoreUsage(c.report)
			assert.Equal(t, c.elo, got.Elo)
			assert.Equal(t, c.rank, got.Rank)
		})
	}
}

func TestEloRoundsEveryExactHalfUp(t *testing.T) {
	for percent := 1; percent < 100; percent += 2 { // 4.5 points each
		got := scoring.ScoreUsage(usage(0, float64(percent)/100, 0, 0, 0, 0, 0))
		assert.Equal(t, 800+(9*percent+1)/2, got.Elo, "%d%%", percent)
	}
}

func TestMaxEloIsTheSumOfTheMaximums(t *testing.T) {
	sum := scoring.BaseElo
	for _, rule := range scoring.MetricRules() {
		sum += rule.MaxPoints
	}
	assert.Equal(t, scoring.MaxElo, sum)
}

func TestComponents(t *testing.T) {
	const atK = 0.6321205588 // 1 − 1/e
	want := []scoring.Component{
		{Metric: "AGENT_HOURS_PER_WEEK", Amount: 20, Points: 600 * atK, MaxPoints: 600},
		{Metric: "AUTONOMY_RATIO", Amount: 0.63, Points: 283.5, MaxPoints: 450},
		{Metric: "PLATFORM_COUNT", Amount: 3, Points: 350 * atK, MaxPoints: 350},
		{Metric: "TASKS_PER_WEEK", Amount: 40, Points: 300 * atK, MaxPoints: 300},
		{Metric: "PARALLEL_AGENTS", Amount: 4, Points: 250 * atK, MaxPoints: 250},
		{Metric: "STREAK_DAYS", Amount: 30, Points: 150 * atK, MaxPoints: 150},
		{Metric: "TENURE_MONTHS", Amount: 12, Points: 100 * atK, MaxPoints: 100},
	}
	got := scoring.ScoreUsage(usage(20, 0.63, 3, 40, 4, 30, 12)).Components
	require.Len(t, got, len(want))
	for i := range want {
		assert.InDelta(t, want[i].Points, got[i].Points, 1e-6)
		got[i].Points = want[i].Points
	}
	assert.Equal(t, want, got)
}

func TestOnlyMissingMetricsAreEstimated(t *testing.T) {
	report := scoring.UsageReport{AgentHoursPerWeek: new(math.Copysign(0, -1)), StreakDays: new(0)}
	var got []string
	for _, c := range scoring.ScoreUsage(report).Components {
		got = append(got, fmt.Sprint(c.Amount, c.Estimated))
	}
	assert.Equal(t, []string{"0 false", "0.28 true", "1 true", "6 true", "1 true", "0 false", "4 true"}, got)
}

func TestRankBorders(t *testing.T) {
	for rank, elos := range map[scoring.Rank][]int{
		"NEWCOMER": {0, 800, 999}, "EXPLORER": {1000, 1249}, "OPERATOR": {1250, 1499}, "DELEGATOR": {1500, 1799},
		"ORCHESTRATOR": {1800, 2099}, "COMMANDER": {2100, 2399}, "LEGEND": {2400, 3000},
	} {
		for _, elo := range elos {
			assert.Equal(t, rank, scoring.RankOf(elo), "Elo %d", elo)
		}
	}
}

func TestUsageCheck(t *testing.T) {
	assert.Empty(t, scoring.UsageReport{}.Check())
	assert.Empty(t, usage(0, 0, 0, 0, 0, 0, 0).Check())
	assert.Empty(t, usage(10_000, 1, 100, 100_000, 1000, 10_000, 600).Check())

	want := []scoring.Problem{
		{Field: []string{"agentHoursPerWeek"}, Message: "must be from 0 to 10000"},
		{Field: []string{"autonomyRatio"}, Message: "must be from 0 to 1"},
		{Field: []string{"platformCount"}, Message: "must be from 0 to 100"},
		{Field: []string{"tasksPerWeek"}, Message: "must be from 0 to 100000"},
		{Field: []string{"parallelAgents"}, Message: "must be from 0 to 1000"},
		{Field: []string{"streakDays"}, Message: "must be from 0 to 10000"},
		{Field: []string{"tenureMonths"}, Message: "must be from 0 to 600"},
	}
	assert.Equal(t, want, usage(10_000.1, 101, 101, 100_000.1, 1000.1, 10_001, 600.1).Check())
	for _, bad := range []float64{-0.001, math.NaN(), math.Inf(1), math.Inf(-1)} {
		assert.Equal(t, want, usage(bad, bad, -1, bad, bad, -1, bad).Check(), bad)
	}
}

func TestARatioGivenAsAPercentageGetsAHint(t *testing.T) {
	for ratio, hint := range map[float64]string{63: "for 63%, send 0.63", 33.3: "for 33.3%, send 0.333", 100: "for 100%, send 1"} {
		want := []scoring.Problem{{Field: []string{"autonomyRatio"}, Message: "must be from 0 to 1; " + hint}}
		assert.Equal(t, want, scoring.UsageReport{AutonomyRatio: &ratio}.Check())
	}
}

// requireStoredAs pins a stored form in both directions.
func requireStoredAs[T any](t *testing.T, stored string, value T) {
	t.Helper()
	written, err := json.Marshal(value)
	require.NoError(t, err)
	require.JSONEq(t, stored, string(written))
	var read T
	require.NoError(t, json.Unmarshal([]byte(stored), &read))
	require.Equal(t, value, read)
}

func TestStoredUsageReport(t *testing.T) {
	requireStoredAs(t, `{}`, scoring.UsageReport{})
	requireStoredAs(t, `{"agentHoursPerWeek":0,"autonomyRatio":0.5,"platformCount":0,"tasksPerWeek":2,
		"parallelAgents":3,"streakDays":4,"tenureMonths":5}`, usage(0, 0.5, 0, 2, 3, 4, 5))
}

func BenchmarkScoreUsage(b *testing.B) {
	report := usage(40, 0.8, 4, 120, 3, 45, 9)
	for b.Loop() {
		scoring.ScoreUsage(report)
	}
}
