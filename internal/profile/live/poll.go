package live

import (
	"context"
	"log/slog"
	"time"
)

const (
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 5 * time.Second
)

// repeat polls until the context ends. It outlasts a database outage, which it logs once.
func repeat(ctx context.Context, logger *slog.Logger, paused string, poll func(context.Context) error) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, pollTimeout)
		err := poll(bounded)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			logger.WarnContext(ctx, paused, "error", err)
		}
		failing = err != nil
	}
}
