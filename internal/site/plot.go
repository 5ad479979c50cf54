package site

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// In a plot's own pixels. Names are in a monospaced font, so their widths are known.
	letterWidth = 6
	nameHeight  = 14
	dotRadius   = 5

	longestName = 30
	mostNames   = 60     // beside those of the frontier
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
	Prefix        string // that names leave out
	HasOutliers   bool
}

type dot struct {
	image.Point
	Handle                      string
	OnFrontier, Outlier, Sought bool
	Name                        string // empty if there is no room for it
	Box                         image.Rectangle
}

// plots draws a suite's costs for a wide screen and for a narrow one, as text cannot shrink with a picture.
func plots(costs []gjson.Result, sought string) []plot {
	if len(costs) < 2 {
		return nil
	}
	return []plot{
		newPlot("wide", image.Pt(920, 560), costs, sought), newPlot("slim", image.Pt(320, 480), costs, sought),
	}
}

func newPlot(class string, size image.Point, standings []gjson.Result, sought string) plot {
	p := plot{Class: class, Size: size, Area: image.Rect(40, 8, size.X-16, size.Y-44)}
	var costs, scores []float64
	for _, standing := range standings {
		costs = append(costs, math.Log10(max(standing.Get("meanCostUsd.cost").Num, leastCost)))
		scores = append(scores, standing.Get("score.score").Num)
	}
	// A score beyond Tukey's outer fence would squeeze the rest together, so it goes on the edge.
	upper, lower := scores[len(scores)/4], scores[len(scores)*3/4]
	fence := lower - max(3*(upper-lower), 10)
	inside := slices.DeleteFunc(slices.Clone(scores), func(score float64) bool { return score < fence })
	across, up := fit(costs, 0.2, p.Area.Min.X, p.Area.Max.X), fit(inside, 4, p.Area.Max.Y, p.Area.Min.Y)
	p.Costs, p.Scores, p.HasOutliers = costTicks(across), scoreTicks(up), len(inside) < len(scores)

	var frontier strings.Builder
	for i, standing := range standings {
		d := dot{
			Point:  image.Pt(across.at(costs[i]), up.at(scores[i])),
			Handle: standing.Get("handle").Str, OnFrontier: standing.Get("onFrontier").Bool(),
		}
		d.Sought = d.Handle == sought
		if d.Outlier = scores[i] < fence; d.Outlier {
			d.Y = p.Area.Max.Y - nameHeight/2
		}
		if d.OnFrontier { // each is lower and cheaper than the last
			p.Frontier = cmp.Or(p.Frontier, fmt.Sprintf("M%d %d", d.X, d.Y))
			fmt.Fprintf(&frontier, "V%dH%d", d.Y, d.X)
		}
		p.Dots = append(p.Dots, d)
	}
	p.Frontier += frontier.String()
	p.Prefix = commonPrefix(p.Dots)
	p.placeNames(func(_ int, d *dot) bool { return d.Sought })
	p.placeNames(func(_ int, d *dot) bool { return d.OnFrontier })
	p.placeNames(func(position int, _ *dot) bool { return position < mostNames })
	return p
}

// commonPrefix is the first word of most handles, if they are long, such as "openhands-", or empty.
func commonPrefix(dots []dot) string {
	counts := map[string]int{}
	for _, d := range dots {
		if word, rest, _ := strings.Cut(d.Handle, "-"); rest != "" && len(d.Handle) > longestName/2 {
			if counts[word]++; counts[word] > len(dots)*2/3 {
				return word + "-"
			}
		}
	}
	return ""
}

// placeNames names some dots, best first, each where it can be taken for no other's.
func (p *plot) placeNames(chosen func(int, *dot) bool) {
	for i := range p.Dots {
		d := &p.Dots[i]
		if d.Name != "" || !chosen(i, d) {
			continue
		}
		name := d.Handle
		if rest, ok := strings.CutPrefix(name, p.Prefix); ok && p.Prefix != "" {
			name = "…" + rest
		}
		if len(name) > longestName { // handles are ASCII, and often differ only at their ends
			name = name[:longestName/2-1] + "…" + name[len(name)-longestName/2:]
		}
		width, gap := utf8.RuneCountInString(name)*letterWidth, dotRadius+2
		corners := []image.Point{
			{gap, -nameHeight / 2}, {-gap - width, -nameHeight / 2}, {-width / 2, -gap - nameHeight}, {-width / 2, gap},
			{dotRadius, -nameHeight}, {dotRadius, 0}, {-dotRadius - width, -nameHeight}, {-dotRadius - width, 0},
		}
		if d.OnFrontier { // nothing lies above and to the left of it
			left := max(-dotRadius-width, p.Area.Min.X-d.X)
			corners = slices.Insert(corners, 0, image.Pt(left, -nameHeight-dotRadius))
		}
		for _, corner := range corners {
			box := image.Rect(0, 0, width, nameHeight).Add(d.Add(corner))
			crowds := func(other dot) bool {
				return box.Overlaps(other.Box) || other.Point != d.Point && other.In(box.Inset(-gap-1))
			}
			if box.In(p.Area) && !slices.ContainsFunc(p.Dots, crowds) {
				d.Name, d.Box = name, box
				break
			}
		}
	}
}
