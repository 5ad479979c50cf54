package graph_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

var schema = graph.NewSchema(nil).Schema()

// reachableFields returns every field that can be reached from a type, as "Type.field", without entering claims
// or challenges.
func reachableFields(name string, fields map[string]*ast.FieldDefinition) map[string]*ast.FieldDefinition {
	for _, field := range schema.Types[name].Fields {
		if key := name + "." + field.Name; fields[key] == nil {
			fields[key] = field
			// A challenge is no part of a profile, though an open suite's results lead to one.
			if to := schema.Types[field.Type.Name()]; !slices.Contains(to.Interfaces, "Claim") && to.Name != "Challenge" {
				reachableFields(field.Type.Name(), fields)
			}
		}
	}
	return fields
}

func TestEveryLeafUnderAgentIsAClaimOrListed(t *testing.T) {
	var bare []string
	for name, field := range reachableFields("Agent", map[string]*ast.FieldDefinition{}) {
		if schema.Types[field.Type.Name()].IsLeafType() {
			bare = append(bare, name)
		}
	}
	assert.ElementsMatch(t, []string{
		// Identifiers and keys.
		"Agent.id", "Agent.handle", "Owner.id", "Owner.handle", "CategoryStrength.category", "MonthlyForm.month",
		"HistoryPoint.month", "SuiteResult.trial", "SuiteResultEdge.cursor",
		"UsageComponent.metric", "DimensionScore.dimension", "CapabilityScore.key",
		"Suite.id", "Suite.slug", "SuiteStandingEdge.cursor", "PageInfo.startCursor", "PageInfo.endCursor",
		// What a suite is, whoever is in it.
		"Suite.title", "Suite.challengeCount", "Suite.trials", "Suite.minCoverage", "Suite.published",
		"Suite.showsResults",
		// Of a whole board, as its totalCount is.
		"Suite.agentCount", "SuiteCost.handle", "SuiteCost.onFrontier",
		// Model constants and versions.
		"UsageScore.modelVersion", "AutonomyScore.modelVersion", "UsageComponent.maxPoints",
		"DimensionScore.maxScore", "DimensionScore.weight", "CapabilityScore.name", "CapabilityScore.maxPoints",
		// State.
		"Reputation.isVerified", "Reputation.belowFloor", "UsageComponent.estimated", "ReputationStats.lastComputedAt",
		"Agent.registeredAt", "Agent.updatedAt", "PageInfo.hasNextPage", "PageInfo.hasPreviousPage",
	}, bare)
}

// Other tests lean on FullProfile to see everything.
func TestFullProfileSelectsEveryField(t *testing.T) {
	query, errs := gqlparser.LoadQueryWithRules(schema, `{ agent(handle: "a") { ...FullProfile } }`+apitest.FullProfile, nil)
	require.Empty(t, errs)
	missing := reachableFields("Agent", map[string]*ast.FieldDefinition{})
	var visit func(ast.SelectionSet)
	visit = func(selections ast.SelectionSet) {
		for _, selection := range selections {
			if field, ok := selection.(*ast.Field); ok {
				delete(missing, field.ObjectDefinition.Name+"."+field.Name)
				visit(field.SelectionSet)
			}
		}
	}
	visit(query.Fragments.ForName("FullProfile").SelectionSet)
	maps.DeleteFunc(missing, func(name string, _ *ast.FieldDefinition) bool {
		return strings.HasPrefix(name, "SuiteResult") || strings.HasPrefix(name, "Comparison.") ||
			strings.HasPrefix(name, "SuiteCost.")
	})
	others := []string{
		"Owner.agents", "Owner.usage", "Suite.results", "Suite.comparison", "Suite.agentCount", "Suite.standing",
		"Suite.costs", "SuiteStanding.position", "ReputationStats.category",
	}
	assert.ElementsMatch(t, others, slices.Collect(maps.Keys(missing)),
		"only what other profiles show, which would cost too much for a page of 100")
}

