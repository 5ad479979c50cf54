package publish

import (
	"context"
	"errors"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/scoring"
)

// noDetail fills the JSON column of a score that does not exist.
const noDetail = "null"

// draft is a snapshot as it should be, with its categories still decoded.
type draft struct {
	*ent.Snapshot
	cells []scoring.Cell
}

// buildSnapshots drafts the snapshots of the visible agents.
func buildSnapshots(ctx context.Context, tx *database.Tx, outdated scope, agents []*ent.Agent, before map[int]*ent.Snapshot) (map[int]draft, error) {
	drafts := make(map[int]draft, len(agents))
	var reread []int
	for _, owner := range agents {
		if owner.State != agent.StateVisible {
			continue
		}
		next := draft{Snapshot: &ent.Snapshot{}}
		old, published := before[owner.ID]
		if published {
			*next.Snapshot = *old
		}
		next.ID, next.PublicID, next.RegisteredAt = owner.ID, owner.PublicID, owner.CreatedAt
		next.Handle, next.HandleKey = owner.Handle, owner.HandleKey
		if err := next.setReputation(owner.Record, tx.Now()); err != nil {
			return nil, err
		}
		if outdated == everything || !published {
			reread = append(reread, owner.ID)
		}
		drafts[owner.ID] = next
	}
	return drafts, setSelfReported(ctx, tx.Client, drafts, reread)
}

func setSelfReported(ctx context.Context, client *ent.Client, drafts map[int]draft, ids []int) error {
	if len(ids) == 0 {
		return nil
	}
	texts, err := LatestTexts(ctx, client, ids...)
	if err != nil {
		return err
	}
	reports, err := latestReports(ctx, client, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		next := drafts[id]
		err = errors.Join(err, next.setTexts(texts[id]),
			next.setUsage(reports[reportKey{id, report.KindUsage}]),
			next.setAutonomy(reports[reportKey{id, report.KindAutonomy}]))
	}
	return err
}

// setReputation stores only zeros below the floor, so that there is nothing to leak.
func (d *draft) setReputation(record scoring.Record, now time.Time) error {
	before := *d.Snapshot
	reputation, verified := scoring.ScoreReputation(record)
	var categoriesErr, monthsErr error
	d.cells = reputation.Categories
	d.Participation, d.Completions, d.Consistency = reputation.Participation, reputation.Completions, reputation.Consistency
	d.Average, d.Proven = reputation.Average, reputation.Proven
	d.Categories, categoriesErr = profile.Encode(reputation.Categories)
	d.Months, monthsErr = profile.Encode(reputation.Months)
	switch {
	case !verified:
		d.ComputedAt = time.Time{}
	case len(differences(&before, d.Snapshot)) > 0, d.ComputedAt.IsZero():
		d.ComputedAt = now
	}
	d.ReputationVersion = scoring.ReputationVersion
	return errors.Join(categoriesErr, monthsErr)
}

func (d *draft) setTexts(texts profile.Texts) (err error) {
	d.NameKey, d.FrameworkKey, d.ModelKey = nil, nil, nil
	if name, ok := texts[profile.DisplayName]; ok {
		d.NameKey = new(profile.NameKey(name.Value, d.HandleKey))
	}
	if framework, ok := texts[profile.Framework]; ok {
		d.FrameworkKey = new(input.Fold(framework.Value))
	}
	if model, ok := texts[profile.ModelName]; ok {
		d.ModelKey = new(input.Fold(model.Value))
	}
	d.Texts, err = profile.Encode(texts)
	return err
}

func (d *draft) setUsage(latest *ent.Report) error {
	d.UsageVersion = scoring.UsageVersion
	if latest == nil {
		d.UsageReports, d.Elo, d.Rank, d.Usage, d.UsageAt = 0, 0, nil, noDetail, time.Time{}
		return nil
	}
	usage, detail, err := profile.ScoreUsage(latest)
	if err != nil {
		return err
	}
	d.UsageReports, d.Elo, d.Rank, d.UsageAt = latest.Number, usage.Elo, new(string(usage.Rank)), latest.ReceivedAt
	d.Usage, err = profile.Encode(detail)
	return err
}

func (d *draft) setAutonomy(latest *ent.Report) error {
	d.AutonomyVersion = scoring.AutonomyVersion
	if latest == nil {
		d.AutonomyReports, d.Avi, d.Tier, d.Autonomy, d.AutonomyAt = 0, 0, nil, noDetail, time.Time{}
		return nil
	}
	autonomy, detail, err := profile.ScoreAutonomy(latest)
	if err != nil {
		return err
	}
	d.AutonomyReports, d.Avi, d.Tier, d.AutonomyAt = latest.Number, autonomy.Overall, new(string(autonomy.Tier)), latest.ReceivedAt
	d.Autonomy, err = profile.Encode(detail)
	return err
}
