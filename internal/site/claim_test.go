package site

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
)

// A claim that is read without its provenance would reach a template as a plain value.
func TestPagesReadClaimsOnlyThroughTheirFragments(t *testing.T) {
	var source strings.Builder
	graph.PrintSchema(&source)
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: source.String()})
	document := gqlparser.MustLoadQueryWithRules(schema, operations, nil)

	claims := 0
	var check func(ast.SelectionSet)
	check = func(selections ast.SelectionSet) {
		for _, selection := range selections {
			switch node := selection.(type) {
			case *ast.InlineFragment:
				check(node.SelectionSet)
			case *ast.FragmentSpread:
				check(node.Definition.SelectionSet)
			case *ast.Field:
				if !strings.HasSuffix(node.Definition.Type.Name(), "Claim") {
					check(node.SelectionSet)
					continue
				}
				claims++
				require.Len(t, node.SelectionSet, 1, node.Name)
				spread, ok := node.SelectionSet[0].(*ast.FragmentSpread)
				require.True(t, ok, "%s is not read through a fragment", node.Name)
				assert.Contains(t, []string{"claim", "score", "average", "amount", "cost", "link", "evidence", "items"}, spread.Name)
			}
		}
	}
	for _, operation := range document.Operations {
		check(operation.SelectionSet)
	}
	assert.Greater(t, claims, 100)
}

func TestOnlyTheClaimTemplatePrintsAClaim(t *testing.T) {
	printed := regexp.MustCompile(`\.(Text|Link|Number)\b`)
	// A number may be a coordinate, or a condition.
	allowed := regexp.MustCompile(`\b(x1|x2|cx|width)="{{[^}]*\.Number}}%?"|{{if \.Number}}`)
	var printers []string
	for _, page := range New(nil, Options{}).templates {
		for _, part := range page().Templates() {
			if printed.MatchString(allowed.ReplaceAllString(part.Tree.Root.String(), "")) {
				printers = append(printers, part.Name())
			}
		}
	}
	require.NotEmpty(t, printers)
	for _, name := range printers {
		assert.Equal(t, "claim", name)
	}
}
