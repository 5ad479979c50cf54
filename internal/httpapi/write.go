package httpapi

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/httpapi/accept"
	"github.com/agentrepute/repute/internal/httpapi/mcpapi"
	"github.com/agentrepute/repute/internal/httpapi/plainapi"
)

const (
	jsonType    = "application/json"
	graphQLType = "application/graphql-response+json"
	streamType  = "text/event-stream"

	// minGzipBytes is about what fits in one packet anyway.
	minGzipBytes = 1024
)

// writeReply sends a reply as the GraphQL over HTTP specification asks.
func writeReply(w http.ResponseWriter, request *http.Request, r *engine.Reply) {
	header, body, types := w.Header(), r.Body, request.Header["Accept"]
	modern := accept.Lists(types, graphQLType)
	onlyStream := accept.Lists(types, streamType) && !modern && !accept.Lists(types, jsonType)
	if onlyStream && statusOf(r, false) == http.StatusOK {
		_ = openEvents(w).send(nextEvent, r.Body, endOfEvent, completeEvent)
		return
	}
	if modern {
		header.Set("Content-Type", graphQLType+"; charset=utf-8")
	} else {
		header.Set("Content-Type", jsonType+"; charset=utf-8")
	}
	header.Add("Vary", "Accept, Accept-Encoding")

	if isRead(request) && len(r.Errors) == 0 && len(request.Header["Authorization"]) == 0 {
		tag := `"` + r.Digest() + `"`
		header.Set("Cache-Control", "no-cache")
		header.Set("Etag", "W/"+tag) // weak, as it stands for the gzipped form too
		if known := request.Header.Get("If-None-Match"); known == "*" || strings.Contains(known, tag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	} else {
		header.Set("Cache-Control", "no-store")
	}

	if len(body) >= minGzipBytes && accept.Lists(request.Header["Accept-Encoding"], "gzip") {
		body = r.Gzipped()
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	// The client has all of this time, however long the request took.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(limits.WriteTimeout))
	w.WriteHeader(explainStatus(header, r, modern))
	_, _ = w.Write(body) //nolint:gosec // JSON, never sniffed as HTML; it fails only if the client has left
}

// writeRefusal sends a refusal in the shape of its route.
func writeRefusal(w http.ResponseWriter, request *http.Request, r *engine.Reply) {
	switch request.URL.Path {
	case "/graphql":
		writeReply(w, request, r)
	case "/mcp":
		mcpapi.WriteRefusal(w, explainStatus(w.Header(), r, true), r)
	default:
		plainapi.WriteFailure(w, explainStatus(w.Header(), r, true), string(r.Code()), r.Errors[0].Message)
	}
}
