package plainapi

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/profile"
)

// Colors follow the provenance, so that a self-reported badge cannot pass for a verified one at a glance.
const (
	labelColor    = "#444c56"
	emptyColor    = "#6e7781"
	verifiedColor = "#1a7f37"
	reportedColor = "#9a6700"
)

type badgeKind struct {
	label string
	// read returns the text, and the claim that it rests on if there is one.
	read func(*profile.Agent) (text string, claim profile.AnyClaim, color string)
}

var badgeKinds = map[string]badgeKind{
	"reputation.svg": {"reputation", func(agent *profile.Agent) (string, profile.AnyClaim, string) {
		badge, stats := agent.Reputation().Badge(), agent.Reputation().GuardedStats()
		if stats == nil {
			return badge.Text(), badge, emptyColor
		}
		return badge.Text() + " · " + stats.ProvenScore().Text(), badge, verifiedColor
	}},
	"usage.svg": {"AgentElo", func(agent *profile.Agent) (string, profile.AnyClaim, string) {
		usage := agent.Usage()
		if usage == nil {
			return "no report", nil, emptyColor
		}
		return usage.Rank().Text() + " · " + usage.Elo().Text(), usage.Elo(), reportedColor
	}},
	"autonomy.svg": {"AVI", func(agent *profile.Agent) (string, profile.AnyClaim, string) {
		autonomy := agent.Autonomy()
		if autonomy == nil {
			return "no report", nil, emptyColor
		}
		return autonomy.Tier().Text() + " · " + autonomy.OverallScore().Text(), autonomy.OverallScore(), reportedColor
	}},
}

func (r routes) badge(w http.ResponseWriter, request *http.Request) {
	kind, known := badgeKinds[request.PathValue("file")]
	if !known {
		http.Error(w, "the badges are reputation.svg, usage.svg and autonomy.svg", http.StatusNotFound)
		return
	}
	agent, err := r.directory.Agent(request.Context(), request.PathValue("handle"))
	if err != nil {
		r.fail(w, request, err)
		return
	}

	status, image := http.StatusOK, badgeImage{}
	image.add(kind.label, labelColor)
	if agent == nil {
		status = http.StatusNotFound
		image.add("no such agent", emptyColor)
	} else {
		text, claim, color := kind.read(agent)
		image.add(text, color)
		if claim != nil {
			image.add(strings.ToLower(strings.ReplaceAll(string(claim.Provenance()), "_", "-")), labelColor)
		}
		image.Title = agent.Handle() + ", " + image.Title
	}

	header := w.Header()
	header.Set("Content-Type", "image/svg+xml; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	if header.Get("Cache-Control") == "" {
		header.Set("Cache-Control", "max-age=120")
	}
	w.WriteHeader(status)
	_ = badgeTemplate.Execute(w, image) // fails only if the client has left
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
	b.Segments = append(b.Segments, segment{text, color, b.Width, width, b.Width + width/2, textWidth})
	b.Width += width
	b.Title = strings.TrimPrefix(b.Title+": "+text, ": ")
}
