package writer

import (
	"bytes"
	"context"
	"io"
	"sync"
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

// A piece ends with the first value that takes it past fullPiece, and has room for that one unless it is long.
const pieceBytes, fullPiece = 4096, 3584

var freePieces = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

func newPiece() []byte { return freePieces.Get().(*[pieceBytes]byte)[:0] }

func free(piece []byte) {
	if cap(piece) == pieceBytes {
		freePieces.Put((*[pieceBytes]byte)(piece[:pieceBytes]))
	}
}

// Output is JSON in pieces, since a growing buffer doubles.
type Output struct {
	full     [][]byte
	fullSize int
	open     []byte

	meter   Meter
	counted int // the size when the meter was last told
	surplus int // since then
	stopped bool
}

func (o *Output) size() int { return o.fullSize + len(o.open) }

// Write is for gqlgen's marshalers.
func (o *Output) Write(text []byte) (int, error) {
	o.open = append(o.open, text...)
	return len(text), nil
}

// WriteString spares them a copy.
func (o *Output) WriteString(text string) (int, error) {
	o.open = append(o.open, text...)
	return len(text), nil
}

// count tells the meter what is new, and reports whether the writing may go on.
func (o *Output) count() bool {
	o.stopped = o.stopped || o.meter(o.size()-o.counted, o.surplus) != nil
	o.counted, o.surplus = o.size(), 0
	return !o.stopped
}

func (o *Output) endPiece() {
	o.full, o.fullSize, o.open = append(o.full, o.open), o.size(), newPiece()
}

func (o *Output) truncate(size int) {
	for o.fullSize > size {
		o.full, o.open = o.full[:len(o.full)-1], o.full[len(o.full)-1]
		o.fullSize -= len(o.open)
	}
	o.open, o.counted = o.open[:size-o.fullSize], size
}

// finish trims the last piece, since a reply can have hundreds of short root fields.
func (o *Output) finish() bool {
	allowed := o.count()
	o.full = append(o.full, bytes.Clone(o.open))
	free(o.open)
	return allowed
}

// MarshalGQL hands the JSON over, once.
func (o *Output) MarshalGQL(w io.Writer) {
	for _, piece := range o.full {
		_, _ = w.Write(piece)
		free(piece)
	}
	o.full = nil
}
