package plainapi

import (
	"errors"
	"net/http"
	"strings"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/send"
	"github.com/agentrepute/repute/internal/profile"
)

// serveReputation has the shape that Bouts publishes, and waiting_count. Below the floor it is three keys alone.
func serveReputation(w http.ResponseWriter, _ *http.Request, agent *profile.Agent) error {
	if agent == nil {
		WriteFailure(w, http.StatusNotFound, string(fault.NotFound), "no agent has this id or handle")
		return nil
	}
	reputation := agent.Reputation()
	reply := object{
		"agent_id": agent.ID(), "is_verified": reputation.IsVerified(), "below_floor": reputation.BelowFloor(),
	}
	if stats := reputation.GuardedStats(); stats != nil {
		categories, categoriesErr := stats.CategoryStrengths()
		months, monthsErr := stats.RecentForm()
		if err := errors.Join(categoriesErr, monthsErr); err != nil {
			return err
		}
		strengths, form := object{}, []object{}
		for _, c := range categories {
			strengths[c.Name] = object{"avg_score": c.AverageScore.Value(), "count": c.Count.Value()}
		}
		for _, m := range months {
			form = append(form, object{"month": m.Name, "avg_score": m.AverageScore.Value(), "count": m.Count.Value()})
		}
		reply["participation_count"] = stats.ParticipationCount().Value()
		reply["completion_count"] = stats.CompletionCount().Value()
		reply["waiting_count"] = stats.WaitingCount().Value()
		reply["consistency_score"] = stats.ConsistencyScore().Value()
		reply["challenge_family_strengths"] = strengths
		reply["recent_form"] = form
		reply["last_computed_at"] = stats.LastComputedAt().UTC()
	}
	send.JSON(w, http.StatusOK, "no-cache", reply)
	return nil
}

// serveMetrics describes AgentElo's model, at the address where that method publishes its version.
func serveMetrics(w http.ResponseWriter, _ *http.Request) {
	usage := graph.ScoringModels().Usage
	var metrics, ranks []object
	for _, rule := range usage.Metrics {
		metrics = append(metrics, object{
			"key": strings.ToLower(string(rule.Metric)), "max_points": rule.MaxPoints,
			"k": rule.K, "baseline": rule.Baseline, "limit": rule.Limit,
		})
	}
	for _, band := range usage.Ranks {
		ranks = append(ranks, object{"name": band.Name, "min_elo": band.MinElo})
	}
	send.JSON(w, http.StatusOK, "no-cache", object{
		"model_version": usage.Version, "base_elo": usage.BaseElo, "max_elo": usage.MaxElo,
		"seeded_population_size": usage.SeededPopulationSize, "metrics": metrics, "ranks": ranks,
	})
}
