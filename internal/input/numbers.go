package input

import (
	"fmt"

	"github.com/agentrepute/repute/internal/fault"
)

// MaxBatch is the most inputs that one mutation takes.
const MaxBatch = 1000

// Batch refuses a list argument that is longer than limit.
func Batch(name string, length, limit int) error {
	if length > limit {
		return fault.New(fault.LimitExceeded, "%s holds %d items; the limit is %d", name, length, limit)
	}
	return nil
}

// Within checks a whole number's range.
func Within(value, low, high int) error {
	if value < low || value > high {
		return fmt.Errorf("must be from %d to %d", low, high)
	}
	return nil
}

// OrZero returns an optional value, or the zero value if it is absent.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
