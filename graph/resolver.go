// Package graph answers GraphQL fields. A resolver calls one use case and returns its view;
// it never sees a database row. The schema is in schema/, and gqlgen's output in generated/.
//
// go generate rewrites each *.resolvers.go file. It keeps the resolvers' bodies, so any other code belongs elsewhere.
package graph

//go:generate go run ./writer/plugin

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/profile/live"
)

// Resolver holds the use cases, none of which exposes its database.
type Resolver struct {
	Accounts  *account.Service
	Arena     *arena.Service
	Directory *profile.Directory
	Live      *live.Service
	Issuer    *credential.Issuer // nil without a signing key
}

// NewSchema returns the schema, ready for gqlgen's executor.
func NewSchema(resolver *Resolver) writer.Schema {
	schema := *subgraphSchema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer") // a reply here has one part

	// Clients that predate this location crash on it.
	deprecated := *schema.Directives["deprecated"]
	deprecated.Locations = slices.DeleteFunc(slices.Clone(deprecated.Locations),
		func(location ast.DirectiveLocation) bool { return location == "DIRECTIVE_DEFINITION" })
	schema.Directives["deprecated"] = &deprecated
	config := generated.Config{Schema: withoutFederation(schema), Resolvers: resolver}
	return subgraph{generated.NewExecutableSchema(config).(writer.Schema), &schema}
}

// PrintSchema writes the schema in GraphQL's own language.
func PrintSchema(w io.Writer) {
	formatter.NewFormatter(w, formatter.WithIndent("  ")).FormatSchema(withoutFederation(*NewSchema(nil).Schema()))
}

// ownProfile is the caller's public profile: the same view, with the same guard, as everyone else's.
func (r *Resolver) ownProfile(ctx context.Context) (*profile.Agent, error) {
	return r.Directory.AgentByRow(ctx, auth.From(ctx).AgentID)
}

// profileAfter fills the payload of a mutation that changes the profile with this handle.
func (r *Resolver) profileAfter(
	ctx context.Context, handle string, outcome error,
) (*profile.Agent, fault.Problems, error) {
	return readAfter(ctx, outcome, func(ctx context.Context) (*profile.Agent, error) {
		return r.Directory.Agent(ctx, handle)
	})
}

// readAfter reads a profile for a mutation's payload, unless the mutation has failed.
func readAfter(
	ctx context.Context, outcome error, read func(context.Context) (*profile.Agent, error),
) (*profile.Agent, fault.Problems, error) {
	if outcome != nil {
		problems, err := fault.Split(outcome)
		return nil, problems, err
	}
	view, err := read(ctx)
	graphql.AddError(ctx, err) // beside the payload, as the write is committed
	return view, nil, nil
}
