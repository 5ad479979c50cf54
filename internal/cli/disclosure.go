package cli

import (
	"context"
	"strings"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/profile"
)

type disclosureCommand struct {
	correction
	Mode string `arg:"" enum:"blocks,immediate" help:"blocks or immediate. Going back to immediate releases all that waits, which can show single scores."`
}

func (c *disclosureCommand) Run(ctx context.Context, streams Streams) error {
	return c.apply(ctx, streams, []string{c.Mode}, func(ctx context.Context, service *arena.Service, mode string) (string, error) {
		return "Disclosure is now " + strings.ToUpper(mode) + ".", service.SetDisclosure(ctx, profile.Disclosure(strings.ToUpper(mode)), c.Reason)
	})
}
