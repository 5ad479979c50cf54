package site

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

type tick struct {
	At    int
	Label string
}

// axis maps a range of values to pixels.
type axis struct {
	low, high  float64
	start, end int
}

// fit returns an axis that holds the values with a margin, and spans at least so much.
func fit(values []float64, span float64, start, end int) axis {
	low, high := slices.Min(values), slices.Max(values)
	margin := max((high-low)*0.07, (span-(high-low))/2)
	return axis{low - margin, high + margin, start, end}
}

func (a axis) at(value float64) int {
	return a.start + int(math.Round((value-a.low)/(a.high-a.low)*float64(a.end-a.start)))
}

func scoreTicks(a axis) (ticks []tick) {
	steps := []int{1, 2, 5, 10, 20}
	step := steps[slices.IndexFunc(steps, func(step int) bool { return (a.high-a.low)/float64(step) < 8 })]
	for score := 0; score <= 100; score += step {
		if value := float64(score); a.low <= value && value <= a.high {
			ticks = append(ticks, tick{a.at(value), strconv.Itoa(score)})
		}
	}
	return ticks
}

// costTicks takes the roundest costs first, and then others as far as there is room.
func costTicks(a axis) (ticks []tick) {
	const room = 64
	for _, digits := range []float64{1, 2, 5, 3, 1.5, 7, 4} {
		for power := int(math.Floor(a.low)); power <= int(a.high)+1; power++ {
			cost := digits * math.Pow10(power)
			value, at := math.Log10(cost), a.at(math.Log10(cost))
			crowded := slices.ContainsFunc(ticks, func(t tick) bool { return t.At-room < at && at < t.At+room })
			if a.low <= value && value <= a.high && !crowded {
				ticks = append(ticks, tick{at, "$" + strconv.FormatFloat(cost, 'f', -1, 32)})
			}
		}
	}
	return ticks
}

// trend is the points of a line through a list of claims, or through one field of each item, in a box of 100 by 100.
func trend(items []any, field string) string {
	var values []float64
	for _, item := range items {
		if fields, ok := item.(object); ok {
			item = fields[field]
		}
		values = append(values, item.(*claim).Number)
	}
	var points []string
	up := fit(values, slices.Max(values)/10+1, 100, 0) // or a tiny change would fill the box
	for i, value := range values {
		points = append(points, fmt.Sprintf("%.1f,%d", float64(100*i)/float64(len(values)-1), up.at(value)))
	}
	return strings.Join(points, " ")
}
