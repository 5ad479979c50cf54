// Package send writes a response whose whole body is at hand, for replies and pages alike.
package send

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/httpapi/accept"
)

// minGzipBytes is about what fits in one packet anyway.
const minGzipBytes = 1024

// NotModified tags a public response, and reports whether it has answered a client that has it.
func NotModified(w http.ResponseWriter, r *http.Request, digest string) bool {
	tag, known := `"`+digest+`"`, r.Header.Get("If-None-Match")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("Etag", "W/"+tag) // weak, as it stands for the gzipped form too
	if known != "*" && !strings.Contains(known, tag) {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

// Encoded returns the form of a body that suits the client, and names its encoding.
func Encoded(w http.ResponseWriter, r *http.Request, body []byte, gzipped func() []byte) []byte {
	if len(body) < minGzipBytes || !accept.Lists(r.Header["Accept-Encoding"], "gzip") {
		return body
	}
	w.Header().Set("Content-Encoding", "gzip")
	return gzipped()
}

// Body sends a text of a media type.
func Body(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	// The client has all of this time, however long the request took.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(limits.WriteTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(body) // fails only if the client has left
}

// JSON sends a value, with the Cache-Control that it needs.
func JSON(w http.ResponseWriter, status int, caching string, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", caching)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has left
}
