package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/agentrepute/repute/scoring"
)

// Setting is the one row of what an admin has set for the whole site. Without it, the defaults hold.
type Setting struct{ ent.Schema }

// Fields of the Setting.
func (Setting) Fields() []ent.Field {
	return []ent.Field{assignedID(), field.Bool("in_blocks").Comment("Changes only while the table of agents is locked.")}
}

// Completion is where a completion stands under disclosure in blocks, by its attempt's id. Other sites have none.
type Completion struct{ ent.Schema }

// Fields of the Completion.
func (Completion) Fields() []ent.Field {
	return []ent.Field{
		assignedID(),
		field.Int("agent_id"),
		field.String("category"),
		field.Int("score").GoType(scoring.Score(0)),
		field.Time("completed_at"),
		field.Int64("block").Comment("Random. 0 while it waits, and -1 if it was public before the switch."),
		field.Time("counts_at").Comment("A time in the month in which it counts."),
	}
}

// Indexes of the Completion.
func (Completion) Indexes() []ent.Index {
	return []ent.Index{index.Fields("agent_id", "block"), index.Fields("block")}
}
