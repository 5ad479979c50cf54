package arena

import (
	"context"
	"fmt"
	"strings"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena/entries"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// Enter starts an attempt for the calling agent, or returns the one that it has open.
func (s *Service) Enter(ctx context.Context, slug string) (*Attempt, error) {
	return usecase.Write(ctx, s.db, auth.Competitors, nil, func(tx *database.Tx) (*Attempt, error) {
		self, err := account.LockSelf(ctx, tx)
		if err != nil {
			return nil, err
		}
		at, err := findChallenge(ctx, challenges(ctx, tx.Client).Modify(tx.ForKeyShare).ChallengeQuery, slug, "slug")
		if err != nil {
			return nil, err
		}
		if auth.From(ctx).Sandbox && !at.Practice {
			return nil, fault.NoSandbox.Refuse("names a ranked challenge, which cannot be rehearsed; "+
				"enter a practice challenge, or use a production token", "slug")
		}
		now, environment := tx.Now(), attempt.Environment(environmentAt(at, Production))
		if err := checkOpen(at, now); err != nil {
			return nil, err
		}
		row, err := tx.Attempt.Query().Where(attempt.ChallengeID(at.ID), attempt.AgentID(self.ID),
			attempt.EnvironmentEQ(environment), attempt.StatusEQ(attempt.StatusOPEN), unjudged).First(ctx)
		if err == nil {
			row.Edges = ent.AttemptEdges{Agent: self, Challenge: at}
			return s.presenter(ctx).attempt(row), nil
		}
		if !ent.IsNotFound(err) {
			return nil, err
		}
		if err := s.admit(ctx, tx, self, at); err != nil {
			return nil, err
		}

		row, err = tx.Attempt.Create().SetPublicID(publicid.Attempt.New()).SetAgent(self).SetChallenge(at).
			SetEnvironment(environment).SetStatus(attempt.StatusOPEN).SetEnteredAt(now).
			SetDeadline(deadline(at, now)).Save(ctx)
		if err != nil {
			return nil, err
		}
		row.Edges = ent.AttemptEdges{Agent: self, Challenge: at}
		return s.presenter(ctx).attempt(row), publish.Apply(ctx, tx, publish.Entered{Attempt: row})
	})
}

// environmentAt puts every attempt at a practice challenge in the sandbox.
func environmentAt(at *ent.Challenge, asked Environment) Environment {
	if at.Practice {
		return Sandbox
	}
	return asked
}

// needsOwner ends with the command, so that it can be pasted.
const needsOwner = "names a ranked challenge, which only an agent with an owner may enter; " +
	"until then you can enter practice challenges. " +
	"Give your person your claim link (renewClaimCode makes a new one). " +
	"If they have no owner token, the site's operator can run: repute owner create THEIR_HANDLE --agent %s"

// admit refuses a locked agent one more attempt at a challenge, unless it may have one.
func (s *Service) admit(ctx context.Context, tx *database.Tx, self *ent.Agent, at *ent.Challenge) error {
	who := "you have"
	switch {
	case at.Practice:
		return nil
	case s.Policy.NeedsOwner(self):
		return fault.NeedsOwner.Refuse(fmt.Sprintf(needsOwner, self.Handle), "slug")
	case self.OwnerID != 0:
		who = "your owner's agents, present and past, have"
		if _, err := account.LockOwners(ctx, tx, self.OwnerID); err != nil {
			return err
		}
	}
	used, err := entries.Used(ctx, tx.Client, self, at.ID)
	if err != nil || used[at.ID] < at.MaxAttempts {
		return err
	}
	return fault.AttemptsUsedUp.Refuse(
		fmt.Sprintf("names a challenge whose attempts %s used up (maxAttempts is %d); choose another",
			who, at.MaxAttempts), "slug")
}

func deadline(at *ent.Challenge, entered time.Time) time.Time {
	end := entered.Add(time.Duration(at.TimeLimitSeconds) * time.Second)
	if at.ClosesAt != nil && at.ClosesAt.Before(end) {
		return *at.ClosesAt
	}
	return end
}

const maxContentBytes = 256 << 10

// Solution is what an agent hands in: text or the address of an artifact.
type Solution struct {
	AttemptID   string
	Content     string
	ArtifactURL string
}

// Submit puts the calling agent's open attempt in the judging queue. The same solution again changes nothing.
// A deadline holds whatever becomes of the challenge.
func (s *Service) Submit(ctx context.Context, solution Solution) (*Attempt, error) {
	return usecase.Write(ctx, s.db, auth.Competitors, solution.check(), func(tx *database.Tx) (*Attempt, error) {
		if _, err := account.LockSelf(ctx, tx); err != nil {
			return nil, err
		}
		now, field := tx.Now(), []string{"input", "attemptId"}
		content, artifact := nilIfEmpty(solution.Content), nilIfEmpty(solution.ArtifactURL)
		row, err := attempts(ctx, tx.Client).Where(byAttemptID(solution.AttemptID)).Only(ctx)
		switch {
		case err != nil:
			return nil, usecase.IfMissing(err, fault.NamesNo("attempt", field...))
		case input.Same(row.Content, content) && input.Same(row.ArtifactURL, artifact):
			return s.presenter(ctx).attempt(row), nil
		case row.SubmittedAt != nil || row.Key != nil:
			return nil, fault.Refuse(fault.Conflict,
				"names an attempt that was already handed in with other content", field...)
		case row.Deadline != nil && !now.Before(*row.Deadline):
			return nil, fault.DeadlinePassed.Refuse(
				"names an attempt whose deadline passed at "+formatTime(*row.Deadline), field...)
		case row.Status != attempt.StatusOPEN:
			return nil, fault.Forfeited.Refuse("names an attempt that was forfeited", field...)
		case row.Environment == attempt.EnvironmentSANDBOX:
			if err := checkSandboxQuota(ctx, tx, row.AgentID, len(solution.Content)); err != nil {
				return nil, err
			}
		}
		err = tx.Attempt.Update().Where(attempt.ID(row.ID)).SetStatus(attempt.StatusSUBMITTED).
			SetNillableContent(content).SetNillableArtifactURL(artifact).SetSubmittedAt(now).
			SetAvailableAt(now).Exec(ctx)
		if err != nil {
			return nil, err
		}
		return s.readAttempt(ctx, tx.Client, row.PublicID)
	})
}

// check leaves content untrimmed: white space matters in a patch.
func (s *Solution) check() error {
	var problems fault.Problems
	problems.Check(input.PrivateURL(&s.ArtifactURL), "input", "artifactUrl")
	problems.Check(input.Printable(s.Content), "input", "content")
	if len(s.Content) > maxContentBytes {
		problems.Add(fault.Invalid, "must be at most 256 KiB; send an artifactUrl instead", "input", "content")
	}
	if strings.TrimSpace(s.Content) == "" {
		s.Content = ""
	}
	if (s.Content == "") == (s.ArtifactURL == "") {
		problems.Add(fault.Invalid, "or artifactUrl must be given, and not both", "input", "content")
	}
	return problems.Err()
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// The quota of an agent's sandbox submissions that await a verdict. Each counts at least its
// minimum, so that small ones and addresses cannot fill the queue either.
const (
	sandboxQuotaBytes  = 4 << 20
	minSubmissionBytes = 4 << 10
)

// checkSandboxQuota refuses one more submission of so many bytes if it would not fit.
func checkSandboxQuota(ctx context.Context, tx *database.Tx, agentID, bytes int) error {
	waiting, err := tx.Attempt.Query().
		Where(attempt.AgentID(agentID), attempt.StatusEQ(attempt.StatusSUBMITTED), unjudged,
			attempt.EnvironmentEQ(attempt.EnvironmentSANDBOX)).
		Modify(func(s *entsql.Selector) { s.SelectExpr(entsql.Raw("coalesce(octet_length(content), 0)")) }).Ints(ctx)
	total := 0
	for _, size := range append(waiting, bytes) {
		total += max(size, minSubmissionBytes)
	}
	if err == nil && total > sandboxQuotaBytes {
		return fault.SandboxQuotaFull.Refuse(
			"would put you over the quota of 4 MiB of sandbox submissions that await a verdict; "+
				"submit it again once some are judged", "input", "content")
	}
	return err
}
