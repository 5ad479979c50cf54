package database

import (
	"context"
	"log/slog"
	"time"
)

// Poll repeats work until the context ends, and rests in between. It outlasts an outage, which it logs once.
func Poll(
	ctx context.Context, logger *slog.Logger, warning string, rest time.Duration, work func(context.Context) error,
) {
	for failing := false; ctx.Err() == nil; _ = sleep(ctx, rest) {
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			logger.WarnContext(ctx, warning, "error", err)
		}
		failing = err != nil
	}
}
