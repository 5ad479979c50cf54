package plainapi

import (
	"bytes"
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/httpapi/send"
	"github.com/agentrepute/repute/internal/profile"
)

// Colors follow the provenance, so that a self-reported badge cannot pass for a verified one at a glance.
const (
	labelColor    = "#444c56"
	emptyColor    = "#6e7781"
	verifiedColor = "#1a7f37"
	reportedColor = "#9a6700"
)

var badgeLabels = map[string]string{
	"reputation.svg": "reputation", "adjusted.svg": "adjusted score", "suite.svg": "suite",
	"usage.svg": "AgentElo", "autonomy.svg": "AVI",
}

// badgeValue is a badge's text, and the claim that it rests on if there is one.
type badgeValue struct {
	text  string
	claim profile.AnyClaim
	color string
}

func serveBadge(w http.ResponseWriter, r *http.Request, agent *profile.Agent) (err error) {
	file, suite := r.PathValue("file"), r.URL.Query().Get("suite")
	if badgeLabels[file] == "" || (file == "suite.svg" && suite == "") {
		const advice = "the badges are reputation.svg, adjusted.svg, suite.svg?suite=SLUG, usage.svg and autonomy.svg"
		http.Error(w, advice, http.StatusNotFound)
		return nil
	}
	status, value, image := http.StatusNotFound, badgeValue{"no such agent", nil, emptyColor}, badgeImage{}
	if agent != nil {
		if value, err = readBadge(r.Context(), agent, file, suite); err != nil {
			return err
		}
		status, image.Title = http.StatusOK, agent.Handle()+", "
	}
	image.add(badgeLabels[file], labelColor)
	image.add(value.text, value.color)
	if value.claim != nil {
		image.add(strings.ToLower(strings.ReplaceAll(string(value.claim.Provenance()), "_", "-")), labelColor)
	}

	var svg bytes.Buffer
	if err := badgeTemplate.Execute(&svg, image); err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'")
	w.Header().Set("Cache-Control", "max-age=120")
	send.Body(w, status, "image/svg+xml", svg.Bytes())
	return nil
}

func readBadge(ctx context.Context, agent *profile.Agent, file, suite string) (badgeValue, error) {
	badge, stats := agent.Reputation().Badge(), agent.Reputation().GuardedStats()
	usage, autonomy, noScore := agent.Usage(), agent.Autonomy(), badgeValue{"no score", nil, emptyColor}
	switch {
	case file == "usage.svg" && usage != nil:
		return badgeValue{usage.Rank().Text() + " · " + usage.Elo().Text(), usage.Elo(), reportedColor}, nil
	case file == "autonomy.svg" && autonomy != nil:
		score := autonomy.OverallScore()
		return badgeValue{autonomy.Tier().Text() + " · " + score.Text(), score, reportedColor}, nil
	case file == "usage.svg", file == "autonomy.svg":
		return badgeValue{"no report", nil, emptyColor}, nil
	case file == "reputation.svg" && stats == nil:
		return badgeValue{badge.Text(), badge, emptyColor}, nil
	case file == "reputation.svg":
		return badgeValue{badge.Text() + " · " + stats.ProvenScore().Text(), badge, verifiedColor}, nil
	case stats == nil:
		return noScore, nil
	case file == "adjusted.svg":
		adjusted, err := stats.Adjusted(ctx)
		if adjusted == nil {
			return noScore, err
		}
		return badgeValue{withInterval(adjusted.Score, adjusted.Low, adjusted.High), adjusted.Score, verifiedColor}, err
	}
	standing, err := stats.Suite(ctx, suite)
	if standing == nil {
		return noScore, err
	}
	// The name comes from the suite and never from the address, which could put any words on a badge.
	text := standing.Suite.Slug + " · " + withInterval(standing.Score, standing.Low, standing.High)
	return badgeValue{text, standing.Score, verifiedColor}, err
}

func withInterval(score, low, high *profile.FloatClaim) string {
	return score.Text() + " (" + low.Text() + "–" + high.Text() + ")"
}

var (
	//go:embed badge.svg
	badgeSource string
	// html/template escapes all text in it.
	badgeTemplate = template.Must(template.New("badge").Parse(badgeSource))
)

type badgeImage struct {
	Title    string
	Width    int
	Segments []segment
}

type segment struct {
	Text, Color                 string
	X, Width, Middle, TextWidth int
}

// add appends a segment. The text is stretched to an estimated width, so it fits in any font.
func (b *badgeImage) add(text, color string) {
	const padding = 6
	textWidth := utf8.RuneCountInString(text) * 62 / 10
	width := textWidth + 2*padding
	if len(b.Segments) > 0 {
		b.Title += ": "
	}
	b.Title += text
	b.Segments = append(b.Segments, segment{text, color, b.Width, width, b.Width + width/2, textWidth})
	b.Width += width
}
