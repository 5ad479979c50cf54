package model

import (
	"github.com/99designs/gqlgen/graphql"

	"github.com/agentrepute/repute/internal/fault"
)

// MarshalRepresentation is never called, but gqlgen binds a scalar by this name.
func MarshalRepresentation(key map[string]any) graphql.Marshaler { return graphql.MarshalMap(key) }

// UnmarshalRepresentation reads a gateway's key of an agent.
// The federation plugin would report each of these mistakes as an internal error.
func UnmarshalRepresentation(value any) (map[string]any, error) {
	key, _ := value.(map[string]any)
	if key["__typename"] != "Agent" {
		return nil, fault.New(fault.BadUserInput, `must be an object whose __typename is "Agent"`)
	}
	if key["id"] == nil && key["handle"] == nil {
		return nil, fault.New(fault.BadUserInput, "must have an id or a handle")
	}
	for _, name := range []string{"id", "handle"} {
		if _, isText := key[name].(string); !isText && key[name] != nil {
			return nil, fault.New(fault.BadUserInput, "must have a string as its %s", name)
		}
	}
	return key, nil
}
