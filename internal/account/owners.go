package account

import (
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/owner"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// CreateOwner returns the token of a new owner, who gets the named agent if there is one. Only admins may.
// The handle of a deleted owner that had no provider brings it back, with the attempts that it has used.
func (s *Service) CreateOwner(ctx context.Context, handle string, firstAgent *string) (string, error) {
	invalid := fault.Check(input.Handle(handle), "handle")
	return usecase.Write(ctx, s.db, auth.Admins, invalid, func(tx *database.Tx) (_ string, err error) {
		var subject *ent.Agent
		if firstAgent != nil {
			if subject, err = LockHandle(ctx, tx, *firstAgent, "agent"); err != nil {
				return "", err
			}
			if subject.OwnerID != 0 {
				return "", fault.Refuse(fault.Conflict, "names an agent that has an owner", "agent")
			}
		}
		row, err := storeOwner(ctx, tx, handle, auth.Identity{})
		if err != nil {
			return "", err
		}
		secret, _, err := issue(ctx, tx, tx.Token.Create().SetRole(token.RoleOWNER).SetOwner(row).SetSandbox(false))
		if err != nil || subject == nil {
			return secret, err
		}
		return secret, s.changeOwner(ctx, tx, subject, row.ID, nil, "agent")
	})
}

// SetOwnerHidden takes an owner and its agents out of everything public, or puts them back. Only admins may.
// An agent that was hidden by itself stays so.
func (s *Service) SetOwnerHidden(ctx context.Context, handle string, hidden bool, reason string) error {
	state, agentState, action := owner.StateVisible, agent.StateVisible, audit.OwnerRestored
	if hidden {
		state, agentState, action = owner.StateHidden, agent.StateHidden, audit.OwnerHidden
	}
	return usecase.Do(ctx, s.db, auth.Admins, input.Reason(&reason), func(tx *database.Tx) error {
		row, agents, err := lockWithAgents(ctx, tx, handle, ownedBy)
		if err != nil || row.State == state {
			return err
		}
		tx.MarkPublic()
		var changes []publish.Change
		for _, subject := range agents {
			if subject.State == agent.StateHidden && !subject.HiddenWithOwner {
				continue
			}
			if subject, err = subject.Update().SetState(agentState).SetHiddenWithOwner(hidden).Save(ctx); err != nil {
				return err
			}
			changes = append(changes, publish.Edited{Agent: subject})
		}
		if err := row.Update().SetState(state).Exec(ctx); err != nil {
			return err
		}
		return usecase.Finish(ctx, tx, audit.Event{Action: action, Subject: row.Handle, Reason: &reason}, changes...)
	})
}

// DeleteOwner erases an owner with its agents and tokens.
// Its digests, counts and used attempts stay. An admin may, or the owner itself.
func (s *Service) DeleteOwner(ctx context.Context, handle, reason string) error {
	return usecase.Do(ctx, s.db, auth.OwnersAndAdmins, input.Reason(&reason), func(tx *database.Tx) error {
		agentsOf := ownedBy
		if auth.From(ctx).Role == auth.Admin {
			agentsOf = agent.OwnerID // and so the deleted ones whose results an organization keeps
		}
		row, agents, err := lockWithAgents(ctx, tx, handle, agentsOf)
		if err != nil {
			return err
		}
		tx.MarkPublic()
		var changes []publish.Change
		for _, subject := range agents {
			more, err := erase(ctx, tx, subject, reason)
			if err != nil {
				return err
			}
			changes = append(changes, more...)
		}
		if err := eraseOwner(ctx, tx, row); err != nil {
			return err
		}
		event := audit.Event{Action: audit.OwnerDeleted, Subject: row.Handle, Reason: &reason}
		return usecase.Finish(ctx, tx, event, changes...)
	})
}

var livingOwner = owner.StateNEQ(owner.StateDeleted)

// findOwner returns the living owner that an action is for: any for an admin, and for an
// owner itself, even if it gives no handle.
func findOwner(ctx context.Context, query *ent.OwnerQuery, handle *string, field ...string) (*ent.Owner, error) {
	if handle != nil {
		query.Where(owner.HandleKey(input.Key(*handle)))
	}
	missing := fault.NamesNo("owner", field...)
	if caller := auth.From(ctx); caller.Role != auth.Admin {
		query.Where(owner.ID(caller.OwnerID))
		missing = errNotOwn
	}
	row, err := query.Where(livingOwner).Only(ctx)
	return row, usecase.IfMissing(err, missing)
}

// lockOwner is findOwner, and locks it.
func lockOwner(ctx context.Context, tx *database.Tx, handle *string, field ...string) (*ent.Owner, error) {
	return findOwner(ctx, tx.Owner.Query().Modify(tx.ForUpdate()).OwnerQuery, handle, field...)
}

// LockOwners keeps owners from gaining or losing agents, and those from entering, until the commit.
// It comes after any agents are locked, and ignores an id of 0.
func LockOwners(ctx context.Context, tx *database.Tx, ids ...int) (map[int]*ent.Owner, error) {
	rows, err := tx.Owner.Query().Where(owner.IDIn(ids...), livingOwner).Order(owner.ByID()).
		Modify(tx.ForUpdate()).All(ctx)
	byID := map[int]*ent.Owner{}
	for _, row := range rows {
		byID[row.ID] = row
	}
	return byID, err
}

// lockWithAgents locks an owner as findOwner finds it, and its agents.
func lockWithAgents(
	ctx context.Context, tx *database.Tx, handle string, agentsOf func(ownerID int) predicate.Agent,
) (*ent.Owner, []*ent.Agent, error) {
	row, err := findOwner(ctx, tx.Owner.Query(), &handle, "handle")
	if err != nil {
		return nil, nil, err
	}
	agents, err := tx.LockAgents(ctx, agentsOf(row.ID))
	if err != nil {
		return nil, nil, err
	}
	if row, err = lockOwner(ctx, tx, &handle, "handle"); err != nil {
		return nil, nil, err
	}
	count, err := tx.Agent.Query().Where(agentsOf(row.ID)).Count(ctx)
	if err == nil && count != len(agents) { // it gained one between the locks
		err = database.ErrLostRace
	}
	return row, agents, err
}
