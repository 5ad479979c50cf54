package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
)

// correction is the flags of the commands that leave an entry in the audit log.
type correction struct {
	onDatabase
	Reason string `default:"from the command line" help:"Why, for the audit log."`
}

// correct makes changes that leave jobs, and prints their report once the figures have followed.
func correct(ctx context.Context, db *database.DB, out io.Writer, change func(context.Context) (string, error)) error {
	var report string
	// The lease keeps a server from carrying them out one by one, which would break up blocks that move whole.
	refused := db.AwaitLease(ctx, arena.JobLease, func(ctx context.Context) (err error) {
		report, err = change(ctx)
		return err
	})
	if err := arena.CatchUp(ctx, db); err != nil {
		return errors.Join(refused,
			fmt.Errorf("stopped before the end, which a server or the same command will reach: %w", err))
	}
	_, err := io.WriteString(out, report)
	return errors.Join(refused, err)
}
