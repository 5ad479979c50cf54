package credential

import (
	"context"

	"github.com/agentrepute/repute/internal/profile"
)

const maxStandings = 50

// subject has GraphQL's names, and nothing that other agents can move. stats is a part of it, or nil below the floor.
func subject(id string, agent *profile.Agent) (whole, stats object) {
	var usage, autonomy object
	if s := agent.Reputation().GuardedStats(); s != nil {
		stats = object{
			"provenScore": claim(s.ProvenScore()), "completionCount": claim(s.CompletionCount()),
			"waitingCount": claim(s.WaitingCount()),
		}
	}
	if u := agent.Usage(); u != nil {
		usage = object{"elo": claim(u.Elo()), "rank": claim(u.Rank())}
	}
	if a := agent.Autonomy(); a != nil {
		autonomy = object{"overallScore": claim(a.OverallScore()), "tier": claim(a.Tier())}
	}
	return object{
		"id": id, "handle": agent.Handle(), "usage": usage, "autonomy": autonomy,
		"reputation": object{"isVerified": agent.Reputation().IsVerified(), "stats": stats},
	}, stats
}

// proofSubject adds the owner, the adjusted score and the first standings by slug.
func proofSubject(ctx context.Context, id string, agent *profile.Agent) (object, error) {
	whole, stats := subject(id, agent)
	owner, err := agent.Owner(ctx)
	if whole["owner"] = nil; owner != nil {
		whole["owner"] = object{"handle": owner.Handle()}
	}
	guarded := agent.Reputation().GuardedStats()
	if guarded == nil || err != nil {
		return whole, err
	}
	adjusted, err := guarded.Adjusted(ctx)
	if err != nil {
		return nil, err
	}
	if stats["adjusted"] = nil; adjusted != nil {
		stats["adjusted"] = interval(adjusted.Score, adjusted.Low, adjusted.High)
	}
	standings, err := guarded.Suites(ctx, new(maxStandings), nil)
	if err != nil {
		return nil, err
	}
	nodes := []object{}
	for _, standing := range standings.Nodes() {
		node := interval(standing.Score, standing.Low, standing.High)
		node["suite"], node["waitingCount"] = object{"slug": standing.Suite.Slug}, claim(standing.WaitingCount)
		nodes = append(nodes, node)
	}
	stats["suites"] = object{"nodes": nodes, "pageInfo": object{"hasNextPage": standings.PageInfo.HasNextPage}}
	return whole, nil
}

func interval(score, low, high *profile.FloatClaim) object {
	return object{"score": claim(score), "low": claim(low), "high": claim(high)}
}

func claim[T any](c *profile.Claim[T]) object {
	return object{"value": c.Value(), "provenance": c.Provenance()}
}
