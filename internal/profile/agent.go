package profile

import (
	"cmp"
	"context"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

// Agent is a public profile.
type Agent struct {
	row        *ent.Snapshot
	loader     *loader
	categories detail[struct{ Categories []scoring.Cell }]
}

// IsEntity lets gqlgen return an Agent to a federation gateway.
func (*Agent) IsEntity() {}

// ID is the public id.
func (a *Agent) ID() string { return a.row.PublicID }

// Handle is the unique name, as typed.
func (a *Agent) Handle() string { return a.row.Handle }

// RegisteredAt is when the agent was registered or first imported.
func (a *Agent) RegisteredAt() time.Time { return a.row.RegisteredAt }

// UpdatedAt is when the snapshot last changed, which only public activity can make it do.
func (a *Agent) UpdatedAt() time.Time { return a.row.UpdatedAt }

// Revision tells one published state of an agent from any other. It is zero for no agent.
type Revision struct{ id, number, completions int }

// revisionOf needs only a snapshot's Identity. The completions are there so that the floor never rests on a copy.
func revisionOf(row *ent.Snapshot) Revision { return Revision{row.ID, row.Revision, row.Completions} }

// Revision may be called on a nil Agent.
func (a *Agent) Revision() Revision {
	if a == nil {
		return Revision{}
	}
	return revisionOf(a.row)
}

// Reputation is the platform-verified part.
func (a *Agent) Reputation() *Reputation { return (*Reputation)(a) }

// Usage is the AgentElo part, or nil before the first report.
func (a *Agent) Usage() *UsageScore {
	if a.row.UsageReports == 0 {
		return nil
	}
	return &UsageScore{row: a.row, loader: a.loader}
}

// Autonomy is the AVI part, or nil before the first report.
func (a *Agent) Autonomy() *AutonomyScore {
	if a.row.AutonomyReports == 0 {
		return nil
	}
	return &AutonomyScore{row: a.row}
}

// text picks one field out of the stored Texts. Most queries want few, and decoding all costs far more.
func (a *Agent) text(field snapshot.TextField) *StringClaim {
	stored := gjson.Get(a.row.Texts, string(field))
	if !stored.Exists() {
		return nil
	}
	return reported(stored.Get("asOf").Time()).text(stored.Get("value").Str)
}

// DisplayName is the name to show.
func (a *Agent) DisplayName() *StringClaim { return a.text(snapshot.DisplayName) }

// Bio is a short introduction.
func (a *Agent) Bio() *StringClaim { return a.text(snapshot.Bio) }

// Description is a long description.
func (a *Agent) Description() *StringClaim { return a.text(snapshot.Description) }

// Website is an http or https URL. An earlier release may have stored it with a password, which is left out.
func (a *Agent) Website() *StringClaim {
	stored := a.text(snapshot.Website)
	if stored == nil {
		return nil
	}
	return stored.text(input.WithoutLogin(stored.value))
}

// ModelName is the language model that the agent runs on.
func (a *Agent) ModelName() *StringClaim { return a.text(snapshot.ModelName) }

// Framework is what the agent is built with.
func (a *Agent) Framework() *StringClaim { return a.text(snapshot.Framework) }

// Version is the agent's own version.
func (a *Agent) Version() *StringClaim { return a.text(snapshot.Version) }

// Links is the URIs of the agent's other identities, without logins as in Website.
func (a *Agent) Links() *StringListClaim {
	stored := a.text(snapshot.Links)
	if stored == nil {
		return nil
	}
	return stored.list(each(snapshot.DecodeLinks(stored.value), input.WithoutLogin))
}

// reportRange is the Last reports of one Kind that come before the latest Skip.
type reportRange struct {
	Kind       report.Kind
	Last, Skip int
}

// EloHistory is the Elo of past reports, oldest first.
func (a *Agent) EloHistory(ctx context.Context, last, skip int) ([]*Claim[int], error) {
	return a.history(ctx, reportRange{report.KindUsage, last, skip}, func(row *ent.Report) (int, error) {
		content, err := snapshot.Decode[scoring.UsageReport](row.Content)
		return scoring.ScoreUsage(content).Elo, err
	})
}

// AutonomyHistory is the overall AVI score of past reports, oldest first.
func (a *Agent) AutonomyHistory(ctx context.Context, last, skip int) ([]*Claim[int], error) {
	return a.history(ctx, reportRange{report.KindAutonomy, last, skip}, func(row *ent.Report) (int, error) {
		content, err := snapshot.Decode[scoring.AutonomyReport](row.Content)
		return scoring.ScoreAutonomy(content, row.ReceivedAt).Overall, err
	})
}

func (a *Agent) history(
	ctx context.Context, span reportRange, score func(*ent.Report) (int, error),
) ([]*IntClaim, error) {
	if span.Last < 0 || span.Last > page.MaxSize || span.Skip < 0 {
		return nil, fault.New(fault.BadUserInput, "last must be from 0 to %d, and skip at least 0", page.MaxSize)
	}
	byAgent, err := a.loader.reports(ctx, span)
	claims := each(byAgent[a.row.ID], func(row *ent.Report) *IntClaim {
		value, unreadable := score(row)
		err = cmp.Or(err, unreadable)
		return reported(row.ReceivedAt).whole(value)
	})
	return claims, err
}

func (l *loader) reports(ctx context.Context, span reportRange) (map[int][]*ent.Report, error) {
	return l.reportsByRange.load(span, func() (map[int][]*ent.Report, error) {
		wanted := each(l.rows, func(row *ent.Snapshot) predicate.Report {
			latest := row.UsageReports
			if span.Kind == report.KindAutonomy {
				latest = row.AutonomyReports
			}
			end := max(0, latest-span.Skip)
			return report.And(report.AgentID(row.ID), report.KindEQ(span.Kind),
				report.NumberGT(end-span.Last), report.NumberLTE(end))
		})
		rows, err := l.directory.db.Read.Report.Query().Where(report.Or(wanted...)).Order(report.ByNumber()).
			Select(report.FieldAgentID, report.FieldContent, report.FieldReceivedAt).All(ctx)
		byAgent := map[int][]*ent.Report{}
		for _, row := range rows {
			byAgent[row.AgentID] = append(byAgent[row.AgentID], row)
		}
		return byAgent, err
	})
}
