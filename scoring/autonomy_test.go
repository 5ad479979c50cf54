package scoring_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/scoring"
)

var received = time.Date(2026, time.March, 15, 12, 0, 0, 0, time.UTC)

func fullReport(count int) scoring.AutonomyReport {
	return scoring.AutonomyReport{
		Financial: scoring.FinancialReport{
			WalletCredentials: true, TradingConfigured: true, X402Wallet: true, TransactionCount: count, OnChainIdentity: true,
		},
		Temporal: scoring.TemporalReport{
			ScheduledTaskCount: count, LastActiveAt: &received, CronJobCount: count, DailyLogCount: count,
		},
		Informational: scoring.InformationalReport{
			SkillCount: count, SearchToolCount: count, RealTimeWebAccess: true, APIKeyCount: count, LongTermMemory: true,
		},
		Social: scoring.SocialReport{
			ChannelCount: count, CrossSessionMessaging: true, Email: true, SocialPresenceCount: count,
		},
		Operational: scoring.OperationalReport{
			CodeEnvironmentCount: count, BrowserAutomation: true, SubAgentSpawning: true, FileSystemAccess: true, CanvasOrContainer: true,
		},
	}
}

// reportOf returns a report with one field, named as in "social.email", set to a JSON value.
func reportOf(t *testing.T, path, value string) scoring.AutonomyReport {
	t.Helper()
	dimension, key, _ := strings.Cut(path, ".")
	decoder := json.NewDecoder(strings.NewReader(fmt.Sprintf(`{%q:{%q:%s}}`, dimension, key, value)))
	decoder.DisallowUnknownFields()
	var report scoring.AutonomyReport
	require.NoError(t, decoder.Decode(&report))
	return report
}

func dimensionScores(score scoring.Autonomy) []int {
	var scores []int
	for _, d := range score.Dimensions {
		scores = append(scores, d.Score)
	}
	return scores
}

func TestEachCapabilityAlone(t *testing.T) {
	for path, cases := range map[string]map[string]int{
		"financial.walletCredentials":      {"false": 0, "true": 10},
		"financial.tradingConfigured":      {"true": 15},
		"financial.x402Wallet":             {"true": 10},
		"financial.transactionCount":       {"5": 0, "6": 15, "7": 15},
		"financial.onChainIdentity":        {"true": 20},
		"temporal.scheduledTaskCount":      {"1": 0, "2": 20},
		"temporal.cronJobCount":            {"0": 0, "1": 20, "2": 20},
		"temporal.dailyLogCount":           {"5": 0, "6": 15},
		"informational.skillCount":         {"1": 2, "9": 18, "10": 20, "11": 20},
		"informational.searchToolCount":    {"1": 0, "2": 15},
		"informational.realTimeWebAccess":  {"true": 20},
		"informational.apiKeyCount":        {"1": 5, "5": 25, "6": 25},
		"informational.longTermMemory":     {"true": 10},
		"social.channelCount":              {"1": 8, "3": 24, "4": 25},
		"social.crossSessionMessaging":     {"true": 15},
		"social.email":                     {"true": 15},
		"social.socialPresenceCount":       {"1": 5, "4": 20, "5": 20},
		"operational.codeEnvironmentCount": {"1": 8, "3": 24, "4": 25},
		"operational.browserAutomation":    {"true": 15},
		"operational.subAgentSpawning":     {"true": 20},
		"operational.fileSystemAccess":     {"true": 20},
		"operational.canvasOrContainer":    {"true": 10},
		"temporal.lastActiveAt": {
			`null`:                        0,
			`"0001-01-01T00:00:00Z"`:      0,
			`"2026-03-14T12:00:00Z"`:      0,
			`"2026-03-15T01:00:00+13:00"`: 0, // the same instant
			`"2026-03-14T12:00:00.001Z"`:  25,
			`"2026-03-15T12:04:00Z"`:      25, // a clock that runs a little fast
		},
	} {
		dimension, key, _ := strings.Cut(path, ".")
		for value, points := range cases {
			for _, got := range scoring.ScoreAutonomy(reportOf(t, path, value), received).Dimensions {
				want := scoring.DimensionScore{Dimension: got.Dimension, Earned: []scoring.EarnedCapability{}}
				if points > 0 && strings.EqualFold(dimension, string(got.Dimension)) {
					want.Score, want.Earned = points, []scoring.EarnedCapability{{Key: key, Points: points}}
				}
				assert.Equal(t, want, got, "%s = %s", path, value)
			}
		}
	}
}

