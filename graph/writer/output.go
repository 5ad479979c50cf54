package writer

import (
	"bytes"
	"context"
)

// Meter is told of the bytes that are written, and of the fields in items that no estimate has counted.
// An error stops the writing.
type Meter func(bytes, surplus int) error

type meterKey struct{}

// Charge is for a field below the root whose cost only its data can tell. It comes before the work,
// which an error forbids. Under gqlgen's own executor there is no limit to charge.
func Charge(ctx context.Context, cost int) error {
	if meter, ok := ctx.Value(meterKey{}).(Meter); ok {
		return meter(0, cost)
	}
	return nil
}

// output is kept in pieces, since a growing buffer doubles.
type output struct {
	meter   Meter
	pieces  [][]byte
	size    int
	surplus int // since the last piece
}

func (o *output) Write(piece []byte) (int, error) {
	if err := o.meter(len(piece), o.surplus); err != nil {
		return 0, err
	}
	o.pieces = append(o.pieces, bytes.Clone(piece))
	o.size += len(piece)
	o.surplus = 0
	return len(piece), nil
}

func (o *output) truncate(size int) {
	for o.size > size {
		last := o.pieces[len(o.pieces)-1]
		o.pieces, o.size = o.pieces[:len(o.pieces)-1], o.size-len(last)
		if o.size < size {
			o.pieces, o.size = append(o.pieces, last[:size-o.size]), size
		}
	}
}
