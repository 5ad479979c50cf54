// Package model holds the Go types that exist only for GraphQL: scalars, payloads, and names for generic types.
package model

import (
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

// Types that gqlgen binds must not mention an alias inside another type: it would then spell
// the alias or its meaning at random, and generated code would differ from run to run.

// Node is an agent, an owner, a challenge or a suite.
type Node any

// AgentConnection and the rest give each list types of its own, as GraphQL has no generics.
type (
	AgentConnection          = page.Connection[*profile.Agent]
	AgentEdge                = page.Edge[*profile.Agent]
	AgentChangeEdge          = page.Edge[*profile.AgentChange]
	CategoryConnection       = page.Connection[*profile.Category]
	CategoryEdge             = page.Edge[*profile.Category]
	FacetConnection          = page.Connection[*profile.Facet]
	FacetEdge                = page.Edge[*profile.Facet]
	SuiteConnection          = page.Connection[*profile.Suite]
	SuiteEdge                = page.Edge[*profile.Suite]
	SuiteStandingConnection  = page.Connection[*profile.SuiteStanding]
	SuiteStandingEdge        = page.Edge[*profile.SuiteStanding]
	SuiteResultConnection    = page.Connection[*arena.SuiteResult]
	SuiteResultEdge          = page.Edge[*arena.SuiteResult]
	ChallengeConnection      = page.Connection[*arena.Challenge]
	ChallengeEdge            = page.Edge[*arena.Challenge]
	AttemptConnection        = page.Connection[*arena.Attempt]
	AttemptEdge              = page.Edge[*arena.Attempt]
	MatchResultConnection    = page.Connection[*arena.Result]
	MatchResultEdge          = page.Edge[*arena.Result]
	RunConnection            = page.Connection[*arena.Run]
	RunEdge                  = page.Edge[*arena.Run]
	MemberConnection         = page.Connection[*arena.Member]
	MemberEdge               = page.Edge[*arena.Member]
	OrganizationConnection   = page.Connection[*account.Organization]
	OrganizationEdge         = page.Edge[*account.Organization]
	TokenInfoConnection      = page.Connection[*account.Token]
	TokenInfoEdge            = page.Edge[*account.Token]
	UsageReportConnection    = page.Connection[*account.Report[*account.UsageInput, *profile.UsageScore]]
	UsageReportEdge          = page.Edge[*account.Report[*account.UsageInput, *profile.UsageScore]]
	AutonomyReportConnection = page.Connection[*account.Report[*account.AutonomyInput, *profile.AutonomyScore]]
	AutonomyReportEdge       = page.Edge[*account.Report[*account.AutonomyInput, *profile.AutonomyScore]]
	WithdrawnAgentConnection = page.Connection[*account.Withdrawn]
	WithdrawnAgentEdge       = page.Edge[*account.Withdrawn]
	AuditEntryConnection     = page.Connection[*account.AuditEntry]
	AuditEntryEdge           = page.Edge[*account.AuditEntry]

	OrganizationStandingConnection = page.Connection[*profile.OrganizationStanding]
	OrganizationStandingEdge       = page.Edge[*profile.OrganizationStanding]
)
