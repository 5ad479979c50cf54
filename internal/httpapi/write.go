package httpapi

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
)

const (
	jsonType    = "application/json"
	graphQLType = "application/graphql-response+json"
	streamType  = "text/event-stream"

	// minGzipBytes is about what fits in one packet anyway.
	minGzipBytes = 1024
)

// write sends a reply as the GraphQL over HTTP specification asks.
func (r *reply) write(w http.ResponseWriter, request *http.Request) {
	header, body := w.Header(), r.body
	modern := lists(request.Header["Accept"], graphQLType)
	if modern {
		header.Set("Content-Type", graphQLType+"; charset=utf-8")
	} else {
		header.Set("Content-Type", jsonType+"; charset=utf-8")
	}
	header.Add("Vary", "Accept, Accept-Encoding, Authorization")

	if request.Method == http.MethodGet && len(r.errors) == 0 && len(request.Header["Authorization"]) == 0 {
		tag := string(r.etag.get(r.hash))
		header.Set("Cache-Control", "no-cache")
		header.Set("Etag", "W/"+tag) // weak, as it stands for the gzipped form too
		if known := request.Header.Get("If-None-Match"); known == "*" || strings.Contains(known, tag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	} else {
		header.Set("Cache-Control", "no-store")
	}

	if len(body) >= minGzipBytes && lists(request.Header["Accept-Encoding"], "gzip") {
		body = r.gzipped.get(r.compress)
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(limits.WriteTimeout)) // however long the request took
	r.writeStatus(w, modern)
	_, _ = w.Write(body) //nolint:gosec // JSON, never sniffed as HTML; it fails only if the client has left
}

// writePlain sends a refusal in the shape of the routes that are not GraphQL.
func (r *reply) writePlain(w http.ResponseWriter) {
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Cache-Control", "no-store")
	r.writeStatus(w, true)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]any{"code": r.code(), "message": r.errors[0].Message}})
}

func (r *reply) writeStatus(w http.ResponseWriter, modern bool) {
	status := r.httpStatus(modern)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("Www-Authenticate", `Bearer error="invalid_token"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(r.retryAfter))
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, POST")
	}
	w.WriteHeader(status)
}

var statusByCode = map[fault.Code]int{
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.Internal:        http.StatusInternalServerError,
}

func (r *reply) httpStatus(modern bool) int {
	switch {
	case r.executed:
		return http.StatusOK
	case r.status != 0:
		return r.status
	case statusByCode[r.code()] != 0:
		return statusByCode[r.code()]
	case modern:
		return http.StatusBadRequest
	}
	return http.StatusOK // a client of plain JSON cannot tell any other status from a proxy's
}

// hash depends on the body alone, so that a tag tells nothing that the body does not.
func (r *reply) hash() []byte {
	sum := sha256.Sum256(r.body)
	return fmt.Appendf(nil, `"%x"`, sum[:16])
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

func (r *reply) compress() []byte {
	compressor := <-compressors
	defer func() { compressors <- compressor }()
	packed := bytes.NewBuffer(make([]byte, 0, len(r.body)/8))
	compressor.Reset(packed)
	_, _ = compressor.Write(r.body) // a Buffer takes everything
	_ = compressor.Close()
	return packed.Bytes()
}

// lists reports whether a header such as Accept names a choice, and not with a weight of zero.
func lists(lines []string, choice string) bool {
	for _, line := range lines {
		for item := range strings.SplitSeq(line, ",") {
			name, parameters, _ := strings.Cut(item, ";")
			if strings.EqualFold(strings.TrimSpace(name), choice) {
				_, weight, weighted := strings.Cut(parameters, "q=")
				return !weighted || strings.Trim(weight, "0. ") != ""
			}
		}
	}
	return false
}
