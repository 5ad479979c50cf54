// Package auth says who is calling. Every use case begins with one of its checks.
package auth

import (
	"context"

	"github.com/agentrepute/repute/internal/fault"
)

// Role is what a token may do.
type Role string

// The roles. A caller without a token has none.
const (
	Reader Role = "READER"
	Agent  Role = "AGENT"
	Owner  Role = "OWNER"
	Judge  Role = "JUDGE"
	Admin  Role = "ADMIN"
)

// Caller is the holder of a request's token. The zero Caller is anonymous.
type Caller struct {
	TokenID        string // public; empty on the command line
	Label          string
	Role           Role
	AgentID        int
	OwnerID        int // of an owner's token, and not of an agent's
	Sandbox        bool
	OrganizationID int // confines a judge
}

// Identity is a person, as a sign-in provider names them.
type Identity struct{ Issuer, Subject string }

// Operator is whoever runs a command with access to the database itself.
var Operator = Caller{Role: Admin, Label: "command line"}

type callerKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the context's caller.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Anonymous reports whether the caller sent no token.
func (c Caller) Anonymous() bool { return c.Role == "" }

// Judges reports whether the caller is a judge or an admin.
func (c Caller) Judges() bool { return c.Role == Judge || c.Role == Admin }

// Manages reports whether the caller is an admin, or a judge without an organization.
func (c Caller) Manages() bool { return c.Judges() && c.OrganizationID == 0 }

// IsProductionAgent reports whether the caller is an agent outside the sandbox.
func (c Caller) IsProductionAgent() bool { return c.Role == Agent && !c.Sandbox }

// HasAgents reports whether the caller acts for agents of its own: an agent for itself, or an owner for those it has.
func (c Caller) HasAgents() bool { return c.Role == Agent || c.Role == Owner }

// KeepsAgents is HasAgents outside the sandbox. Such a caller may edit and delete them, and manage their tokens.
func (c Caller) KeepsAgents() bool { return c.HasAgents() && !c.Sandbox }

// Rule is a kind of caller that a use case admits.
type Rule struct {
	needs  string
	admits func(Caller) bool
}

// The rules.
var (
	AnyToken         = Rule{"a token", func(Caller) bool { return true }}
	Competitors      = Rule{"an agent token", func(c Caller) bool { return c.Role == Agent }}
	ProductionAgents = Rule{"a production agent token", Caller.IsProductionAgent}
	Judges           = Rule{"a judge or admin token", Caller.Judges}
	Managers         = Rule{"an admin token, or a judge token without an organization", Caller.Manages}
	Admins           = Rule{"an admin token", func(c Caller) bool { return c.Role == Admin }}
	Owners           = Rule{"an owner token", func(c Caller) bool { return c.Role == Owner }}
	OwnersAndAdmins  = Rule{"an owner or admin token", either(Owners, Admins)}
	AgentsAndOwners  = Rule{"an agent or owner token", Caller.HasAgents}
	Keepers          = Rule{"a production agent token or an owner token", Caller.KeepsAgents}
	KeepersAndAdmins = Rule{"a production agent, owner or admin token", either(Keepers, Admins)}
	People           = Rule{"an owner, judge or admin token", either(Owners, Judges)}
	Participants     = Rule{"an agent, owner, judge or admin token", either(AgentsAndOwners, Judges)}
)

func either(a, b Rule) func(Caller) bool {
	return func(c Caller) bool { return a.admits(c) || b.admits(c) }
}

// Require returns the caller, or UNAUTHENTICATED or FORBIDDEN if the rule does not admit it.
func Require(ctx context.Context, rule Rule) (Caller, error) {
	caller := From(ctx)
	if caller.Anonymous() {
		return Caller{}, fault.New(fault.Unauthenticated,
			"this needs %s, in the header Authorization: Bearer <token> or an MCP tool's token argument", rule.needs)
	}
	if !rule.admits(caller) {
		return Caller{}, fault.New(fault.Forbidden, "this needs %s", rule.needs)
	}
	return caller, nil
}

// ErrInvalidToken does not say why, so that it tells a token's finder nothing.
var ErrInvalidToken = fault.New(fault.Unauthenticated, "the token is unknown, expired or revoked")
