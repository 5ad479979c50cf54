package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/directory"
)

// depthOf looks ahead from a list of agents, to spare it the breakdowns that nothing below it selects.
func depthOf(ctx context.Context) directory.Depth {
	if selectsBreakdown(graphql.GetFieldContext(ctx).Field.Selections, map[*ast.FragmentDefinition]bool{}) {
		return directory.Whole
	}
	return directory.Headlines
}

func selectsBreakdown(selections ast.SelectionSet, seen map[*ast.FragmentDefinition]bool) bool {
	for _, selection := range selections {
		var inner ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			switch inner = selection.SelectionSet; selection.Name {
			case "recentForm", "components", "reportedBy", "evidenceNotes", "dimensions", "limitations":
				return true
			}
		case *ast.InlineFragment:
			inner = selection.SelectionSet
		case *ast.FragmentSpread:
			if !seen[selection.Definition] {
				inner, seen[selection.Definition] = selection.Definition.SelectionSet, true
			}
		}
		if selectsBreakdown(inner, seen) {
			return true
		}
	}
	return false
}
