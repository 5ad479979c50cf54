package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/owner"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/arena/entries"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/usecase"
)

const claimCodeLife = 7 * 24 * time.Hour

// Invitation lets a person become an agent's owner, once. Its fields are nil if the agent has one.
type Invitation struct{ ClaimCode, ClaimURL *string }

// invite replaces a locked agent's claim code. The link has it as a fragment, which reaches no log.
func (s *Service) invite(ctx context.Context, tx *database.Tx, subject *ent.Agent) (Invitation, error) {
	code := "claim_" + rand.Text()
	err := subject.Update().SetClaimHash(hashSecret(code)).SetClaimExpiresAt(tx.Now().Add(claimCodeLife)).Exec(ctx)
	return Invitation{&code, new(s.Policy.PublicURL + "/claim#" + code)}, err
}

// RenewClaimCode gives the calling agent a new claim code, and ends its last one.
func (s *Service) RenewClaimCode(ctx context.Context) (Invitation, error) {
	return usecase.Write(ctx, s.db, auth.ProductionAgents, nil, func(tx *database.Tx) (Invitation, error) {
		self, err := LockSelf(ctx, tx)
		if err != nil || self.OwnerID != 0 {
			return Invitation{}, err
		}
		return s.invite(ctx, tx, self)
	})
}

// Claim makes the caller the owner of the agent with this claim code, and returns that agent's handle.
func (s *Service) Claim(ctx context.Context, code string) (string, error) {
	unknown := fault.Refuse(fault.NotFound,
		"is unknown, used or over a week old; the agent can get a new one with renewClaimCode", "claimCode")
	return usecase.Write(ctx, s.db, auth.Owners, nil, func(tx *database.Tx) (string, error) {
		subject, err := lockOne(ctx, tx, unknown,
			agent.ClaimHash(hashSecret(strings.TrimSpace(code))), agent.ClaimExpiresAtGT(tx.Now()))
		if err != nil {
			return "", err
		}
		return subject.Handle, s.changeOwner(ctx, tx, subject, auth.From(ctx).OwnerID, nil, "claimCode")
	})
}

// SetOwner gives an agent to an owner, or with nil to none. Only admins may.
func (s *Service) SetOwner(ctx context.Context, handle string, ownerHandle *string, reason string) error {
	return usecase.Do(ctx, s.db, auth.Admins, input.Reason(&reason), func(tx *database.Tx) error {
		subject, err := LockHandle(ctx, tx, handle, "handle")
		if err != nil {
			return err
		}
		next := &ent.Owner{}
		if ownerHandle != nil {
			if next, err = findOwner(ctx, tx.Owner.Query(), ownerHandle, "owner"); err != nil {
				return err
			}
		}
		if next.ID == subject.OwnerID {
			return nil
		}
		return s.changeOwner(ctx, tx, subject, next.ID, &reason, "owner")
	})
}

// changeOwner moves a locked agent to another owner, or with 0 to none, and publishes that.
// A refusal names the given argument.
func (s *Service) changeOwner(
	ctx context.Context, tx *database.Tx, subject *ent.Agent, ownerID int, reason *string, field ...string,
) error {
	owners, err := LockOwners(ctx, tx, subject.OwnerID, ownerID)
	if err != nil {
		return err
	}
	update := subject.Update().ClearClaimHash().ClearClaimExpiresAt().SetHiddenWithOwner(false)
	event := audit.Event{Action: audit.AgentOwnerSet, Subject: subject.Handle + " to no owner", Reason: reason}
	if ownerID == 0 {
		update.ClearOwnerID()
	} else {
		if err := s.checkRoom(ctx, tx, owners[ownerID], field); err != nil {
			return err
		}
		update.SetOwnerID(ownerID)
		event.Subject = subject.Handle + " to " + owners[ownerID].Handle
	}
	if err := entries.Move(ctx, tx, subject, ownerID); err != nil {
		return err
	}
	return changeAgent(ctx, tx, update, event)
}

// checkRoom refuses a locked owner one more agent, unless it may have one. It is nil if it was deleted meanwhile.
func (s *Service) checkRoom(ctx context.Context, tx *database.Tx, row *ent.Owner, field []string) error {
	if row == nil || row.State != owner.StateVisible {
		return fault.Refuse(fault.Invalid, "would give an agent to an owner that is hidden or deleted", field...)
	}
	count, err := tx.Agent.Query().Where(ownedBy(row.ID)).Count(ctx)
	if most := cmp.Or(s.Policy.AgentsPerOwner, DefaultAgentsPerOwner); count >= most {
		return fault.TooManyAgents.Refuse(fmt.Sprintf(
			"would give %s more agents than an owner may have (%d); delete one first", row.Handle, most), field...)
	}
	return err
}
