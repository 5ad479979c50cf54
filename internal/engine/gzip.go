package engine

import (
	"bytes"
	"runtime"

	"github.com/klauspost/compress/gzip"
)

// compressors has one for each core. Each takes most of a megabyte, and a sync.Pool would grow with the load.
var compressors = func() chan *gzip.Writer {
	idle := make(chan *gzip.Writer, runtime.GOMAXPROCS(0)+1)
	for range cap(idle) {
		compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on an unknown level
		idle <- compressor
	}
	return idle
}()

// Gzip compresses a body that many may be sent.
func Gzip(body []byte) []byte {
	compressor := <-compressors
	defer func() { compressors <- compressor }()
	packed := bytes.NewBuffer(make([]byte, 0, len(body)/8))
	compressor.Reset(packed)
	_, _ = compressor.Write(body) // a Buffer takes everything
	_ = compressor.Close()
	return packed.Bytes()
}
