package engine

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// Digest identifies the body, and tells nothing that the body does not.
func (r *Reply) Digest() string {
	return r.digest.get(func() string { return fmt.Sprintf("%.16x", sha256.Sum256(r.Body)) })
}

// Gzipped is the compressed body. Like the digest, it is computed once for all requests that share the reply.
func (r *Reply) Gzipped() []byte { return r.gzipped.get(r.compress) }

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// compressors has one for each core. Each takes most of a megabyte, and a sync.Pool would grow with the load.
var compressors = func() chan *gzip.Writer {
	idle := make(chan *gzip.Writer, runtime.GOMAXPROCS(0)+1)
	for range cap(idle) {
		compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on an unknown level
		idle <- compressor
	}
	return idle
}()

func (r *Reply) compress() []byte {
	compressor := <-compressors
	defer func() { compressors <- compressor }()
	packed := bytes.NewBuffer(make([]byte, 0, len(r.Body)/8))
	compressor.Reset(packed)
	_, _ = compressor.Write(r.Body) // a Buffer takes everything
	_ = compressor.Close()
	return packed.Bytes()
}
