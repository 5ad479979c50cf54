package arena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/suite"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/internal/usecase"
	"github.com/agentrepute/repute/scoring"
)

// SuiteInput is a suite to create, from either a list of slugs or a category.
type SuiteInput struct {
	Slug       string
	Challenges []string
	Category   *string
	Trials     int
	SuiteTerms
}

// CreateSuite stores a suite, and leaves a job to count its results.
// The same suite again changes nothing. Managers may.
func (s *Service) CreateSuite(ctx context.Context, in SuiteInput) (*profile.Suite, error) {
	return usecase.Write(ctx, s.db, auth.Managers, in.Check(), func(tx *database.Tx) (*profile.Suite, error) {
		if err := publish.LockSuites(ctx, tx); err != nil {
			return nil, err
		}
		members, err := in.findChallenges(ctx, tx)
		if err != nil {
			return nil, err
		}
		row, err := tx.Suite.Query().Where(suite.SlugKey(input.Key(in.Slug))).Only(ctx)
		if ent.IsNotFound(err) {
			row, err = in.store(ctx, tx, members)
		} else if err == nil {
			err = in.repeats(ctx, tx, row, members)
		}
		if err != nil {
			return nil, err
		}
		return profile.NewSuite(ctx, s.db, row), nil
	})
}

// Check tidies the input, and reports what is wrong with it in itself.
func (in *SuiteInput) Check() error {
	if err := input.Batch("input.challenges", len(in.Challenges), scoring.MaxSuiteSize); err != nil {
		return err
	}
	var problems fault.Problems
	if group, err := input.Slug(in.Slug); err != nil || group != "" {
		problems.Check(cmp.Or(err, errors.New("must not start with '@': a suite is never private")), "input", "slug")
	}
	if (in.Challenges == nil) == (in.Category == nil) {
		problems.Add(fault.Invalid, "or category must be given, and not both", "input", "challenges")
	} else if in.Category != nil {
		problems.Check(input.Category(in.Category), "input", "category")
	}
	problems.Check(input.Within(in.Trials, 1, scoring.MaxSuiteTrials), "input", "trials")
	in.check(&problems)
	return problems.Err()
}

// source is the argument that the challenges come from.
func (in *SuiteInput) source() []string {
	if in.Category != nil {
		return []string{"input", "category"}
	}
	return []string{"input", "challenges"}
}

func (in *SuiteInput) refuse(format string, args ...any) error {
	return fault.Refuse(fault.Invalid, fmt.Sprintf(format, args...), in.source()...)
}

// findChallenges returns the suite's challenges, by slug.
func (in *SuiteInput) findChallenges(ctx context.Context, tx *database.Tx) ([]*ent.Challenge, error) {
	keys := collect(in.Challenges, input.Key)
	where := challenge.SlugKeyIn(keys...)
	if in.Category != nil {
		category, err := board.FindCategory(ctx, tx.Client, *in.Category, board.Public)
		if err != nil {
			return nil, err
		}
		where = challenge.And(challenge.Category(category), board.Public, challenge.Practice(false))
	}
	rows, err := tx.Challenge.Query().Where(where).Order(challenge.BySlugKey()).Limit(scoring.MaxSuiteSize+1).
		Select(challenge.FieldSlugKey, challenge.FieldOrganizationID, challenge.FieldRetired,
			challenge.FieldSecret, challenge.FieldPractice).All(ctx)
	if err := cmp.Or(err, checkListed(keys, rows, in.source())); err != nil {
		return nil, err
	}
	if len(rows) < scoring.MinSuiteSize || len(rows) > scoring.MaxSuiteSize {
		return nil, in.refuse("must give from %d to %d public challenges", scoring.MinSuiteSize, scoring.MaxSuiteSize)
	}
	return rows, nil
}

