package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// Job is a change that takes too long for one transaction, and is not finished.
type Job struct{ ent.Schema }

// Fields of the Job.
func (Job) Fields() []ent.Field {
	return []ent.Field{
		field.Enum("kind").Immutable().
			NamedValues(
				"RecountSuite", "recount_suite", "RecountChallenges", "recount_challenges", "EraseRun", "erase_run",
				"EraseAgent", "erase_agent", "EraseAgentInPublic", "erase_agent_in_public",
			),
		field.Int("subject_id").Immutable().
			Comment("The suite, run or agent. One job, with 0, serves all stale challenges."),
		field.Int("last_id").StorageKey("last_agent_id").Default(0).
			Comment("How far it has come: a recount's last agent, or an erased agent's last attempt."),
	}
}

// FitRequest says that the adjusted scores are out of date.
// Writers pick one of a few rows, so that they rarely wait for each other.
type FitRequest struct{ ent.Schema }

// Fields of the FitRequest.
func (FitRequest) Fields() []ent.Field {
	return []ent.Field{
		field.Int("id").Immutable(),
		field.Int64("stamp").Comment("Random, so that a fit sees whether another request came while it ran."),
	}
}

// Lease lets one process at a time do one kind of background work.
type Lease struct{ ent.Schema }

// Fields of the Lease.
func (Lease) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").Unique().Immutable(),
		field.String("holder").Comment("Empty once released; expires_at is then the end of the pause between runs."),
		field.Time("expires_at"),
	}
}
