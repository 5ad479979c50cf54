package mcpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/send"
)

// codeRefused is the first of the codes that JSON-RPC leaves to servers.
const codeRefused = -32000

var errNotJSON = fault.New(fault.BadUserInput, "the request is not valid JSON")

// WriteRefusal sends a refusal as a JSON-RPC error, whose data is the extensions of GraphQL's.
func WriteRefusal(w http.ResponseWriter, status int, r *engine.Reply) {
	failure := jsonrpc.Error{Code: codeOf(status), Message: r.Errors[0].Message}
	if errors.Is(r.Refusal, errNotJSON) {
		failure.Code = jsonrpc.CodeParseError
	}
	failure.Data, _ = json.Marshal(r.Errors[0].Extensions) // strings and numbers only
	writeError(w, status, nil, failure)
}

func codeOf(status int) int64 {
	switch status {
	case http.StatusBadRequest:
		return jsonrpc.CodeInvalidRequest
	case http.StatusInternalServerError:
		return jsonrpc.CodeInternalError
	}
	return codeRefused
}

func writeError(w http.ResponseWriter, status int, id json.RawMessage, failure jsonrpc.Error) {
	send.JSON(w, status, "no-store", map[string]any{"jsonrpc": "2.0", "id": id, "error": failure})
}

// sdkWriter turns the refusals that the SDK sends with http.Error into JSON-RPC errors.
type sdkWriter struct {
	http.ResponseWriter
	request gjson.Result
	refusal int // the status of one whose text comes next
}

func (w *sdkWriter) WriteHeader(status int) {
	if strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") {
		w.refusal = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *sdkWriter) Write(body []byte) (int, error) {
	if w.refusal == 0 {
		w.Header().Set("Cache-Control", "no-store") // a token can come as an argument
		return w.ResponseWriter.Write(body)
	}
	failure := jsonrpc.Error{Code: codeOf(w.refusal), Message: strings.TrimSpace(string(body))}
	if strings.HasPrefix(failure.Message, "JSON RPC not handled") {
		failure.Code = jsonrpc.CodeMethodNotFound
	}
	var id json.RawMessage
	if given := w.request.Get("id"); given.Type == gjson.String || given.Type == gjson.Number {
		id = json.RawMessage(given.Raw)
	}
	writeError(w.ResponseWriter, w.refusal, id, failure)
	return len(body), nil
}

func (w *sdkWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
