package graph

import (
	"strconv"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/scoring"
)

// ScoringModels reads every constant from the tables that package scoring computes with.
func ScoringModels() *model.ScoringModels {
	return &model.ScoringModels{
		Reputation: &model.ReputationModel{
			Version:            strconv.Itoa(scoring.ReputationVersion),
			Floor:              scoring.Floor,
			RecentMonths:       scoring.RecentMonths,
			DecimalAverageFrom: scoring.DecimalAverageFrom,
			MinBlock:           scoring.MinBlock,
			ConsistencyFactor:  scoring.ConsistencyFactor,
			WilsonZ:            scoring.WilsonZ,
		},
		Usage: &model.UsageModel{
			Version:              strconv.Itoa(scoring.UsageVersion),
			BaseElo:              scoring.BaseElo,
			MaxElo:               scoring.MaxElo,
			SeededPopulationSize: scoring.SeededPopulationSize,
			Metrics:              each(scoring.MetricRules(), metricRule),
			Ranks: each(scoring.RankBands(), func(band scoring.RankBand) model.EloRankBand {
				return model.EloRankBand{Rank: band.Rank, Name: band.Rank.Name(), MinElo: band.MinElo}
			}),
		},
		Autonomy: &model.AutonomyModel{
			Version:           strconv.Itoa(scoring.AutonomyVersion),
			MaxCount:          scoring.MaxCount,
			ActiveWindowHours: int(scoring.ActiveWindow.Hours()),
			Dimensions:        each(scoring.DimensionRules(), unchanged),
			Tiers: each(scoring.TierBands(), func(band scoring.TierBand) model.AutonomyTierBand {
				return model.AutonomyTierBand{
					Tier: band.Tier, Name: band.Tier.Name(), Description: band.Tier.Description(),
					Level: band.Tier.Level(), MinScore: band.MinScore,
				}
			}),
			Limitations: each(scoring.LimitationRules(), unchanged),
		},
		Adjusted: &model.AdjustedModel{
			Version:               strconv.Itoa(scoring.AdjustedVersion),
			MinAgentsPerChallenge: scoring.MinAgentsPerRatedChallenge,
			MinChallengesPerAgent: scoring.MinRatedChallengesPerAgent,
			AbilityVariance:       scoring.AbilityVariance,
			DifficultyVariance:    scoring.DifficultyVariance,
			CategoryVariance:      scoring.CategoryVariance,
			CategoryMixFactor:     scoring.CategoryMixFactor,
			Z:                     scoring.WilsonZ,
		},
		Suite: &model.SuiteModel{
			MinSize:               scoring.MinSuiteSize,
			MaxSize:               scoring.MaxSuiteSize,
			MaxTrials:             scoring.MaxSuiteTrials,
			MinStandingChallenges: scoring.MinStandingChallenges,
			MinStandingCosts:      scoring.MinStandingCosts,
			WilsonZ:               scoring.WilsonZ,
		},
	}
}

func metricRule(rule scoring.MetricRule) model.UsageMetricRule {
	view := model.UsageMetricRule{
		Metric: rule.Metric, MaxPoints: rule.MaxPoints, Baseline: rule.Baseline, Limit: rule.Limit,
	}
	if rule.K != 0 {
		view.K = &rule.K
	}
	return view
}

func each[Rule, View any](rules []Rule, view func(Rule) View) []*View {
	views := make([]*View, len(rules))
	for i, rule := range rules {
		views[i] = new(view(rule))
	}
	return views
}

func unchanged[T any](value T) T { return value }
