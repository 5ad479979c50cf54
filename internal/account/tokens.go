package account

import (
	"context"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/organization"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/usecase"
)

// TokenRequest describes a token to issue.
type TokenRequest struct {
	Role         auth.Role
	Agent        *string
	Owner        *string
	Sandbox      bool
	Organization *string
	Label        *string
	ExpiresAt    *time.Time
	Reason       *string
}

// CreateToken issues a token and returns its secret.
// An admin may issue any; others, more for themselves and their agents.
func (s *Service) CreateToken(ctx context.Context, request TokenRequest) (string, *Token, error) {
	var secret string
	var view *Token
	caller := auth.From(ctx)
	invalid := request.check(caller, s.db.Now())
	err := usecase.Do(ctx, s.db, auth.KeepersAndAdmins, invalid, func(tx *database.Tx) (err error) {
		create := tx.Token.Create().SetRole(token.Role(request.Role)).SetSandbox(request.Sandbox).
			SetNillableLabel(request.Label).SetNillableExpiresAt(request.ExpiresAt)
		var holder ent.TokenEdges
		switch {
		case request.Role == auth.Agent:
			if holder.Agent, err = lockSubject(ctx, tx, request.Agent, "input", "agent"); err != nil {
				return err
			}
			create.SetAgent(holder.Agent)
			if caller.Role == auth.Admin && !request.Sandbox {
				if err := holder.Agent.Update().SetAdmitted(true).Exec(ctx); err != nil {
					return err
				}
			}
		case request.Role == auth.Owner:
			if holder.Owner, err = lockOwner(ctx, tx, request.Owner, "input", "owner"); err != nil {
				return err
			}
			create.SetOwner(holder.Owner)
		case request.Organization != nil:
			slug := organization.SlugKey(input.Key(*request.Organization))
			if holder.Organization, err = tx.Organization.Query().Where(slug).Only(ctx); err != nil {
				return usecase.IfMissing(err, fault.NamesNo("organization", "input", "organization"))
			}
			create.SetOrganization(holder.Organization)
		}
		var row *ent.Token
		if secret, row, err = issue(ctx, tx, create); err != nil {
			return err
		}
		row.Edges = holder
		view = newToken(row, s.agentLoader())
		return audit.Append(ctx, tx,
			audit.Event{Action: audit.TokenCreated, Subject: row.PublicID, Agent: holder.Agent, Reason: request.Reason})
	})
	if err != nil {
		return "", nil, err
	}
	return secret, view, nil
}

func (r *TokenRequest) check(caller auth.Caller, now time.Time) error {
	if caller.HasAgents() && r.Role != auth.Agent && r.Role != caller.Role {
		return errNotOwn
	}
	var problems fault.Problems
	refuseIf := func(wrong bool, message, field string) {
		if wrong {
			problems.Add(fault.Invalid, message, "input", field)
		}
	}
	forAgent := r.Role == auth.Agent
	refuseIf(forAgent && r.Agent == nil && caller.Role != auth.Agent, "is needed for an agent token", "agent")
	refuseIf(!forAgent && r.Agent != nil, "applies to agent tokens only", "agent")
	refuseIf(r.Role == auth.Owner && r.Owner == nil && caller.Role != auth.Owner,
		"is needed for an owner token", "owner")
	refuseIf(r.Role != auth.Owner && r.Owner != nil, "applies to owner tokens only", "owner")
	refuseIf(!forAgent && r.Sandbox, "applies to agent tokens only", "sandbox")
	refuseIf(r.Role != auth.Judge && r.Organization != nil, "applies to judge tokens only", "organization")
	refuseIf(r.ExpiresAt != nil && !r.ExpiresAt.After(now), "must be in the future", "expiresAt")
	problems.Check(input.Optional(&r.Label, input.MaxName), "input", "label")
	problems.Check(input.Optional(&r.Reason, input.MaxLongText), "input", "reason")
	return problems.Err()
}

// SetTokenExpiry changes when a token stops working. An admin may change any; others, their own and their agents'.
func (s *Service) SetTokenExpiry(ctx context.Context, id string, expiresAt *time.Time, reason *string) (*Token, error) {
	return s.changeToken(ctx, id, audit.TokenExpirySet, reason, func(update *ent.TokenUpdateOne) {
		if expiresAt == nil {
			update.ClearExpiresAt()
		} else {
			update.SetExpiresAt(*expiresAt)
		}
	})
}

// RevokeToken ends a token for good. An admin may revoke any; others, their own and their agents'.
func (s *Service) RevokeToken(ctx context.Context, id string, reason *string) (*Token, error) {
	return s.changeToken(ctx, id, audit.TokenRevoked, reason,
		func(update *ent.TokenUpdateOne) { update.SetRevokedAt(s.db.Now()) })
}

// changeToken leaves a revoked token as it is.
func (s *Service) changeToken(
	ctx context.Context, id string, action audit.Action, reason *string, change func(*ent.TokenUpdateOne),
) (*Token, error) {
	invalid := fault.Check(input.Optional(&reason, input.MaxLongText), "reason")
	return usecase.Write(ctx, s.db, auth.KeepersAndAdmins, invalid, func(tx *database.Tx) (*Token, error) {
		row, err := tokens(tx.Client).Where(token.PublicID(publicid.Token.Lookup(id)), visibleTokens(auth.From(ctx))).
			Modify(tx.ForUpdate()).Only(ctx)
		if err != nil {
			return nil, usecase.IfMissing(err, fault.NamesNo("token", "id"))
		}
		if row.RevokedAt != nil {
			return newToken(row, s.agentLoader()), nil
		}
		update := row.Update()
		change(update)
		updated, err := update.Save(ctx)
		if err != nil {
			return nil, err
		}
		updated.Edges = row.Edges
		event := audit.Event{Action: action, Subject: row.PublicID, Agent: row.Edges.Agent, Reason: reason}
		return newToken(updated, s.agentLoader()), audit.Append(ctx, tx, event)
	})
}
