package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// AuditEntry is one line of the append-only log. It has no edges, so it outlives what it names.
type AuditEntry struct{ ent.Schema }

// Fields of the AuditEntry.
func (AuditEntry) Fields() []ent.Field {
	return []ent.Field{
		field.Time("at").Immutable(),
		field.String("action").Immutable(),
		field.String("actor").Immutable(),
		field.String("actor_token").Optional().Nillable().Immutable(),
		field.String("subject").Immutable(),
		field.String("handle_key").Optional().Nillable().Immutable(),
		field.Text("reason").Optional().Nillable().Immutable(),
	}
}

// Indexes of the AuditEntry.
func (AuditEntry) Indexes() []ent.Index {
	return []ent.Index{index.Fields("handle_key", "id"), index.Fields("action", "id")}
}
