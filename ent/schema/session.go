package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Session lets a browser's pages act as a token. It is stored as the hash of its cookie.
type Session struct{ ent.Schema }

// Fields of the Session.
func (Session) Fields() []ent.Field {
	return []ent.Field{
		field.String("hash").Unique().Immutable().Sensitive().Annotations(bytewise),
		field.Int("token_id").Optional().Immutable().Comment("Null while a new owner chooses a handle."),
		field.String("issuer").Immutable().
			Comment("Empty unless a provider began it. Then its token was issued for it, and ends with it."),
		field.String("subject").Immutable(),
		field.Time("expires_at").Immutable(),
	}
}

// Edges of the Session.
func (Session) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("token", Token.Type).Field("token_id").Unique().Immutable().
			Annotations(entsql.OnDelete(entsql.Cascade)),
	}
}

// Indexes of the Session.
func (Session) Indexes() []ent.Index {
	return []ent.Index{index.Fields("token_id"), index.Fields("expires_at")}
}
