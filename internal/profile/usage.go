package profile

import (
	"context"
	"strconv"
	"sync"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// UsageDetail is the breakdown of an Elo as a snapshot stores it.
type UsageDetail struct {
	Components    []storedComponent `json:"components"`
	ReportedBy    string            `json:"reportedBy"`
	EvidenceNotes string            `json:"evidenceNotes,omitempty"`
}

// storedComponent pins the JSON names of a scoring.Component.
type storedComponent struct {
	Metric    scoring.Metric `json:"metric"`
	Amount    float64        `json:"amount"`
	Estimated bool           `json:"estimated"`
	Points    float64        `json:"points"`
	MaxPoints int            `json:"maxPoints"`
}

// ScoreUsage scores a usage report with today's model.
func ScoreUsage(row *ent.Report) (scoring.Usage, UsageDetail, error) {
	content, err := Decode[scoring.UsageReport](row.Content)
	if err != nil {
		return scoring.Usage{}, UsageDetail{}, err
	}
	usage := scoring.ScoreUsage(content)
	detail := UsageDetail{ReportedBy: row.ReportedBy, EvidenceNotes: row.EvidenceNotes}
	for _, component := range usage.Components {
		detail.Components = append(detail.Components, storedComponent(component))
	}
	return usage, detail, nil
}

// UsageScore is AgentElo for one report.
type UsageScore struct {
	version int
	elo     int
	rank    scoring.Rank
	detail  func() (UsageDetail, error)
	from    origin
	source  Source
}

// NewUsageScore returns the view of a report that is not, or no longer, the published one.
func NewUsageScore(row *ent.Report, source Source) (*UsageScore, error) {
	usage, detail, err := ScoreUsage(row)
	if err != nil {
		return nil, err
	}
	scored := func() (UsageDetail, error) { return detail, nil }
	return &UsageScore{scoring.UsageVersion, usage.Elo, usage.Rank, scored, reported(row.ReceivedAt), source}, nil
}

func publishedUsage(row *ent.Snapshot, source Source) *UsageScore {
	stored := sync.OnceValues(func() (UsageDetail, error) { return Decode[UsageDetail](row.Usage) })
	return &UsageScore{row.UsageVersion, row.Elo, scoring.Rank(*row.Rank), stored, reported(row.UsageAt), source}
}

// ModelVersion names the model that computed the score.
func (u *UsageScore) ModelVersion() string { return strconv.Itoa(u.version) }

// Elo is the score.
func (u *UsageScore) Elo() *IntClaim { return u.from.whole(u.elo) }

// Rank is the band that the Elo falls in.
func (u *UsageScore) Rank() *EloRankClaim { return &EloRankClaim{u.rank, scoring.Rank.Name, u.from} }

// Percentile is the share of today's population with a lower Elo.
func (u *UsageScore) Percentile(ctx context.Context) (*FloatClaim, error) {
	agents, err := u.source.Histogram(ctx, board.Key{Kind: board.Usage})
	if err != nil {
		return nil, err
	}
	below := agents.Below(board.ScoreOf(float64(u.elo)))
	return u.from.number(scoring.Percentile(u.elo, below, agents.Total())), nil
}

// UsageComponent is what one metric adds to the Elo.
type UsageComponent struct {
	Metric    scoring.Metric
	Amount    *FloatClaim
	Estimated bool
	Points    *FloatClaim
	MaxPoints int
}

// Components is the breakdown by metric.
func (u *UsageScore) Components() ([]*UsageComponent, error) {
	detail, err := u.detail()
	views := make([]*UsageComponent, len(detail.Components))
	for i, c := range detail.Components {
		views[i] = &UsageComponent{c.Metric, u.from.number(c.Amount), c.Estimated, u.from.points(c.Points), c.MaxPoints}
	}
	return views, err
}

// ReportedBy names what compiled the report.
func (u *UsageScore) ReportedBy() (*StringClaim, error) {
	detail, err := u.detail()
	return u.from.text(detail.ReportedBy), err
}

// EvidenceNotes says how the figures were gathered, or is nil.
func (u *UsageScore) EvidenceNotes() (*StringClaim, error) {
	detail, err := u.detail()
	if detail.EvidenceNotes == "" {
		return nil, err
	}
	return u.from.text(detail.EvidenceNotes), err
}
