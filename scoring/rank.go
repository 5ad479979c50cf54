package scoring

import "slices"

// Rank is AgentElo's name for a range of Elo.
type Rank string

// The ranks, from lowest to highest.
const (
	Newcomer     Rank = "NEWCOMER"
	Explorer     Rank = "EXPLORER"
	Operator     Rank = "OPERATOR"
	Delegator    Rank = "DELEGATOR"
	Orchestrator Rank = "ORCHESTRATOR"
	Commander    Rank = "COMMANDER"
	Legend       Rank = "LEGEND"
)

var rankNames = map[Rank]string{
	Newcomer:     "Newcomer",
	Explorer:     "Explorer",
	Operator:     "Operator",
	Delegator:    "Delegator",
	Orchestrator: "Orchestrator",
	Commander:    "Commander",
	Legend:       "Legend",
}

// Name returns the rank as a person reads it, or "" for an unknown rank.
func (r Rank) Name() string { return rankNames[r] }

// RankBand is a rank and the least Elo that holds it.
type RankBand struct {
	Rank   Rank
	MinElo int
}

var rankBands = []RankBand{
	{Newcomer, BaseElo},
	{Explorer, 1000},
	{Operator, 1250},
	{Delegator, 1500},
	{Orchestrator, 1800},
	{Commander, 2100},
	{Legend, 2400},
}

// RankBands returns every rank, lowest first.
func RankBands() []RankBand { return slices.Clone(rankBands) }

// RankOf returns the rank that an Elo holds.
func RankOf(elo int) Rank {
	for _, band := range slices.Backward(rankBands) {
		if elo >= band.MinElo {
			return band.Rank
		}
	}
	return Newcomer
}