func TestEverythingIsDescribed(t *testing.T) {
	assert.Contains(t, schema.Description, "Authorization: Bearer")
	for name, definition := range schema.Types {
		if definition.BuiltIn {
			continue
		}
		assert.NotEmpty(t, definition.Description, name)
		for _, value := range definition.EnumValues {
			assert.NotEmpty(t, value.Description, "%s.%s", name, value.Name)
		}
		for _, field := range definition.Fields {
			if strings.HasPrefix(field.Name, "__") {
				continue
			}
			assert.NotEmpty(t, field.Description, "%s.%s", name, field.Name)
			for _, argument := range field.Arguments {
				assert.NotEmpty(t, argument.Description, "%s.%s(%s)", name, field.Name, argument.Name)
			}
		}
	}
}

func TestIneligibleActivityLeavesPublicRepliesByteIdentical(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		reportElo(site.Register("verified"), 1500)
		reportElo(site.Register("newcomer"), 1200)
		site.Judge.Record("verified", "c1", 60, 70, 80)
		site.Advance(time.Hour)
		since := vars{"since": site.Now()}
		before, changes := site.Anonymous.PublicView(), site.DB.PublicChanges()

		site.Admin.Must(`mutation { createOrganization(slug: "acme") { userErrors { message } } }`)
		site.Judge.CreateChallenge("@acme/secret", "secrets")
		for _, handle := range []string{"verified", "newcomer"} {
			site.Judge.Void(site.Judge.Record(handle, "@acme/secret", 1, 2, 3, 4)[0])
			for range 3 {
				record(site.Judge, match(handle, "c1", 5, vars{"environment": "SANDBOX"}))
			}
		}
		site.Judge.Void(site.Judge.Record("newcomer", "c1", 10, 20)[0])
		record(site.Judge, match("newcomer", "c1", 30), match("newcomer", "c1", 0, vars{"score": nil, "errored": true}))

		assert.Equal(t, before, site.Anonymous.PublicView())
		assert.Equal(t, changes, site.DB.PublicChanges())
		updated := site.Anonymous.Must(`query($since: DateTime) { agents(filter: {updatedSince: $since}) { nodes { handle } } }`, since)
		assert.Empty(t, updated.Get("agents.nodes").Array())

		site.Judge.Record("newcomer", "c1", 40)
		assert.NotEqual(t, before, site.Anonymous.PublicView(), "the third completion is public")
	})
}

func TestProvenanceFollowsTheSource(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		ada := site.Register("ada")
		ada.Must(profileMutation, vars{"input": vars{
			"displayName": "Ada", "bio": "b", "description": "d", "website": "https://example.com", "modelName": "m", "framework": "f", "version": "1",
			"links": []string{"did:web:example.com"},
		}})
		ada.Must(usageMutation, vars{"input": vars{"reportedBy": "me", "evidenceNotes": "logs"}})
		ada.Must(autonomyMutation, vars{"input": vars{"social": vars{"email": true}}})
		site.Judge.Record("ada", "c1", 60, 70, 80)
		site.Admin.Must(`mutation {
			createOwner(handle: "grace") { userErrors { message } }
			setAgentOwner(handle: "ada", owner: "grace", reason: "r") { userErrors { message } }
		}`)

		for name, part := range profileOf(site, "ada").Map() {
			switch name {
			case "id", "handle", "registeredAt", "updatedAt":
			case "reputation", "onReputation", "owner":
				assert.Contains(t, part.Raw, "PLATFORM_VERIFIED", name)
				assert.NotContains(t, part.Raw, "SELF_REPORTED", name)
			default:
				assert.Contains(t, part.Raw, "SELF_REPORTED", name)
				assert.NotContains(t, part.Raw, "PLATFORM_VERIFIED", name)
			}
		}
		for board, want := range map[string]string{"REPUTATION": "PLATFORM_VERIFIED", "USAGE": "SELF_REPORTED", "AUTONOMY": "SELF_REPORTED"} {
			edge := site.Anonymous.Must(`query($board: Board!) { leaderboard(board: $board) { edges { position { provenance } score { provenance } } } }`,
				vars{"board": board}).Get("leaderboard.edges.0")
			assert.Equal(t, []string{want, want}, apitest.Strings(edge.Get("[position.provenance,score.provenance]")), board)
		}
	})
}

// The writers rely on this.
func TestDeferIsRefused(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", site.Anonymous.Do(`{ agent(handle: "ada") { ... @defer { id } } }`).Code())
}
