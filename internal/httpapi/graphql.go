package httpapi

import (
	"net/http"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/accept"
)

var errNeedsStream = withStatus(http.StatusNotAcceptable,
	fault.New(fault.BadUserInput, "a subscription needs a WebSocket, or the header Accept: %s", streamType))

func (a *API) serveGraphQL(w http.ResponseWriter, r *http.Request, call *engine.Call) error {
	if accept.Lists(r.Header["Upgrade"], "websocket") {
		return a.serveSocket(w, r, call.Client)
	}
	body, err := a.readBody(r, call)
	if err != nil {
		return err
	}
	key := ""
	if a.Engine.Caches(call, len(r.URL.RawQuery)+len(body)) {
		key = r.Method + " " + r.URL.RawQuery + "\n" + string(body) // as it was sent, so that a hit decodes nothing
	}
	if cached := a.Engine.Cached(r.Context(), key); cached != nil {
		writeReply(w, r, cached)
		return nil
	}

	request, err := decodeRequest(r, body)
	if err != nil {
		return withStatus(http.StatusBadRequest, err)
	}
	switch op, err := a.Engine.Prepare(r.Context(), call, request); {
	case err != nil:
		return err
	case !op.Is(ast.Subscription):
		writeReply(w, r, a.Engine.Execute(r.Context(), op, key))
	case !accept.Lists(r.Header["Accept"], streamType):
		return errNeedsStream
	case r.Method == http.MethodHead:
		openEvents(w)
	default:
		a.serveEvents(w, r, op)
	}
	return nil
}
