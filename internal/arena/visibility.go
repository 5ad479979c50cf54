package arena

import (
	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/challenge"
	"github.com/agentrepute/repute/ent/membership"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/run"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
)

// What a caller may not see is filtered out in the query itself, so it cannot be told from what does not exist.

func all(*entsql.Selector) {}

// listedIn matches the rows whose column holds an id that a join table lists, in the rows that meet a condition.
func listedIn(column, table, listed string, where func(*entsql.Selector)) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		build := entsql.Dialect(s.Dialect())
		pairs := build.Table(table)
		ids := build.Select(pairs.C(listed)).From(pairs)
		where(ids)
		s.Where(entsql.In(s.C(column), ids))
	}
}

// insiderOf matches the rows whose column names an organization that the caller is inside.
func insiderOf(caller auth.Caller, column string) func(*entsql.Selector) {
	switch {
	case caller.OrganizationID != 0:
		return entsql.FieldEQ(column, caller.OrganizationID)
	case caller.Judges():
		return entsql.FieldNotNull(column)
	case caller.HasAgents():
		own := account.Own(caller, membership.FieldAgentID)
		return listedIn(column, membership.Table, membership.FieldOrganizationID, own)
	}
	return database.Literal("FALSE")
}

func memberOf(organizationID int) predicate.Agent {
	return listedIn(agent.FieldID, membership.Table, membership.FieldAgentID, membership.OrganizationID(organizationID))
}

func visibleChallenges(caller auth.Caller) predicate.Challenge {
	if caller.Anonymous() {
		return challenge.OrganizationIDIsNil()
	}
	// With IS NULL, SQLite would gather both sides of the OR through an index, and sort them all for each page.
	public := func(s *entsql.Selector) {
		s.Where(entsql.ExprP("coalesce(" + s.C(challenge.FieldOrganizationID) + ", 0) = 0"))
	}
	return challenge.Or(public, insiderOf(caller, challenge.FieldOrganizationID))
}

// visibleAttempts is for agents, owners and judges.
func visibleAttempts(caller auth.Caller) predicate.Attempt {
	if caller.Judges() {
		return visibleOfAgent(caller)
	}
	return attempt.And(account.Own(caller, attempt.FieldAgentID), visibleOfAgent(caller))
}

// visibleOfAgent is visibleAttempts where the caller is known to be a judge, the agent or its owner.
// An agent that leaves an organization can no longer see its attempts there.
func visibleOfAgent(caller auth.Caller) predicate.Attempt {
	switch {
	case caller.OrganizationID != 0:
		return database.RefersTo(attempt.FieldChallengeID, challenge.Table,
			challenge.OrganizationID(caller.OrganizationID))
	case caller.Judges():
		return all
	}
	visible := attempt.HasChallengeWith(visibleChallenges(caller))
	if caller.Sandbox {
		return attempt.And(visible, attempt.EnvironmentEQ(attempt.EnvironmentSANDBOX))
	}
	return visible
}

// visibleAgents is for judges. To an organization's judge, a hidden agent outside it does not exist.
func visibleAgents(caller auth.Caller) predicate.Agent {
	if caller.OrganizationID == 0 {
		return account.Living
	}
	// Living is not redundant: after waiting for an erasure's lock, PostgreSQL rereads the agent
	// but not its memberships.
	return agent.And(account.Living, agent.Or(agent.StateEQ(agent.StateVisible), memberOf(caller.OrganizationID)))
}

// judgedAgents matches the agents that a judge may give results: for an organization's judge, only its members.
func judgedAgents(caller auth.Caller) predicate.Agent {
	if caller.OrganizationID == 0 {
		return all
	}
	return memberOf(caller.OrganizationID)
}

// visibleRuns is for judges.
func visibleRuns(caller auth.Caller) predicate.Run {
	if caller.OrganizationID != 0 {
		return run.OrganizationID(caller.OrganizationID)
	}
	return all
}

var errOtherOrganization = fault.New(fault.Forbidden, "this token judges only its own organization's challenges")

// mayJudge checks a judge against a challenge that it can see.
func mayJudge(caller auth.Caller, at *ent.Challenge) error {
	if caller.OrganizationID != 0 && caller.OrganizationID != at.OrganizationID {
		return errOtherOrganization
	}
	return nil
}
