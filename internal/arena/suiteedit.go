package arena

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// DefaultMinCoverage is the share of a suite that a standing needs, if its creator did not say.
const DefaultMinCoverage = 0.5

// SuiteTerms is the part of a suite that can be edited.
type SuiteTerms struct {
	Title        *string
	MinCoverage  float64
	Published    bool
	ShowsResults bool // setting it reveals the suite's challenges, for good
}

func suiteTermsOf(row *ent.Suite) SuiteTerms {
	return SuiteTerms{row.Title, row.MinCoverage, row.Published, row.ShowsResults}
}

func (t *SuiteTerms) check(problems *fault.Problems) {
	problems.Check(input.Optional(&t.Title, input.MaxName), "input", "title")
	if !(t.MinCoverage >= 0 && t.MinCoverage <= 1) {
		problems.Add(fault.Invalid, "must be from 0 to 1", "input", "minCoverage")
	}
}

func (t *SuiteTerms) equal(other SuiteTerms) bool {
	return input.Same(t.Title, other.Title) && t.MinCoverage == other.MinCoverage && t.Published == other.Published &&
		t.ShowsResults == other.ShowsResults
}

// UpdateSuite lets edit change a suite's terms. Managers may.
func (s *Service) UpdateSuite(ctx context.Context, slug string, edit func(*SuiteTerms)) (*profile.Suite, error) {
	return usecase.Write(ctx, s.db, auth.Managers, nil, func(tx *database.Tx) (*profile.Suite, error) {
		row, err := lockSuite(ctx, tx, slug, "input", "slug")
		if err != nil {
			return nil, err
		}
		var problems fault.Problems
		terms := suiteTermsOf(row)
		edit(&terms)
		terms.check(&problems)
		if row.ShowsResults && !terms.ShowsResults {
			problems.Add(fault.Invalid, "cannot be undone, since the suite's challenges are revealed; "+
				"published: false hides the suite", "input", "showsResults")
		}
		if len(problems) > 0 || terms.equal(suiteTermsOf(row)) {
			return profile.NewSuite(ctx, s.db, row), problems.Err()
		}
		updated, err := row.Update().SetMinCoverage(terms.MinCoverage).SetPublished(terms.Published).
			SetShowsResults(terms.ShowsResults).
			Modify(func(u *entsql.UpdateBuilder) { u.Set(suite.FieldTitle, terms.Title) }).Save(ctx)
		if err != nil {
			return nil, err
		}
		switch {
		case terms.ShowsResults != row.ShowsResults:
			err = openSuite(ctx, tx, row)
		case terms.MinCoverage != row.MinCoverage || terms.Published != row.Published:
			err = scheduleSuite(ctx, tx, row.ID)
		}
		if err != nil {
			return nil, err
		}
		tx.MarkPublic()
		return profile.NewSuite(ctx, s.db, updated), audit.Append(ctx, tx,
			audit.Event{Action: audit.SuiteUpdated, Subject: row.Slug})
	})
}

// openSuite is scheduleSuite with the reveal between its steps, as writers lock: jobs, challenges, then results.
func openSuite(ctx context.Context, tx *database.Tx, row *ent.Suite) error {
	if err := replaceJob(ctx, tx, job.KindRecountSuite, row.ID); err != nil {
		return err
	}
	if err := revealForSuite(ctx, tx, row.Slug, membersOf(row.ID)); err != nil {
		return err
	}
	return publish.PauseResults(ctx, tx)
}

// DeleteSuite hides a suite at once, and leaves a job to remove it. Its challenges and results stay. Managers may.
func (s *Service) DeleteSuite(ctx context.Context, slug, reason string) error {
	return usecase.Do(ctx, s.db, auth.Managers, input.Reason(&reason), func(tx *database.Tx) error {
		row, err := lockSuite(ctx, tx, slug, "slug")
		if err != nil {
			return err
		}
		if err := row.Update().SetState(suite.StateDeleted).Exec(ctx); err != nil {
			return err
		}
		event := audit.Event{Action: audit.SuiteDeleted, Subject: row.Slug, Reason: &reason}
		if err := audit.Append(ctx, tx, event); err != nil {
			return err
		}
		return scheduleSuite(ctx, tx, row.ID)
	})
}

func lockSuite(ctx context.Context, tx *database.Tx, slug string, field ...string) (*ent.Suite, error) {
	if err := publish.LockSuites(ctx, tx); err != nil {
		return nil, err
	}
	row, err := tx.Suite.Query().Where(suite.SlugKey(input.Key(slug)), suite.StateNEQ(suite.StateDeleted)).Only(ctx)
	return row, usecase.IfMissing(err, fault.NamesNo("suite", field...))
}
