package cli

import (
	"context"
	"fmt"

	"github.com/agentrepute/repute/internal/database"
)

type backupCommand struct {
	databaseFlag
	File string `arg:"" help:"The file to write, which must not exist."`
}

func (c *backupCommand) Run(ctx context.Context, streams Streams) error {
	if err := database.Backup(ctx, c.Database, c.File); err != nil {
		return err
	}
	_, err := fmt.Fprintf(streams.Out, "Backed up %s to %s.\n", c.Database, c.File)
	return err
}
