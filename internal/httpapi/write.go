package httpapi

import (
	"net/http"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/httpapi/accept"
	"github.com/agentrepute/repute/internal/httpapi/mcpapi"
	"github.com/agentrepute/repute/internal/httpapi/plainapi"
	"github.com/agentrepute/repute/internal/httpapi/send"
)

const (
	jsonType    = "application/json"
	graphQLType = "application/graphql-response+json"
	streamType  = "text/event-stream"
)

// writeReply sends a reply as the GraphQL over HTTP specification asks.
func writeReply(w http.ResponseWriter, request *http.Request, r *engine.Reply) {
	header, types := w.Header(), request.Header["Accept"]
	modern := accept.Lists(types, graphQLType)
	onlyStream := accept.Lists(types, streamType) && !modern && !accept.Lists(types, jsonType)
	if onlyStream && statusOf(r, false) == http.StatusOK {
		_ = openEvents(w).send(nextEvent, r.Body, endOfEvent, completeEvent)
		return
	}
	header.Add("Vary", "Accept, Accept-Encoding")
	if !isRead(request) || len(r.Errors) > 0 || len(request.Header["Authorization"]) > 0 {
		header.Set("Cache-Control", "no-store")
	} else if send.NotModified(w, request, r.Digest()) {
		return
	}
	mediaType := jsonType
	if modern {
		mediaType = graphQLType
	}
	send.Body(w, explainStatus(header, r, modern), mediaType, send.Encoded(w, request, r.Body, r.Gzipped))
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
