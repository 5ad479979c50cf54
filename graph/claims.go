package graph

import (
	"context"
	"io"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/profile"
)

// MarshalClaims is gqlgen field middleware that hands back the common claims ready to write. Their fields
// are most of any reply, and each would otherwise get a context and closures of its own, although none
// takes an argument or can fail. gqlgen still decides which fields are selected, and under which names.
func MarshalClaims(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	switch claim := result.(type) {
	case *profile.IntClaim:
		return intClaims.marshal(ctx, claim), err
	case *profile.FloatClaim:
		return floatClaims.marshal(ctx, claim), err
	case *profile.StringClaim:
		return stringClaims.marshal(ctx, claim), err
	case []introspection.Field, []introspection.Type, []introspection.EnumValue, []introspection.InputValue:
		return nullUnlessOfKind(ctx, result), err // here, since a second middleware would slow every field
	}
	return result, err
}

// claimType is a GraphQL type's name and interface, and how its value is written.
type claimType[T any] struct {
	names []string
	value func(T) graphql.Marshaler
}

var (
	intClaims    = claimType[int]{[]string{"IntClaim", "Claim"}, graphql.MarshalInt}
	floatClaims  = claimType[float64]{[]string{"FloatClaim", "Claim"}, graphql.MarshalFloat}
	stringClaims = claimType[string]{[]string{"StringClaim", "Claim"}, graphql.MarshalString}
)

// maxClaimFields leaves a selection with many aliases to gqlgen, whose search for repeated names is linear.
const maxClaimFields = 10

func (t *claimType[T]) marshal(ctx context.Context, claim *profile.Claim[T]) any {
	if claim == nil {
		return claim
	}
	fields := graphql.CollectFieldsCtx(ctx, t.names)
	if len(fields) > maxClaimFields {
		return claim
	}
	return &selectedClaim[T]{t, claim, fields}
}

type selectedClaim[T any] struct {
	*claimType[T]
	claim  *profile.Claim[T]
	fields []graphql.CollectedField
}

// MarshalGQL writes to gqlgen's buffer, which cannot fail. Aliases and enum values need no escaping.
func (s *selectedClaim[T]) MarshalGQL(w io.Writer) {
	write := func(parts ...string) {
		for _, part := range parts {
			_, _ = io.WriteString(w, part)
		}
	}
	write("{")
	for i, field := range s.fields {
		// A fragment on Claim and a field of the type itself can select the same name.
		if slices.ContainsFunc(s.fields[:i], func(earlier graphql.CollectedField) bool { return earlier.Alias == field.Alias }) {
			continue
		}
		if i > 0 {
			write(",")
		}
		write(`"`, field.Alias, `":`)
		switch field.Name {
		case "value":
			s.value(s.claim.Value()).MarshalGQL(w)
		case "text":
			graphql.MarshalString(s.claim.Text()).MarshalGQL(w)
		case "provenance":
			write(`"`, string(s.claim.Provenance()), `"`)
		case "asOf":
			model.MarshalDateTime(s.claim.AsOf()).MarshalGQL(w)
		case "__typename":
			write(`"`, s.names[0], `"`)
		}
	}
	write("}")
}
