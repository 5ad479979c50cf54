package scoring

import "slices"

// Tier is AVI's name for a range of overall scores.
type Tier string

// The tiers, from level 1 to level 5.
const (
	Puppet         Tier = "PUPPET"
	Assisted       Tier = "ASSISTED"
	Hybrid         Tier = "HYBRID"
	SemiAutonomous Tier = "SEMI_AUTONOMOUS"
	Autonomous     Tier = "AUTONOMOUS"
)

var tierNames = map[Tier]string{
	Puppet:         "Puppet",
	Assisted:       "Assisted",
	Hybrid:         "Hybrid",
	SemiAutonomous: "Semi-Autonomous",
	Autonomous:     "Autonomous",
}

// Name returns the tier as a person reads it, or "" for an unknown tier.
func (t Tier) Name() string { return tierNames[t] }

// Level returns the tier's number from 1 to 5, or 0 for an unknown tier.
func (t Tier) Level() int {
	return 1 + slices.IndexFunc(tierBands, func(band TierBand) bool { return band.Tier == t })
}

// TierBand is a tier and the least overall score that holds it.
type TierBand struct {
	Tier     Tier
	MinScore int
}

var tierBands = []TierBand{
	{Puppet, 0},
	{Assisted, 21},
	{Hybrid, 41},
	{SemiAutonomous, 61},
	{Autonomous, 81},
}

// TierBands returns every tier, lowest first.
func TierBands() []TierBand { return slices.Clone(tierBands) }

// TierOf returns the tier that an overall score holds.
func TierOf(score int) Tier {
	for _, band := range slices.Backward(tierBands) {
		if score >= band.MinScore {
			return band.Tier
		}
	}
	return Puppet
}
