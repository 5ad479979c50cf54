package arena

import (
	"cmp"
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/membership"
	"github.com/agentrepute/repute/ent/organization"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/usecase"
)

// CreateOrganization returns the organization with this slug, creating it if need be. Only admins may.
func (s *Service) CreateOrganization(ctx context.Context, slug string) (*account.Organization, error) {
	row, err := usecase.Write(ctx, s.db, auth.Admins, fault.Check(input.Handle(slug), "slug"),
		func(tx *database.Tx) (*ent.Organization, error) { return EnsureOrganization(ctx, tx, slug) })
	return account.NewOrganization(row), err
}

// EnsureOrganization returns the organization with a checked slug, creating it if need be.
func EnsureOrganization(ctx context.Context, tx *database.Tx, slug string) (*ent.Organization, error) {
	row, err := tx.Organization.Query().Where(organization.SlugKey(input.Key(slug))).Only(ctx)
	if ent.IsNotFound(err) {
		return tx.Organization.Create().SetSlug(slug).SetSlugKey(input.Key(slug)).Save(ctx)
	}
	return row, err
}

// SetMember adds an agent to an organization or removes it. Its judges may.
func (s *Service) SetMember(ctx context.Context, slug, handle string, member bool) error {
	return usecase.Do(ctx, s.db, auth.Judges, nil, func(tx *database.Tx) error {
		group, err := findOrganization(ctx, tx.Client, slug)
		if err != nil {
			return usecase.IfMissing(err, fault.NamesNo("organization", "slug"))
		}
		named, err := account.LockByHandles(ctx, tx, []string{input.Key(handle)}, visibleAgents(auth.From(ctx)))
		subject := named[input.Key(handle)]
		if subject == nil {
			return cmp.Or(err, fault.NamesNo("agent", "handle"))
		}
		pair := membership.And(membership.OrganizationID(group.ID), membership.AgentID(subject.ID))
		if was, err := tx.Membership.Query().Where(pair).Exist(ctx); err != nil || was == member {
			return err
		}
		event := audit.Event{Action: audit.MemberAdded, Subject: group.Slug, Agent: subject}
		if member {
			err = tx.Membership.Create().SetOrganization(group).SetAgent(subject).Exec(ctx)
		} else {
			event.Action = audit.MemberRemoved
			_, err = tx.Membership.Delete().Where(pair).Exec(ctx)
		}
		if err != nil {
			return err
		}
		return audit.Append(ctx, tx, event)
	})
}

// DeleteOrganization removes one that has no challenges, with its runs, memberships and judge tokens. Only admins may.
func (s *Service) DeleteOrganization(ctx context.Context, slug, reason string) error {
	return usecase.Do(ctx, s.db, auth.Admins, input.Reason(&reason), func(tx *database.Tx) error {
		group, err := findOrganization(ctx, tx.Client, slug)
		if err != nil {
			return usecase.IfMissing(err, fault.NamesNo("organization", "slug"))
		}
		if used, err := tx.Challenge.Query().Where(challenge.OrganizationID(group.ID)).Exist(ctx); err != nil || used {
			return cmp.Or(err, fault.Refuse(fault.Invalid, "names an organization that has challenges", "slug"))
		}
		event := audit.Event{Action: audit.OrganizationDeleted, Subject: group.Slug, Reason: &reason}
		if err := audit.Append(ctx, tx, event); err != nil {
			return err
		}
		return usecase.Exec(ctx,
			tx.Run.Delete().Where(run.OrganizationID(group.ID)).Exec, // empty, as it has no challenges
			tx.Membership.Delete().Where(membership.OrganizationID(group.ID)).Exec,
			tx.Token.Delete().Where(token.OrganizationID(group.ID)).Exec,
			tx.Organization.Delete().Where(organization.ID(group.ID)).Exec)
	})
}

// organizations selects those that the caller is inside.
func organizations(ctx context.Context, client *ent.Client) *ent.OrganizationQuery {
	return client.Organization.Query().Where(insiderOf(auth.From(ctx), organization.FieldID))
}

// findOrganization returns one that the caller is inside, or ent's error for none.
func findOrganization(ctx context.Context, client *ent.Client, slug string) (*ent.Organization, error) {
	return organizations(ctx, client).Where(organization.SlugKey(input.Key(slug))).Only(ctx)
}

// Organization returns one that the caller is inside, or nil.
func (s *Service) Organization(ctx context.Context, slug string) (*account.Organization, error) {
	row, err := findOrganization(ctx, s.db.Read, slug)
	return account.NewOrganization(row), ent.MaskNotFound(err)
}

// Standings ranks an organization's members. However the caller came by the slug, it is nil unless it is inside.
// It is nil for a sandbox token too, which reads no ranked results.
func (s *Service) Standings(
	ctx context.Context, slug string, category *string, request page.Request, charge func(context.Context, int) error,
) (*page.Connection[*profile.OrganizationStanding], error) {
	row, err := findOrganization(ctx, s.db.Read, slug)
	if err != nil || auth.From(ctx).Sandbox {
		return nil, ent.MaskNotFound(err)
	}
	return s.Directory.OrganizationStandings(ctx, row, category, request, charge)
}

// Organizations lists those that the caller is inside, by slug.
func (s *Service) Organizations(
	ctx context.Context, request page.Request,
) (*page.Connection[*account.Organization], error) {
	read := func(window page.Window) ([]*ent.Organization, error) {
		return organizations(ctx, s.db.Read).Where(organization.SlugKeyGT(window.After)).
			Order(organization.BySlugKey()).Limit(window.Limit()).All(ctx)
	}
	return usecase.List(ctx, auth.AnyToken, "organizations", request, read,
		func(row *ent.Organization) (string, *account.Organization) {
			return row.SlugKey, account.NewOrganization(row)
		})
}

// Members lists an organization's agents by handle, for its judges. It is nil if they cannot see the organization.
func (s *Service) Members(ctx context.Context, slug string, request page.Request) (*page.Connection[*Member], error) {
	read := func(window page.Window) ([]*ent.Agent, error) {
		group, err := findOrganization(ctx, s.db.Read, slug)
		if err != nil {
			return nil, err
		}
		return s.db.Read.Agent.Query().Where(memberOf(group.ID), agent.HandleKeyGT(window.After)).
			Order(agent.ByHandleKey()).Limit(window.Limit()).All(ctx)
	}
	p := s.presenter(ctx)
	members, err := usecase.List(ctx, auth.Judges, "members", request, read, func(row *ent.Agent) (string, *Member) {
		return row.HandleKey, &Member{row.Handle, p.agents.Add(row.PublicID)}
	})
	return members, ent.MaskNotFound(err)
}
