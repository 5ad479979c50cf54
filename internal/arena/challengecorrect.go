package arena

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// Correction changes how challenges count. It moves them if it has a Category, or else retires or restores them.
type Correction struct {
	Category *string
	Retired  bool
	Reason   string
}

// ErrNoChallenge refuses a slug that CorrectAll has skipped.
var ErrNoChallenge = fault.NamesNo("challenge", "slug")

// Correct is CorrectAll for one challenge, which must exist.
func (s *Service) Correct(ctx context.Context, slug string, c Correction) (*Challenge, error) {
	views, err := s.CorrectAll(ctx, []string{slug}, c)
	if err != nil || views[0] == nil {
		return nil, cmp.Or(err, ErrNoChallenge)
	}
	return views[0], nil
}

// CorrectAll returns the challenges in order, with nil for a slug that names none. It leaves a job to bring the
// figures in line. The same again changes nothing. Their judges may.
func (s *Service) CorrectAll(ctx context.Context, slugs []string, c Correction) ([]*Challenge, error) {
	invalid := cmp.Or(input.Batch("slugs", len(slugs), input.MaxBatch), input.Reason(&c.Reason))
	return usecase.Write(ctx, s.db, auth.Judges, invalid, func(tx *database.Tx) ([]*Challenge, error) {
		if err := publish.LockSuites(ctx, tx); err != nil {
			return nil, err
		}
		p, keys := s.presenter(ctx), collect(slugs, input.Key)
		rows, err := challenges(ctx, tx.Client).Where(challenge.SlugKeyIn(keys...)).Order(challenge.ByID()).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if err := mayJudge(p.caller, row); err != nil {
				return nil, err
			}
		}
		before := collect(rows, func(row *ent.Challenge) ent.Challenge { return *row })
		if err := c.edit(ctx, tx, rows); err != nil {
			return nil, err
		}
		viewOf := map[string]*Challenge{}
		for _, row := range rows {
			viewOf[row.SlugKey] = p.challenge(row, false)
		}
		return collect(keys, func(key string) *Challenge { return viewOf[key] }), c.store(ctx, tx, before, rows)
	})
}

func (c Correction) edit(ctx context.Context, tx *database.Tx, rows []*ent.Challenge) error {
	if c.Category == nil {
		for _, row := range rows {
			row.Retired = c.Retired
		}
		return nil
	}
	category := *c.Category
	if err := cmp.Or(input.Category(&category), input.Visible(category)); err != nil {
		return fault.Check(err, "category")
	}
	for _, row := range rows {
		row.Category = category
	}
	return findCategories(ctx, tx, rows)
}

// store writes, logs and publishes the rows that edit has changed.
func (c Correction) store(ctx context.Context, tx *database.Tx, before []ent.Challenge, rows []*ent.Challenge) error {
	var events []audit.Event
	var changes []publish.Change
	changed := map[int][]*ent.Challenge{} // by organization, since each may spell the category its own way
	for i, row := range rows {
		event := audit.Event{Subject: row.Slug, Reason: &c.Reason}
		switch {
		case row.Category != before[i].Category:
			event.Action = audit.ChallengeMoved
			event.Subject += " (from " + before[i].Category + " to " + row.Category + ")"
		case row.Retired == before[i].Retired:
			continue
		case row.Retired:
			event.Action, changes = audit.ChallengeRetired, append(changes, publish.Unlisted{Challenge: row})
		default:
			event.Action, changes = audit.ChallengeRestored, append(changes, publish.Listed{Challenge: row})
		}
		events, changed[row.OrganizationID] = append(events, event), append(changed[row.OrganizationID], row)
	}
	for _, organizationID := range slices.Sorted(maps.Keys(changed)) {
		ids := idsOf(changed[organizationID])
		change := func(update *ent.ChallengeUpdate) *ent.ChallengeUpdate {
			if c.Category == nil {
				return update.SetRetired(c.Retired)
			}
			category := changed[organizationID][0].Category
			return update.SetCategory(category).SetCategoryKey(input.CategoryKey(category))
		}
		var err error
		if organizationID == 0 {
			err = correctChallenges(ctx, tx, ids, change)
		} else {
			err = change(tx.Challenge.Update().Where(challenge.IDIn(ids...))).Exec(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := audit.Append(ctx, tx, events...); err != nil {
		return err
	}
	return publish.Apply(ctx, tx, changes...)
}
