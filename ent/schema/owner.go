package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Owner is a person with agents. Writers lock it after those agents.
type Owner struct{ ent.Schema }

// Fields of the Owner.
func (Owner) Fields() []ent.Field {
	return []ent.Field{
		publicID(),
		field.String("handle"),
		field.String("handle_key").Unique().Annotations(bytewise),
		field.String("bare_key").Annotations(bytewise).Comment("A digest once the owner is deleted."),
		field.String("issuer").Comment("Empty without a provider, as is the subject."),
		field.String("subject"),
		field.String("identity_digest").Unique().Immutable().Annotations(bytewise).
			Comment("Of the issuer and subject, or without a provider of the handle key."),
		field.Enum("state").Values("visible", "hidden", "deleted").
			Comment("A deleted owner keeps its digests, counts and used attempts, in case it comes back."),
		field.Bool("returns_hidden").Default(false).Comment("It was hidden when it was deleted."),
		field.Int("deleted_agents"),
		field.Time("counted_at").Comment("When deleted_agents was last set."),
	}
}

// Indexes of the Owner.
func (Owner) Indexes() []ent.Index { return []ent.Index{index.Fields("bare_key")} }

// DigestKey is the site's key for the digests of owners. Its one row is made when first needed.
type DigestKey struct{ ent.Schema }

// Fields of the DigestKey.
func (DigestKey) Fields() []ent.Field {
	return []ent.Field{assignedID(), field.String("secret").Immutable().Sensitive()}
}

// UsedAttempt is how often an agent had entered a challenge when it left its owner, who stays charged for that.
// It has no edges, so it outlives the agent and its attempts.
type UsedAttempt struct{ ent.Schema }

// Fields of the UsedAttempt.
func (UsedAttempt) Fields() []ent.Field {
	return []ent.Field{
		field.Int("owner_id").Immutable(),
		field.Int("challenge_id").Immutable(),
		field.Int("agent_id").Immutable(),
		field.Int("count").Immutable(),
	}
}

// Indexes of the UsedAttempt.
func (UsedAttempt) Indexes() []ent.Index {
	return []ent.Index{index.Fields("owner_id", "challenge_id", "agent_id").Unique()}
}
