package cli

import (
	"context"
	"fmt"

	"github.com/agentrepute/repute/internal/database"
)

type copyCommand struct {
	databaseFlag
	To string `required:"" placeholder:"URL" help:"The postgres:// URL of an empty database."`
}

func (c *copyCommand) Run(ctx context.Context, streams Streams) error {
	return c.withExisting(ctx, func(ctx context.Context, db *database.DB) error {
		rows, err := db.CopyTo(ctx, c.To)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(streams.Out, "Rows copied: %d. Later writes to %s do not reach the copy.\n", rows, db)
		return err
	})
}
