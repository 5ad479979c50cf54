package graph

import "github.com/agentrepute/repute/internal/profile"

// GuardedStats is the floor guard: the one way from a profile to its competition stats, for every caller and route.
// Storage holds no figures below the floor either, but this holds even if a snapshot is wrong.
func GuardedStats(reputation *profile.Reputation) *profile.ReputationStats {
	if reputation.BelowFloor() {
		return nil
	}
	return reputation.UnguardedStats()
}
