package live

import (
	"context"
	"errors"
	"time"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/fault"
)

const (
	pollInterval = 250 * time.Millisecond
	readTimeout  = 5 * time.Second
)

var errSlowRead = fault.New(fault.Unavailable, "the database does not answer; try again")

// bounded gives up on a read that takes too long.
func bounded(read func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		err := read(ctx)
		if err != nil && ctx.Err() != nil {
			return errSlowRead
		}
		return err
	}
}

// isOutage reports whether a bounded read is worth trying again.
func isOutage(err error) bool { return errors.Is(err, errSlowRead) || database.IsOutage(err) }