func (in *SuiteInput) repeats(ctx context.Context, tx *database.Tx, row *ent.Suite, members []*ent.Challenge) error {
	if row.State == suite.StateDeleted {
		return fault.Refuse(fault.Taken, "names a suite that "+tryAgainLater, "input", "slug")
	}
	stored, err := tx.SuiteMember.Query().Where(suitemember.SuiteID(row.ID)).
		Order(suitemember.BySlugKey()).Select(suitemember.FieldChallengeID).Ints(ctx)
	sameList := slices.EqualFunc(members, stored, func(member *ent.Challenge, id int) bool { return member.ID == id })
	if err == nil && (in.Trials != row.Trials || !in.equal(suiteTermsOf(row)) || !sameList) {
		return fault.Refuse(fault.Conflict, "exists with other content", "input", "slug")
	}
	return err
}

func (in *SuiteInput) store(ctx context.Context, tx *database.Tx, members []*ent.Challenge) (*ent.Suite, error) {
	if in.ShowsResults { // first, so that no rule for secret scores applies; a refusal rolls it back
		if err := revealForSuite(ctx, tx, in.Slug, challenge.IDIn(idsOf(members)...)); err != nil {
			return nil, err
		}
		for _, member := range members {
			member.Secret = false
		}
	}
	var size suiteSize
	for _, member := range members { // a retired one is a member too, so that restoring it brings it in
		size = size.with(member)
	}
	if size.all < scoring.MinSuiteSize {
		return nil, in.refuse("must give at least %d challenges that are not retired", scoring.MinSuiteSize)
	}
	if err := publish.PauseResults(ctx, tx); err != nil {
		return nil, err
	}
	if err := in.CheckMembers(ctx, tx.Client, members); err != nil {
		return nil, err
	}
	row, err := tx.Suite.Create().SetPublicID(publicid.Suite.New()).SetSlug(in.Slug).SetSlugKey(input.Key(in.Slug)).
		SetNillableTitle(in.Title).SetSize(size.all).SetSecretSize(size.secret).SetTrials(in.Trials).
		SetMinCoverage(in.MinCoverage).SetPublished(in.Published).SetShowsResults(in.ShowsResults).
		SetState(suite.StateCounting).Save(ctx)
	if err != nil {
		return nil, err
	}
	rows := collect(members, func(member *ent.Challenge) []any { return []any{row.ID, member.ID, member.SlugKey} })
	columns := []string{suitemember.FieldSuiteID, suitemember.FieldChallengeID, suitemember.FieldSlugKey}
	if err := tx.Insert(ctx, suitemember.Table, columns, rows); err != nil {
		return nil, err
	}
	if err := audit.Append(ctx, tx, audit.Event{Action: audit.SuiteCreated, Subject: row.Slug}); err != nil {
		return nil, err
	}
	return row, scheduleSuite(ctx, tx, row.ID)
}

func idsOf(rows []*ent.Challenge) []int {
	return collect(rows, func(row *ent.Challenge) int { return row.ID })
}

// MaxSuitesPerChallenge bounds the work of recording a result at a revealed challenge.
const MaxSuitesPerChallenge = 50

// CheckMembers refuses a new suite that could give a secret score away, or that a challenge has no room for.
// The challenges need their slug keys, and whether they are secret, retired or for practice.
func (in *SuiteInput) CheckMembers(ctx context.Context, client *ent.Client, members []*ent.Challenge) error {
	ids := idsOf(members)
	taken, err := client.SuiteMember.Query().
		Where(suitemember.ChallengeIDIn(ids...), suitemember.HasSuiteWith(suite.StateNEQ(suite.StateDeleted))).
		Select(suitemember.FieldChallengeID).Ints(ctx)
	if err != nil {
		return err
	}
	suites := map[int]int{}
	for _, id := range taken {
		suites[id]++
	}
	for _, member := range members {
		switch count := suites[member.ID]; {
		case member.Practice:
			return in.refuse("includes %s, which is for practice and counts for nobody", member.SlugKey)
		case member.Secret && count > 0:
			return in.refuse("includes %s, which is secret and in a suite already, "+
				"so that two standings could differ by one score; leave out the shared challenges, or reveal them",
				member.SlugKey)
		case count >= MaxSuitesPerChallenge:
			return in.refuse("includes %s, which is in %d suites already", member.SlugKey, MaxSuitesPerChallenge)
		}
	}
	why, err := publish.WhyTooFew(ctx, client, members, in.Trials)
	if why == "" {
		return err
	}
	return in.refuse("%s; make a suite before its results, or reveal its challenges", why)
}
