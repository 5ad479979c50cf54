package live

import (
	"context"
	"time"

	"github.com/agentrepute/repute/internal/database"
)

const (
	pollInterval = 250 * time.Millisecond
	readTimeout  = 5 * time.Second
)

// bounded gives up on a read that takes too long.
func bounded(read func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		err := read(ctx)
		if err != nil && ctx.Err() != nil {
			return database.ErrSilent
		}
		return err
	}
}
