package account

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/claim"
	"github.com/agentrepute/repute/ent/formerhandle"
	"github.com/agentrepute/repute/ent/owner"
	"github.com/agentrepute/repute/ent/report"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account/alias"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/arena/entries"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// SetHidden takes an agent out of everything public, or puts it back. Only admins may.
func (s *Service) SetHidden(ctx context.Context, handle string, hidden bool, reason string) error {
	state, action := agent.StateVisible, audit.AgentRestored
	if hidden {
		state, action = agent.StateHidden, audit.AgentHidden
	}
	return usecase.Do(ctx, s.db, auth.Admins, input.Reason(&reason), func(tx *database.Tx) error {
		subject, err := LockHandle(ctx, tx, handle, "handle")
		if err != nil || subject.State == state && !subject.HiddenWithOwner {
			return err
		}
		if !hidden && subject.OwnerID != 0 {
			owners, err := LockOwners(ctx, tx, subject.OwnerID)
			if err != nil {
				return err
			}
			if owners[subject.OwnerID].State == owner.StateHidden {
				return fault.Refuse(fault.Invalid, "names an agent whose owner is hidden; restore that first", "handle")
			}
		}
		return changeAgent(ctx, tx, subject.Update().SetState(state).SetHiddenWithOwner(false),
			audit.Event{Action: action, Subject: subject.Handle, Reason: &reason})
	})
}

// Rename gives an agent a new handle. The old one stays reserved, and leads to it. Only admins may.
func (s *Service) Rename(ctx context.Context, handle, newHandle, reason string) error {
	invalid := cmp.Or(input.Reason(&reason), fault.Check(input.Handle(newHandle), "newHandle"))
	return usecase.Do(ctx, s.db, auth.Admins, invalid, func(tx *database.Tx) error {
		subject, err := LockHandle(ctx, tx, handle, "handle")
		if err != nil || subject.Handle == newHandle {
			return err
		}
		taken, err := tx.Agent.Query().Where(named(newHandle), agent.IDNEQ(subject.ID)).Exist(ctx)
		if err != nil || taken {
			return cmp.Or(err, fault.Refuse(fault.Taken,
				"is taken; choose another, or release it first if a deleted agent holds it", "newHandle"))
		}
		key := input.Key(newHandle)
		if err := reserve(ctx, tx, subject.ID, subject.HandleKey, key); err != nil {
			return err
		}
		update := subject.Update().SetHandle(newHandle).SetHandleKey(key).SetBareKey(input.BareKey(key))
		return changeAgent(ctx, tx, update,
			audit.Event{Action: audit.AgentRenamed, Subject: subject.Handle + " to " + newHandle, Reason: &reason})
	})
}

// reserve stores whichever of an agent's old and new handle keys it does not hold yet, in that order.
func reserve(ctx context.Context, tx *database.Tx, agentID int, oldKey, newKey string) error {
	held, err := alias.All(ctx, tx.Client, oldKey)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, key := range slices.Compact([]string{oldKey, newKey}) {
		if !slices.Contains(held, key) {
			rows = append(rows, []any{key, input.BareKey(key), agentID})
		}
	}
	return tx.Insert(ctx, formerhandle.Table,
		[]string{formerhandle.FieldHandleKey, formerhandle.FieldBareKey, formerhandle.FieldAgentID}, rows)
}

// Delete erases all of an agent but its handles, which stay reserved. An admin may, its owner, or the agent itself.
// Only an admin erases its results at private challenges, and may do that afterwards too.
func (s *Service) Delete(ctx context.Context, handle, reason string) error {
	return usecase.Do(ctx, s.db, auth.KeepersAndAdmins, input.Reason(&reason), func(tx *database.Tx) error {
		subject, err := lockErasable(ctx, tx, handle)
		if err != nil {
			return err
		}
		changes, err := erase(ctx, tx, subject, reason)
		if err != nil {
			return err
		}
		return publish.Apply(ctx, tx, changes...)
	})
}

