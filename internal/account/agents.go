package account

import (
	"cmp"
	"context"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/internal/account/alias"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/usecase"
)

// Living matches the agents that have not been deleted.
var Living = agent.StateNEQ(agent.StateDeleted)

// ownedBy matches an owner's agents. A deleted one can still name its owner, for an admin's erasure.
func ownedBy(ownerID int) predicate.Agent { return agent.And(agent.OwnerID(ownerID), Living) }

// named matches the agent that has or had a handle.
func named(handle string) predicate.Agent { return alias.Match(agent.FieldID, input.Key(handle)) }

// Own matches the rows whose column holds the id of an agent that the caller acts for: itself, or one that it owns.
func Own(caller auth.Caller, column string) func(*entsql.Selector) {
	if caller.Role == auth.Owner {
		return database.RefersTo(column, agent.Table, ownedBy(caller.OwnerID))
	}
	return entsql.FieldEQ(column, caller.AgentID)
}

// lockOne locks the agent that meets the conditions, or returns the given error.
func lockOne(ctx context.Context, tx *database.Tx, missing error, where ...predicate.Agent) (*ent.Agent, error) {
	agents, err := tx.LockAgents(ctx, where...)
	if len(agents) == 0 {
		return nil, cmp.Or(err, missing)
	}
	return agents[0], nil
}

// LockSelf locks the calling agent, which may have been deleted since its token was checked.
func LockSelf(ctx context.Context, tx *database.Tx) (*ent.Agent, error) {
	return lockOne(ctx, tx, auth.ErrInvalidToken, agent.ID(auth.From(ctx).AgentID), Living)
}

// LockHandle locks the living agent that the given argument names, or returns a NOT_FOUND problem.
func LockHandle(ctx context.Context, tx *database.Tx, handle string, field ...string) (*ent.Agent, error) {
	return lockOne(ctx, tx, fault.NamesNo("agent", field...), named(handle), Living)
}

var errNotOwn = fault.New(fault.Forbidden,
	"an agent may do this only for itself, and an owner only for itself and its agents")

// lockSubject locks the agent that an action is for: any for an admin, and otherwise one of the caller's own.
// An agent need give no handle. Naming another's agent tells nothing of whether it exists.
func lockSubject(ctx context.Context, tx *database.Tx, handle *string, field ...string) (*ent.Agent, error) {
	caller := auth.From(ctx)
	switch {
	case handle == nil && caller.Role == auth.Agent:
		return LockSelf(ctx, tx)
	case handle == nil:
		return nil, fault.Refuse(fault.Invalid, "must name an agent", field...)
	case caller.Role == auth.Admin:
		return LockHandle(ctx, tx, *handle, field...)
	case caller.Role == auth.Owner:
		// Not Own: after waiting for the lock, PostgreSQL rereads the agent but no subquery.
		return lockOne(ctx, tx, errNotOwn, named(*handle), ownedBy(caller.OwnerID))
	}
	return lockOne(ctx, tx, errNotOwn, named(*handle), Living, agent.ID(caller.AgentID))
}

// changeAgent saves the update of a locked agent, logs it and publishes it.
func changeAgent(ctx context.Context, tx *database.Tx, update *ent.AgentUpdateOne, event audit.Event) (err error) {
	if event.Agent, err = update.Save(ctx); err != nil {
		return err
	}
	return usecase.Finish(ctx, tx, event, publish.Edited{Agent: event.Agent})
}

// FindByHandles maps handle keys, current or former, to their agents, in any state.
// Two keys of one agent give the same pointer.
func FindByHandles(ctx context.Context, client *ent.Client, keys []string) (map[string]*ent.Agent, error) {
	return byHandles(ctx, client, keys, func(named predicate.Agent) ([]*ent.Agent, error) {
		return client.Agent.Query().Where(named).All(ctx)
	})
}

// LockByHandles is FindByHandles for the agents that meet the conditions, which it locks as LockAgents does.
func LockByHandles(
	ctx context.Context, tx *database.Tx, keys []string, where ...predicate.Agent,
) (map[string]*ent.Agent, error) {
	return byHandles(ctx, tx.Client, keys, func(named predicate.Agent) ([]*ent.Agent, error) {
		return tx.LockAgents(ctx, append(where, named)...)
	})
}

func byHandles(
	ctx context.Context, client *ent.Client, keys []string, read func(predicate.Agent) ([]*ent.Agent, error),
) (map[string]*ent.Agent, error) {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	agents, err := read(alias.Match(agent.FieldID, keys...))
	found, byID := map[string]*ent.Agent{}, map[int]*ent.Agent{}
	if err != nil || len(agents) == 0 {
		return found, err
	}
	for _, row := range agents {
		byID[row.ID] = row
		if _, asked := slices.BinarySearch(keys, row.HandleKey); asked {
			found[row.HandleKey] = row
		}
	}
	renamed, err := alias.AgentIDs(ctx, client,
		slices.DeleteFunc(keys, func(key string) bool { return found[key] != nil }))
	for key, id := range renamed {
		if byID[id] != nil {
			found[key] = byID[id]
		}
	}
	return found, err
}
