package scoring

import (
	"cmp"
	"slices"
	"time"
)

const (
	// Floor is the fewest completions for which anything is published.
	Floor = 3
	// RecentMonths is how many months recent form spans, the current one included.
	RecentMonths = 6
	// MinCellCompletions is the fewest completions for which a cell has an average.
	MinCellCompletions = 2
	// ComplementWithheldBelow is the number of completions under which a lone
	// withheld cell takes a second one with it.
	ComplementWithheldBelow = 10
)

// Reputation is all that Verified Reputation may publish about an agent.
type Reputation struct {
	Participation int
	Completions   int
	// Consistency runs from 0, for the widest spread of scores, to 100, for next to none.
	Consistency int
	Average     float64
	// Proven is the [ProvenScore] of Average and Completions.
	Proven float64
	// Categories is sorted by count, highest first, and then by name.
	Categories []Cell
	// Months holds every month with a completion, newest first. Pass it to [RecentForm].
	Months []Cell
}

// Cell is the completions of one category or month.
type Cell struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Average is nil if it is withheld.
	Average *float64 `json:"average"`
}

// ProvenScore returns what ranks the agent in this cell's category. It reports
// false if the cell is withheld or under the [Floor], which keeps the agent off
// that category's board.
func (c Cell) ProvenScore() (float64, bool) {
	if c.Average == nil || c.Count < Floor {
		return 0, false
	}
	return ProvenScore(*c.Average, c.Count), true
}

// ScoreReputation works out what may be published of a record. Below the [Floor]
// that is nothing: it returns the zero Reputation and false.
func ScoreReputation(record Record) (Reputation, bool) {
	completions := record.Overall.Count
	if completions < Floor {
		return Reputation{}, false
	}
	categories := publishCells(record.Categories, completions)
	slices.SortFunc(categories, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	months := publishCells(record.Months, completions)
	slices.SortFunc(months, func(a, b Cell) int { return cmp.Compare(b.Name, a.Name) })

	average := record.Overall.average()
	return Reputation{
		Participation: record.Attempts,
		Completions:   completions,
		Consistency:   record.Overall.consistency(),
		Average:       average,
		Proven:        ProvenScore(average, completions),
		Categories:    categories,
		Months:        months,
	}, true
}

// publishCells turns one breakdown into cells, in no order, and withholds the
// averages that would give a single score away.
func publishCells(tallies map[string]Tally, completions int) []Cell {
	cells := make([]Cell, 0, len(tallies))
	averages := make([]float64, len(tallies)) // one allocation for all the pointers
	withheld := 0
	var smallestShown *Cell
	for name, tally := range tallies {
		i := len(cells)
		cells = append(cells, Cell{Name: name, Count: tally.Count})
		if tally.Count < MinCellCompletions {
			withheld++
			continue
		}
		averages[i] = tally.average()
		cells[i].Average = &averages[i]
		if smallestShown == nil || cells[i].smallerThan(*smallestShown) {
			smallestShown = &cells[i]
		}
	}
	// A lone withheld score is the overall total less the totals of the other cells.
	if withheld == 1 && completions < ComplementWithheldBelow && smallestShown != nil {
		smallestShown.Average = nil
	}
	return cells
}

func (c Cell) smallerThan(other Cell) bool {
	return cmp.Or(cmp.Compare(c.Count, other.Count), cmp.Compare(c.Name, other.Name)) < 0
}

// RecentForm returns those of [Reputation.Months] that fall in the [RecentMonths]
// UTC months up to and including now's, in the same order. It is never nil.
func RecentForm(months []Cell, now time.Time) []Cell {
	year, month, _ := now.UTC().Date()
	oldest := monthOf(time.Date(year, month-(RecentMonths-1), 1, 0, 0, 0, 0, time.UTC))
	newest := monthOf(now)
	recent := make([]Cell, 0, min(len(months), RecentMonths))
	for _, cell := range months {
		if oldest <= cell.Name && cell.Name <= newest {
			recent = append(recent, cell)
		}
	}
	return recent
}