func TestTheTopScoreIs81(t *testing.T) {
	for _, count := range []int{10, scoring.MaxCount, math.MaxInt} {
		got := scoring.ScoreAutonomy(fullReport(count), received)
		assert.Equal(t, []int{70, 80, 90, 75, 90}, dimensionScores(got))
		assert.Equal(t, 81, got.Overall)
		assert.Equal(t, scoring.Autonomous, got.Tier)
		assert.Equal(t, []string{}, got.Limitations)
	}
}

func TestAnEmptyReportIsAPuppet(t *testing.T) {
	got := scoring.ScoreAutonomy(scoring.AutonomyReport{}, received)
	assert.Zero(t, got.Overall)
	assert.Equal(t, scoring.Puppet, got.Tier)
	assert.Equal(t, []string{
		"Limited financial tooling", "Limited temporal autonomy", "API keys configured: 0", "Active channels: 0",
	}, got.Limitations)
}

func TestOverallRoundsHalfUp(t *testing.T) {
	overall := func(path, value string) int { return scoring.ScoreAutonomy(reportOf(t, path, value), received).Overall }
	assert.Equal(t, 3, overall("financial.x402Wallet", "true"), "10 × 25% = 2.5")
	assert.Equal(t, 2, overall("social.socialPresenceCount", "2"), "10 × 15% = 1.5")
	assert.Equal(t, 2, overall("informational.skillCount", "6"), "12 × 20% = 2.4")
}

func TestLimitationBorders(t *testing.T) {
	report := fullReport(10)
	report.Financial.OnChainIdentity = false // 50
	report.Temporal.CronJobCount = 0         // 60
	report.Informational.APIKeyCount = 5
	report.Social.ChannelCount = 4
	assert.Empty(t, scoring.ScoreAutonomy(report, received).Limitations)

	report = fullReport(10)
	report.Financial.TradingConfigured, report.Financial.X402Wallet = false, false // 45
	report.Temporal.LastActiveAt = nil                                             // 55
	report.Informational.APIKeyCount = 4
	report.Social.ChannelCount = 3
	assert.Equal(t, []string{
		"Limited financial tooling", "Limited temporal autonomy", "API keys configured: 4", "Active channels: 3",
	}, scoring.ScoreAutonomy(report, received).Limitations)
}

func TestTierBorders(t *testing.T) {
	for tier, scores := range map[scoring.Tier][]int{
		"PUPPET": {-1, 0, 20}, "ASSISTED": {21, 40}, "HYBRID": {41, 60}, "SEMI_AUTONOMOUS": {61, 80}, "AUTONOMOUS": {81, 100},
	} {
		for _, score := range scores {
			assert.Equal(t, tier, scoring.TierOf(score), "score %d", score)
		}
	}
}

func TestAutonomyCheck(t *testing.T) {
	assert.Empty(t, fullReport(0).Check())
	assert.Empty(t, fullReport(1_000_000).Check())

	var want []scoring.Problem
	for path := range strings.FieldsSeq(`financial.transactionCount temporal.scheduledTaskCount temporal.cronJobCount
		temporal.dailyLogCount informational.skillCount informational.searchToolCount informational.apiKeyCount
		social.channelCount social.socialPresenceCount operational.codeEnvironmentCount`) {
		want = append(want, scoring.Problem{Field: strings.Split(path, "."), Message: "must be from 0 to 1000000"})
	}
	assert.Equal(t, want, fullReport(-1).Check())
	assert.Equal(t, want, fullReport(1_000_001).Check())
}

func TestStoredAutonomyReport(t *testing.T) {
	requireStoredAs(t, `{}`, scoring.AutonomyReport{})
	requireStoredAs(t, `{
		"financial": {"walletCredentials":true,"tradingConfigured":true,"x402Wallet":true,"transactionCount":7,"onChainIdentity":true},
		"temporal": {"scheduledTaskCount":7,"lastActiveAt":"2026-03-15T12:00:00Z","cronJobCount":7,"dailyLogCount":7},
		"informational": {"skillCount":7,"searchToolCount":7,"realTimeWebAccess":true,"apiKeyCount":7,"longTermMemory":true},
		"social": {"channelCount":7,"crossSessionMessaging":true,"email":true,"socialPresenceCount":7},
		"operational": {"codeEnvironmentCount":7,"browserAutomation":true,"subAgentSpawning":true,"fileSystemAccess":true,"canvasOrContainer":true}
	}`, fullReport(7))
}

func BenchmarkScoreAutonomy(b *testing.B) {
	report := fullReport(3)
	for b.Loop() {
		scoring.ScoreAutonomy(report, received)
	}
}
