package scoring

import (
	"fmt"
	"math"
	"slices"
)

const (
	// BaseElo is the Elo of an agent that does nothing.
	BaseElo = 800
	// MaxElo is BaseElo plus the most that every metric can earn.
	MaxElo = 3000
)

// Metric is one of AgentElo's seven measures of usage.
type Metric string

// The metrics, from the most points to the fewest.
const (
	AgentHoursPerWeek Metric = "AGENT_HOURS_PER_WEEK"
	AutonomyRatio     Metric = "AUTONOMY_RATIO"
	PlatformCount     Metric = "PLATFORM_COUNT"
	TasksPerWeek      Metric = "TASKS_PER_WEEK"
	ParallelAgents    Metric = "PARALLEL_AGENTS"
	StreakDays        Metric = "STREAK_DAYS"
	TenureMonths      Metric = "TENURE_MONTHS"
)

// MetricRule says how an amount of one metric becomes points.
type MetricRule struct {
	Metric    Metric
	MaxPoints int
	// K shapes the curve MaxPoints × (1 − e^(−amount/K)).
	// If K is 0, the points are MaxPoints × amount.
	K float64
	// Baseline stands in for an amount that a report leaves out.
	Baseline float64
	// Limit is the largest amount that a report may give.
	Limit float64
}

const metricCount = 7

var metricRules = [metricCount]MetricRule{
	{Metric: AgentHoursPerWeek, MaxPoints: 600, K: 20, Baseline: 3, Limit: 10_000},
	{Metric: AutonomyRatio, MaxPoints: 450, Baseline: 0.28, Limit: 1},
	{Metric: PlatformCount, MaxPoints: 350, K: 3, Baseline: 1, Limit: 100},
	{Metric: TasksPerWeek, MaxPoints: 300, K: 40, Baseline: 6, Limit: 100_000},
	{Metric: ParallelAgents, MaxPoints: 250, K: 4, Baseline: 1, Limit: 1_000},
	{Metric: StreakDays, MaxPoints: 150, K: 30, Baseline: 3, Limit: 10_000},
	{Metric: TenureMonths, MaxPoints: 100, K: 12, Baseline: 4, Limit: 600},
}

// MetricRules returns the rule of each metric, in the order of [Usage.Components].
func MetricRules() []MetricRule { return slices.Clone(metricRules[:]) }

// points converts each product explicitly, which stops the compiler from fusing
// it with a caller's sum on some architectures and not on others.
func (r MetricRule) points(amount float64) float64 {
	if r.K == 0 {
		return float64(float64(r.MaxPoints) * amount)
	}
	return float64(float64(r.MaxPoints) * (1 - math.Exp(-amount/r.K)))
}

// clamp brings an amount into range. NaN and −0 become 0.
func (r MetricRule) clamp(amount float64) float64 {
	if amount > 0 {
		return min(amount, r.Limit)
	}
	return 0
}

// UsageReport is an agent's own account of how much it is used. A nil metric is
// unknown and takes its baseline; 0 is 0. Reports are stored as JSON, so the
// JSON names never change.
type UsageReport struct {
	AgentHoursPerWeek *float64 `json:"agentHoursPerWeek,omitempty"`
	AutonomyRatio     *float64 `json:"autonomyRatio,omitempty"`
	PlatformCount     *int     `json:"platformCount,omitempty"`
	TasksPerWeek      *float64 `json:"tasksPerWeek,omitempty"`
	ParallelAgents    *float64 `json:"parallelAgents,omitempty"`
	StreakDays        *int     `json:"streakDays,omitempty"`
	TenureMonths      *float64 `json:"tenureMonths,omitempty"`
}

// reading is what a report says of one metric.
type reading struct {
	field  string
	amount float64
	given  bool
}

func read[N int | float64](field string, amount *N) reading {
	if amount == nil {
		return reading{field: field}
	}
	return reading{field: field, amount: float64(*amount), given: true}
}

// readings lists the report's metrics in the order of metricRules.
func (r UsageReport) readings() [metricCount]reading {
	return [...]reading{
		read("agentHoursPerWeek", r.AgentHoursPerWeek),
		read("autonomyRatio", r.AutonomyRatio),
		read("platformCount", r.PlatformCount),
		read("tasksPerWeek", r.TasksPerWeek),
		read("parallelAgents", r.ParallelAgents),
		read("streakDays", r.StreakDays),
		read("tenureMonths", r.TenureMonths),
	}
}

// Check returns a problem for each metric that is not a number from 0 to its limit.
func (r UsageReport) Check() []Problem {
	var problems []Problem
	for i, got := range r.readings() {
		rule := metricRules[i]
		if got.amount >= 0 && got.amount <= rule.Limit {
			continue
		}
		message := fmt.Sprintf("must be from 0 to %.0f", rule.Limit)
		if rule.Metric == AutonomyRatio && got.amount > 1 && got.amount <= 100 {
			message += fmt.Sprintf("; for %.12g%%, send %.12g", got.amount, got.amount/100)
		}
		problems = append(problems, Problem{Field: []string{got.field}, Message: message})
	}
	return problems
}

// Usage is an AgentElo score.
type Usage struct {
	Elo        int
	Rank       Rank
	Components []Component
}

// Component is what one metric adds to an Elo.
type Component struct {
	Metric Metric
	Amount float64
	// Estimated means that the report left the metric out, and Amount is its baseline.
	Estimated bool
	// Points is unrounded: only the sum is rounded.
	Points    float64
	MaxPoints int
}

// ScoreUsage scores a report by AgentElo. An amount that [UsageReport.Check]
// would refuse counts as the nearest that it accepts, and NaN as 0.
func ScoreUsage(report UsageReport) Usage {
	components := make([]Component, metricCount)
	total := float64(BaseElo)
	for i, got := range report.readings() {
		rule := metricRules[i]
		amount := rule.Baseline
		if got.given {
			amount = rule.clamp(got.amount)
		}
		components[i] = Component{
			Metric:    rule.Metric,
			Amount:    amount,
			Estimated: !got.given,
			Points:    rule.points(amount),
			MaxPoints: rule.MaxPoints,
		}
		total += components[i].Points
	}
	elo := int(math.Round(total))
	return Usage{Elo: elo, Rank: RankOf(elo), Components: components}
}
