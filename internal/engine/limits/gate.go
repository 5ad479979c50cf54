package limits

import (
	"bytes"
	"context"
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/agentrepute/repute/internal/fault"
)

const (
	// Small bodies and operations never wait.
	smallBody = 64 << 10
	smallWork = 1 << 20

	// Medium operations have a queue of their own, so that they never wait for large ones.
	mediumWork = 8 << 20

	bodyBudget   = 2 * MaxBodyBytes
	mediumBudget = 24 << 20
	largeBudget  = 48 << 20

	// bytesPerCost is roughly what gqlgen holds for each field until the reply is written.
	bytesPerCost = 300
)

// ErrBusy is the answer to a request whose turn did not come in time.
var ErrBusy = fault.New(fault.Unavailable, "the server is busy with large requests; try again")

// ErrLargeBody is the answer to a body or socket message that is too long.
var ErrLargeBody = Exceeded("the request body", MaxBodyBytes, "bytes")

// Gate makes large requests take turns, so that their memory together is bounded.
type Gate struct {
	bodies, medium, large *semaphore.Weighted
}

// NewGate returns a Gate with all of its memory free.
func NewGate() *Gate {
	return &Gate{semaphore.NewWeighted(bodyBudget), semaphore.NewWeighted(mediumBudget), semaphore.NewWeighted(largeBudget)}
}

// Hold is memory taken from a Gate. The zero Hold has none.
type Hold struct {
	budget *semaphore.Weighted
	bytes  int64
}

// Keep gives back all but so many bytes.
func (h *Hold) Keep(bytes int) {
	if spare := h.bytes - int64(bytes); spare > 0 {
		h.budget.Release(spare)
		h.bytes -= spare
	}
}

// Release gives back everything.
func (h *Hold) Release() { h.Keep(0) }

func take(ctx context.Context, budget *semaphore.Weighted, bytes int64) (Hold, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	if budget.Acquire(ctx, bytes) != nil {
		return Hold{}, ErrBusy
	}
	return Hold{budget, bytes}, nil
}

// Admit waits until there is memory for an operation. The largest run alone.
func (g *Gate) Admit(ctx context.Context, estimate Estimate) (Hold, error) {
	switch bytes := int64(estimate.Cost*bytesPerCost + 2*estimate.Bytes); {
	case bytes <= smallWork:
		return Hold{}, nil
	case bytes <= mediumWork:
		return take(ctx, g.medium, bytes)
	default:
		return take(ctx, g.large, min(bytes, largeBudget))
	}
}

// Read returns a body of the declared length, which is negative if unknown. The Hold, empty on
// an error, stands for the body and for what is decoded from it.
func (g *Gate) Read(ctx context.Context, body io.Reader, length int64) ([]byte, Hold, error) {
	if length > MaxBodyBytes {
		return nil, Hold{}, ErrLargeBody
	}
	text := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), smallBody)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(body, smallBody+1)); err != nil || text.Len() <= smallBody {
		return text.Bytes(), Hold{}, err
	}

	if length < 0 {
		length = MaxBodyBytes
	}
	hold, err := take(ctx, g.bodies, length)
	if err != nil {
		return nil, Hold{}, err
	}
	text.Grow(int(length) - text.Len() + bytes.MinRead + 1)
	if _, err = text.ReadFrom(io.LimitReader(body, int64(MaxBodyBytes+1-text.Len()))); text.Len() > MaxBodyBytes {
		err = ErrLargeBody
	}
	if err != nil {
		hold.Release()
		return nil, Hold{}, err
	}
	hold.Keep(text.Len())
	return text.Bytes(), hold, nil
}
