package limits

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	memoryTarget = 96 << 20
	// gcPercent lets a small heap grow to the target between collections. Replies are all short-lived garbage.
	gcPercent = 400
	// bytesPerGoroutine covers a stack and a share of a connection's buffers, twice over.
	bytesPerGoroutine = 48 << 10
)

// SteerMemory makes the garbage collector keep up with a run of large requests, until the context ends.
// Its target grows with the open connections, which no collection would free. GOMEMLIMIT and GOGC replace its settings.
func SteerMemory(ctx context.Context) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	for ticks := time.Tick(time.Second); ; {
		debug.SetMemoryLimit(memoryTarget + int64(runtime.NumGoroutine())*bytesPerGoroutine)
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
