package arena

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/internal/usecase"
)

// Selection names public challenges in exactly one way.
type Selection struct {
	Slugs           []string
	Category, Suite *string
	All             bool
}

// IsClear reports whether exactly one way is given.
func (s Selection) IsClear() bool {
	ways := input.OneIf(s.Slugs != nil) + input.OneIf(s.Category != nil) + input.OneIf(s.Suite != nil)
	return ways+input.OneIf(s.All) == 1
}

func (s Selection) check() error {
	if !s.IsClear() {
		return fault.Refuse(fault.Invalid, "or category or suite must be given, and only one of them", "slugs")
	}
	if s.Category != nil {
		return fault.Check(input.Category(s.Category), "category")
	}
	return input.Batch("slugs", len(s.Slugs), input.MaxBatch)
}

// Reveal ends the secrecy of some challenges' scores for good, and returns how many were secret.
// It leaves a job to release their results. Managers may.
func (s *Service) Reveal(ctx context.Context, which Selection, reason string) (*int, error) {
	invalid := cmp.Or(which.check(), input.Reason(&reason))
	return usecase.Write(ctx, s.db, auth.Managers, invalid, func(tx *database.Tx) (*int, error) {
		if err := publish.LockSuites(ctx, tx); err != nil {
			return nil, err
		}
		where, name, err := which.find(ctx, tx)
		if err != nil {
			return nil, err
		}
		count, err := reveal(ctx, tx, where, name, reason)
		return &count, err
	})
}

// reveal audits the challenges under their name, or one by one if they have none. Call it after LockSuites.
func reveal(ctx context.Context, tx *database.Tx, where predicate.Challenge, name, reason string) (int, error) {
	secret := tx.Challenge.Query().Where(where, challenge.Secret(true)).Order(challenge.ByID())
	ids, err := secret.Clone().IDs(ctx)
	if len(ids) == 0 {
		return 0, err
	}
	subjects := []string{fmt.Sprintf("%s (challenges: %d)", name, len(ids))}
	if name == "" {
		if subjects, err = secret.Select(challenge.FieldSlug).Strings(ctx); err != nil {
			return 0, err
		}
	}
	events := collect(subjects, func(subject string) audit.Event {
		return audit.Event{Action: audit.ChallengesRevealed, Subject: subject, Reason: &reason}
	})
	if err := audit.Append(ctx, tx, events...); err != nil {
		return 0, err
	}
	change := func(update *ent.ChallengeUpdate) *ent.ChallengeUpdate { return update.SetSecret(false) }
	return len(ids), correctChallenges(ctx, tx, ids, change)
}

// revealForSuite reveals the members of a suite that is to show its results.
// Retired ones are among them, since they can be restored.
func revealForSuite(ctx context.Context, tx *database.Tx, slug string, members predicate.Challenge) error {
	_, err := reveal(ctx, tx, members, "the suite "+slug, "the suite shows its results")
	return err
}

func membersOf(id int) predicate.Challenge {
	return listedIn(challenge.FieldID, suitemember.Table, suitemember.FieldChallengeID, suitemember.SuiteID(id))
}

// find returns the challenges, and a name for them unless they are listed.
func (s Selection) find(ctx context.Context, tx *database.Tx) (_ predicate.Challenge, name string, _ error) {
	switch {
	case s.All:
		return board.Public, "all", nil
	case s.Category != nil:
		category, err := board.StoredCategory(ctx, tx.Client, *s.Category, board.Public)
		if err == nil && category == "" {
			err = fault.Refuse(fault.NotFound, "names no category with a public challenge", "category")
		}
		return challenge.And(board.Public, challenge.Category(category)), "the category " + category, err
	case s.Suite != nil:
		row, err := lockSuite(ctx, tx, *s.Suite, "suite")
		if err != nil {
			return nil, "", err
		}
		return membersOf(row.ID), "the suite " + row.Slug, nil
	}
	keys := collect(s.Slugs, input.Key)
	rows, err := tx.Challenge.Query().Where(challenge.SlugKeyIn(keys...)).
		Select(challenge.FieldSlugKey, challenge.FieldOrganizationID).All(ctx)
	return challenge.SlugKeyIn(keys...), "", cmp.Or(err, checkListed(keys, rows, fault.Path{"slugs"}))
}

// maxListedProblems keeps the reply to a long list short.
const maxListedProblems = 100

// checkListed holds a list of slug keys to the public challenges that were found for it.
func checkListed(keys []string, found []*ent.Challenge, list fault.Path) error {
	var problems fault.Problems
	known, seen := indexBy(found, func(row *ent.Challenge) string { return row.SlugKey }), map[string]bool{}
	for i, key := range keys {
		switch at := list.Item(i); {
		case known[key] == nil:
			problems.Add(fault.NotFound, "names no challenge", at...)
		case known[key].OrganizationID != 0:
			problems.Add(fault.Invalid, "names a private challenge", at...)
		case seen[key]:
			problems.Add(fault.Invalid, "is given twice", at...)
		}
		seen[key] = true
	}
	return problems[:min(len(problems), maxListedProblems)].Err()
}
