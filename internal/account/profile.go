package account

import (
	"cmp"
	"context"
	"time"

	"github.com/agentrepute/repute/ent/claim"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/snapshot"
)

// Edit is a change to profile text. An absent field is kept, and a blank one cleared.
type Edit map[snapshot.TextField]string

// UpdateProfile edits the calling agent's text. Text that is the same keeps its date.
func (s *Service) UpdateProfile(ctx context.Context, edit Edit) error {
	caller, err := auth.Require(ctx, auth.Owners)
	if err != nil {
		return err
	}
	var problems fault.Problems
	edit.Check(&problems, fault.Path{"input"})
	if err := problems.Err(); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		self, err := LockSelf(ctx, tx, caller)
		if err != nil {
			return err
		}
		current, err := publish.LatestTexts(ctx, tx.Client, self.ID)
		if err != nil {
			return err
		}
		if err := appendClaims(ctx, tx, edit.claims(self.ID, current[self.ID], tx.Now())); err != nil {
			return err
		}
		return publish.Apply(ctx, tx, publish.Edited{Agent: self})
	})
}

// Check tidies the edit in place and adds its mistakes to problems.
func (e Edit) Check(problems *fault.Problems, at fault.Path) {
	for _, field := range snapshot.TextFields {
		if text, ok := e[field]; ok {
			problems.Check(checkText(field, &text), at.To(string(field))...)
			e[field] = text
		}
	}
}

func checkText(field snapshot.TextField, text *string) error {
	switch field {
	case snapshot.Website:
		return input.URL(text)
	case snapshot.Bio:
		return input.Text(text, input.MaxBio)
	case snapshot.Description:
		return input.Text(text, input.MaxLongText)
	default:
		return cmp.Or(input.Text(text, input.MaxName), input.Visible(*text))
	}
}

// claims returns a row for each field that the edit changes.
func (e Edit) claims(agentID int, current snapshot.Texts, now time.Time) [][]any {
	var rows [][]any
	for _, field := range snapshot.TextFields {
		if text, ok := e[field]; ok && text != current[field].Value {
			rows = append(rows, []any{agentID, string(field), text, now})
		}
	}
	return rows
}

func appendClaims(ctx context.Context, tx *database.Tx, rows [][]any) error {
	return tx.Insert(ctx, claim.Table, []string{claim.FieldAgentID, claim.FieldName, claim.FieldText, claim.FieldAssertedAt}, rows)
}
