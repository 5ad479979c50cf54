package arena

import (
	"cmp"
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/suitemember"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// UpdateChallenge lets edit change a challenge's terms. Its judges may.
func (s *Service) UpdateChallenge(ctx context.Context, slug string, edit func(*Terms)) (*Challenge, error) {
	return usecase.Write(ctx, s.db, auth.Judges, nil, func(tx *database.Tx) (*Challenge, error) {
		row, err := lockChallenge(ctx, tx, slug, "input", "slug")
		if err != nil {
			return nil, err
		}
		var problems fault.Problems
		terms := termsOf(row)
		edit(&terms)
		terms.check(&problems, fault.Path{"input"})
		if err := problems.Err(); err != nil {
			return nil, err
		}
		// Unlike ent's setters, these store nil as null.
		updated, err := row.Update().SetMaxAttempts(terms.MaxAttempts).SetTimeLimitSeconds(terms.timeLimit()).
			Modify(func(u *entsql.UpdateBuilder) {
				u.Set(challenge.FieldTitle, terms.Title).Set(challenge.FieldBrief, terms.Brief).
					Set(challenge.FieldOpensAt, terms.OpensAt).Set(challenge.FieldClosesAt, terms.ClosesAt)
			}).Save(ctx)
		if err != nil {
			return nil, err
		}
		updated.Edges = row.Edges
		return s.presenter(ctx).challenge(updated, false), nil
	})
}

// DeleteChallenge removes a challenge that has no attempts and is in no suite. Its judges may.
func (s *Service) DeleteChallenge(ctx context.Context, slug, reason string) error {
	return usecase.Do(ctx, s.db, auth.Judges, input.Reason(&reason), func(tx *database.Tx) error {
		if err := publish.LockSuites(ctx, tx); err != nil { // so that no correction counts it meanwhile
			return err
		}
		row, err := lockChallenge(ctx, tx, slug, "slug")
		if err != nil {
			return err
		}
		if used, err := tx.Attempt.Query().Where(attempt.ChallengeID(row.ID)).Exist(ctx); err != nil || used {
			return cmp.Or(err,
				fault.Refuse(fault.Invalid, "names a challenge that has attempts; close or retire it instead", "slug"))
		}
		if used, err := tx.SuiteMember.Query().Where(suitemember.ChallengeID(row.ID)).Exist(ctx); err != nil || used {
			return cmp.Or(err, fault.Refuse(fault.Invalid, "names a challenge that is in a suite", "slug"))
		}
		if err := tx.Challenge.DeleteOne(row).Exec(ctx); err != nil {
			return err
		}
		event := audit.Event{Action: audit.ChallengeDeleted, Subject: row.Slug, Reason: &reason}
		if row.Retired {
			return audit.Append(ctx, tx, event)
		}
		return usecase.Finish(ctx, tx, event, publish.Unlisted{Challenge: row})
	})
}

// lockChallenge returns a challenge that the caller is about to change.
func lockChallenge(ctx context.Context, tx *database.Tx, slug string, field ...string) (*ent.Challenge, error) {
	row, err := findChallenge(ctx, challenges(ctx, tx.Client).Modify(tx.ForUpdate()).ChallengeQuery, slug, field...)
	if err != nil {
		return nil, err
	}
	markIfPublic(tx, row)
	return row, mayJudge(auth.From(ctx), row)
}
