package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/agentrepute/repute/scoring"
)

// MatchResult is a judge's decision on an attempt. Within one agent, ids give the order of arrival.
type MatchResult struct{ ent.Schema }

// Fields of the MatchResult.
func (MatchResult) Fields() []ent.Field {
	return []ent.Field{
		field.Int("attempt_id").Immutable(),
		field.Int("agent_id").Default(0).Immutable().
			Comment("The attempt's, so that one index lists an agent's results."),
		field.Int("run_id").Optional().Nillable().Immutable(),
		field.Int("number").Immutable().Comment("Counts the attempt's results from 1."),
		field.Int("score").GoType(scoring.Score(0)).Optional().Nillable().Immutable().
			Comment("In hundredths; null if the harness failed."),
		field.JSON("lanes", map[string]scoring.Score{}).Optional().Immutable(),
		field.Int64("cost").Optional().Nillable().Comment("In millionths of a dollar."),
		field.Int("cost_run_id").Optional().Nillable().Comment("The run that added the cost later, if any."),
		field.Text("evidence_url").Optional().Nillable(),
		field.Bool("forfeited").Optional().Immutable(),
		field.String("provisional").Optional().Nillable().Immutable().
			Comment("Set if the harness may run the trial again: to the id of its job, or empty if that is not known."),
		field.Time("completed_at").Immutable(),
		field.Text("void_reason").Optional().Nillable().Comment("Null unless it is voided."),
		// A production result at a private challenge copies these, so that one index gives an organization's standings.
		field.Int("private_organization_id").Optional().Immutable(),
		field.Int("private_challenge_id").Optional().Immutable(),
	}
}

// Edges of the MatchResult.
func (MatchResult) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("attempt", Attempt.Type).Field("attempt_id").Unique().Required().Immutable(),
		edge.To("run", Run.Type).Field("run_id").Unique().Immutable().Annotations(restrict),
		edge.To("cost_run", Run.Type).Field("cost_run_id").Unique().Annotations(restrict),
	}
}

// Indexes of the MatchResult.
func (MatchResult) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("attempt_id", "number").Unique(),
		index.Fields("attempt_id").Unique().StorageKey("matchresult_standing").
			Annotations(entsql.IndexWhere("void_reason IS NULL")),
		index.Fields("id").StorageKey("matchresult_voided").Annotations(entsql.IndexWhere("void_reason IS NOT NULL")),
		index.Fields("agent_id", "id"),
		index.Fields("run_id", "id").Annotations(entsql.IndexWhere("run_id IS NOT NULL")),
		index.Fields("cost_run_id").Annotations(entsql.IndexWhere("cost_run_id IS NOT NULL")),
		index.Fields("private_organization_id", "agent_id", "private_challenge_id", "score").
			StorageKey("matchresult_private").
			Annotations(entsql.IndexWhere("private_organization_id IS NOT NULL AND void_reason IS NULL")),
	}
}
