package arena

import (
	"context"

	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/publish"
)

// SetDisclosure chooses when completions reach the public figures. Only admins may. The same again changes nothing.
func (s *Service) SetDisclosure(ctx context.Context, mode profile.Disclosure, reason string) error {
	if _, err := auth.Require(ctx, auth.Admins); err != nil {
		return err
	}
	if err := input.Reason(&reason); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		if changed, err := publish.SwitchDisclosure(ctx, tx, mode == profile.Blocks); err != nil || !changed {
			return err
		}
		return audit.Append(ctx, tx, audit.Event{Action: audit.DisclosureSet, Subject: string(mode), Reason: &reason})
	})
}
