package site

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// In a plot's own pixels. A name is stretched to its estimated width, so that names cannot overlap in any font.
const (
	letterWidth = 6
	nameHeight  = 14
	dotRadius   = 5
	longestName = 30
	mostNames   = 40
	leastCost   = 0.0001 // that the API gives; a logarithmic axis has no 0
)

// plot is a suite's scores against their costs.
type plot struct {
	Class         string
	Size          image.Point
	Area          image.Rectangle
	Costs, Scores []tick
	Dots          []dot  // in the board's order
	Frontier      string // a path
}

type tick struct {
	At    int
	Label string
}

type dot struct {
	image.Point
	Handle     string
	OnFrontier bool
	Name       string // empty if there is no room for it
	Box        image.Rectangle
}

// plots draws a suite's costs for a wide screen and for a narrow one, as text cannot shrink with a picture.
func plots(costs []gjson.Result) []plot {
	if len(costs) < 2 {
		return nil
	}
	return []plot{newPlot("wide", image.Pt(1000, 500), costs), newPlot("slim", image.Pt(320, 400), costs)}
}

func newPlot(class string, size image.Point, standings []gjson.Result) plot {
	p := plot{Class: class, Size: size, Area: image.Rect(40, 8, size.X-12, size.Y-44)}
	var costs, scores []float64
	for _, standing := range standings {
		costs = append(costs, math.Log10(max(standing.Get("meanCostUsd.cost").Num, leastCost)))
		scores = append(scores, standing.Get("score.score").Num)
	}
	across, up := fit(costs, 0.2, p.Area.Min.X, p.Area.Max.X), fit(scores, 4, p.Area.Max.Y, p.Area.Min.Y)
	p.Costs, p.Scores = costTicks(across), scoreTicks(up)

	var steps []string
	for i, standing := range standings {
		d := dot{
			Point:  image.Pt(across.at(costs[i]), up.at(scores[i])),
			Handle: standing.Get("handle").Str, OnFrontier: standing.Get("onFrontier").Bool(),
		}
		if d.OnFrontier { // each is cheaper and lower than the last
			steps = append(steps, fmt.Sprintf("V%d H%d", d.Y, d.X))
			p.Frontier = cmp.Or(p.Frontier, fmt.Sprintf("M%d %d ", d.X, d.Y))
		}
		p.Dots = append(p.Dots, d)
	}
	p.Frontier += strings.Join(steps, " ")
	p.placeNames()
	return p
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

// placeNames names the frontier first and then the best, each beside its dot where nothing else is.
func (p *plot) placeNames() {
	var taken []image.Rectangle
	for _, d := range p.Dots {
		taken = append(taken, image.Rectangle{d.Point, d.Point}.Inset(-dotRadius))
	}
	shared := sharedPrefix(p.Dots)
	for _, frontier := range []bool{true, false} {
		for i := range p.Dots {
			d := &p.Dots[i]
			if d.OnFrontier != frontier || !frontier && i >= mostNames {
				continue
			}
			name := strings.TrimPrefix(d.Handle, shared)
			if len(name) > longestName { // handles are ASCII, and often differ only at their ends
				name = name[:longestName/2-1] + "…" + name[len(name)-longestName/2:]
			}
			width, gap := min(len(name), longestName)*letterWidth, dotRadius+2
			for _, corner := range []image.Point{
				{-gap - width, -nameHeight}, {gap, -nameHeight / 2}, {-gap - width, -nameHeight / 2},
				{-width / 2, -gap - nameHeight}, {-width / 2, gap}, {gap, -nameHeight}, {gap, 0}, {-gap - width, 0},
			} {
				box := image.Rect(0, 0, width, nameHeight).Add(d.Add(corner))
				if box.In(p.Area) && !slices.ContainsFunc(taken, box.Overlaps) {
					d.Name, d.Box, taken = name, box, append(taken, box)
					break
				}
			}
		}
	}
}

// sharedPrefix is the words that all handles start with, such as "openhands-".
func sharedPrefix(dots []dot) string {
	prefix := dots[0].Handle
	for _, d := range dots {
		for prefix != "" && (!strings.HasPrefix(d.Handle, prefix) || d.Handle == prefix) {
			prefix = prefix[:strings.LastIndexAny(prefix[:len(prefix)-1], "-_")+1]
		}
	}
	return prefix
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