func lockErasable(ctx context.Context, tx *database.Tx, handle string) (*ent.Agent, error) {
	if auth.From(ctx).Role != auth.Admin {
		return lockSubject(ctx, tx, &handle, "handle")
	}
	missing := fault.NamesNo("agent", "handle")
	subject, err := lockOne(ctx, tx, missing, named(handle))
	if err != nil || subject.State != agent.StateDeleted {
		return subject, err
	}
	if left, err := hasAttempts(ctx, tx, subject); !left {
		return nil, cmp.Or(err, missing)
	}
	return subject, nil
}

func hasAttempts(ctx context.Context, tx *database.Tx, subject *ent.Agent) (bool, error) {
	return tx.Attempt.Query().Where(attempt.AgentID(subject.ID)).Exist(ctx)
}

// erase takes a locked agent, and returns the changes that are left to publish.
func erase(ctx context.Context, tx *database.Tx, subject *ent.Agent, reason string) ([]publish.Change, error) {
	if subject.OwnerID != 0 && subject.State != agent.StateDeleted {
		tx.MarkPublic()
		// This locks the owner too.
		err := tx.Owner.UpdateOneID(subject.OwnerID).AddDeletedAgents(1).SetCountedAt(tx.Now()).Exec(ctx)
		if err != nil {
			return nil, err
		}
		if err := entries.Move(ctx, tx, subject, 0); err != nil {
			return nil, err
		}
	}
	err := usecase.Exec(ctx,
		tx.Claim.Delete().Where(claim.AgentID(subject.ID)).Exec,
		tx.Report.Delete().Where(report.AgentID(subject.ID)).Exec,
		tx.Token.Delete().Where(token.AgentID(subject.ID)).Exec)
	if err != nil {
		return nil, err
	}
	subject, err = subject.Update().SetState(agent.StateDeleted).
		ClearRecoveryHash().ClearClaimHash().ClearClaimExpiresAt().Save(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := entries.Erase(ctx, tx, subject, auth.From(ctx).Role != auth.Admin)
	if err != nil {
		return nil, err
	}
	event := audit.Event{Action: audit.AgentDeleted, Subject: subject.Handle, Agent: subject, Reason: &reason}
	return append(changes, publish.Edited{Agent: subject}), audit.Append(ctx, tx, event)
}

// ReleaseHandle lets a deleted agent's handle, and any that it had before, be registered again. Only admins may.
func (s *Service) ReleaseHandle(ctx context.Context, handle, reason string) error {
	return usecase.Do(ctx, s.db, auth.Admins, input.Reason(&reason), func(tx *database.Tx) error {
		row, err := lockOne(ctx, tx, fault.NamesNo("deleted agent", "handle"), named(handle), agent.Not(Living))
		if err != nil {
			return err
		}
		if left, err := hasAttempts(ctx, tx, row); err != nil || left {
			return cmp.Or(err, fault.Refuse(fault.Conflict,
				"names an agent whose results are still being erased, or that an organization keeps; "+
					"wait, or erase those with deleteAgent first", "handle"))
		}
		event := audit.Event{Action: audit.HandleReleased, Subject: row.Handle, Agent: row, Reason: &reason}
		if err := audit.Append(ctx, tx, event); err != nil {
			return err
		}
		return usecase.Exec(ctx,
			tx.FormerHandle.Delete().Where(formerhandle.AgentID(row.ID)).Exec,
			tx.Agent.Delete().Where(agent.ID(row.ID)).Exec)
	})
}

// Withdrawn is an agent that holds a handle but has no public profile.
type Withdrawn struct {
	Handle  string
	Deleted bool
}

// WithdrawnAgents lists the hidden and deleted agents by handle. Only admins may.
func (s *Service) WithdrawnAgents(ctx context.Context, request page.Request) (*page.Connection[*Withdrawn], error) {
	read := func(window page.Window) ([]*ent.Agent, error) {
		return s.db.Read.Agent.Query().Where(database.Literal("state <> 'visible'"), agent.HandleKeyGT(window.After)).
			Order(agent.ByHandleKey()).Limit(window.Limit()).All(ctx)
	}
	return usecase.List(ctx, auth.Admins, "withdrawn agents", request, read, func(row *ent.Agent) (string, *Withdrawn) {
		return row.HandleKey, &Withdrawn{row.Handle, row.State == agent.StateDeleted}
	})
}
