package profile

import (
	"sync"

	"github.com/agentrepute/repute/internal/snapshot"
)

// detail is a JSON column that is decoded when a field first needs it, since aliases can ask for it many times.
type detail[T any] struct {
	column string
	given  bool // the value is there already
	value  T
	err    error
	once   sync.Once
}

func (d *detail[T]) get() (T, error) {
	d.once.Do(func() {
		if !d.given {
			d.value, d.err = snapshot.Decode[T](d.column)
		}
	})
	return d.value, d.err
}
