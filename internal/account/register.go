package account

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/formerhandle"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/account/alias"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publicid"
	"github.com/agentrepute/repute/internal/publish"
)

// Registration is a request for a new agent, or for a new token of a recoverable one.
type Registration struct {
	Handle         string
	Profile        Edit
	RecoverySecret *string
}

// Registered is what an agent gets, once.
type Registered struct {
	Token string
	Invitation
}

// Register creates an agent, which is the caller's if that is an owner. Anyone may, unless registration is closed.
// With the handle and recovery secret of an existing agent, it replaces that agent's tokens instead.
func (s *Service) Register(ctx context.Context, request Registration) (*Registered, error) {
	var problems fault.Problems
	problems.Check(input.Handle(request.Handle), "input", "handle")
	problems.Check(checkRecoverySecret(request.RecoverySecret), "input", "recoverySecret")
	request.Profile.Check(&problems, fault.Path{"input", "profile"})
	if err := problems.Err(); err != nil {
		return nil, err
	}
	key, byAdmin := input.Key(request.Handle), auth.From(ctx).Role == auth.Admin
	recovery, salt, err := s.hashRecoverySecret(ctx, request.RecoverySecret, key)
	if err != nil {
		return nil, err
	}

	return database.Writing(ctx, s.db, func(tx *database.Tx) (*Registered, error) {
		holders, err := tx.LockAgents(ctx, named(key))
		switch {
		case err != nil:
			return nil, err
		case len(holders) > 0 && recovers(holders[0], recovery):
			return recoverAgent(ctx, tx, holders[0])
		case s.Policy.Registration == Closed && !byAdmin:
			return nil, fault.New(fault.Forbidden, "registration is closed; ask the operator for a token")
		case len(holders) > 0, salt != key: // or it was until a moment ago, and the hash has its last holder's salt
			return nil, fault.Refuse(fault.Taken,
				"is taken; choose another. If it is yours, send it with its recoverySecret "+
					"to get a new token, or ask the operator for one", "input", "handle")
		}
		return s.register(ctx, tx, Newcomer{request.Handle, request.Profile, recovery, byAdmin})
	})
}

func (s *Service) register(ctx context.Context, tx *database.Tx, newcomer Newcomer) (*Registered, error) {
	if !newcomer.admitted {
		if err := refuseLookalike(ctx, tx, newcomer.Handle); err != nil {
			return nil, err
		}
	}
	created, err := CreateAgents(ctx, tx, agent.OriginRegistered, newcomer)
	if err != nil {
		return nil, err
	}
	secret, _, err := issue(ctx, tx, tx.Token.Create().SetRole(token.RoleAGENT).SetAgent(created[0]).SetSandbox(false))
	if err != nil {
		return nil, err
	}
	if caller := auth.From(ctx); caller.Role == auth.Owner {
		return &Registered{Token: secret}, s.changeOwner(ctx, tx, created[0], caller.OwnerID, nil, "input", "handle")
	}
	invitation, err := s.invite(ctx, tx, created[0])
	if err != nil {
		return nil, err
	}
	return &Registered{secret, invitation}, publish.Apply(ctx, tx, publish.EditedAll(created)...)
}

// refuseLookalike keeps demo_heron from passing for demo-heron.
func refuseLookalike(ctx context.Context, tx *database.Tx, handle string) error {
	bare := input.BareKey(handle)
	if err := tx.LockName(ctx, "handle "+bare); err != nil {
		return err
	}
	current, err := tx.Agent.Query().Where(agent.BareKey(bare)).Select(agent.FieldHandleKey).Strings(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(current, input.Key(handle)) {
		return database.ErrLostRace // perhaps to its own retry, which the next try will recover
	}
	former, err := tx.FormerHandle.Query().Where(formerhandle.BareKey(bare)).Exist(ctx)
	if former || len(current) > 0 {
		return fault.Refuse(fault.Taken,
			"differs from another agent's only in '-', '_' or '.'; choose another", "input", "handle")
	}
	return err
}

// Newcomer is an agent to create. Its handle and profile have been checked, and nobody has or had the handle.
type Newcomer struct {
	Handle       string
	Profile      Edit
	recoveryHash string
	admitted     bool
}

// agentsPerInsert keeps a statement within the databases' limits.
const agentsPerInsert = 100

// CreateAgents stores new agents and returns them in order. They are as good as
// locked, and have no public profile until the transaction publishes them.
func CreateAgents(
	ctx context.Context, tx *database.Tx, origin agent.Origin, newcomers ...Newcomer,
) ([]*ent.Agent, error) {
	var agents []*ent.Agent
	now, newID := tx.Now(), publicid.Agent.Series()
	for chunk := range slices.Chunk(newcomers, agentsPerInsert) {
		keys := make([]string, len(chunk))
		created, err := tx.Agent.MapCreateBulk(chunk, func(create *ent.AgentCreate, i int) {
			keys[i] = input.Key(chunk[i].Handle)
			create.SetPublicID(newID()).SetHandle(chunk[i].Handle).SetHandleKey(keys[i]).
				SetBareKey(input.BareKey(keys[i])).SetAdmitted(chunk[i].admitted).
				SetOrigin(origin).SetState(agent.StateVisible).SetRecoveryHash(chunk[i].recoveryHash).
				SetCreatedAt(now)
		}).Save(ctx)
		if err != nil {
			return nil, err
		}
		// No index spans both tables. The insert has waited for any rename away from these handles, so this sees it.
		if reserved, err := alias.AgentIDs(ctx, tx.Client, keys); err != nil || len(reserved) > 0 {
			return nil, cmp.Or[error](err, database.ErrLostRace)
		}
		agents = append(agents, created...)
	}
	var claims [][]any
	for i, newcomer := range newcomers {
		claims = append(claims, newcomer.Profile.claims(agents[i].ID, nil, now)...)
	}
	return agents, appendClaims(ctx, tx, claims)
}
