package httpapi

import (
	"net/http"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/mcpapi"
)

var errMCPMethod = fault.New(fault.BadUserInput, "send MCP requests by POST")

// serveMCP bounds a request's body as serveGraphQL does, before the SDK sees it.
func (a *API) serveMCP(w http.ResponseWriter, r *http.Request, call *engine.Call) error {
	if !a.mayCallMCP(r) {
		return errOrigin
	}
	if r.Method != http.MethodPost { // there is no stream, and no session to end
		w.Header().Set("Allow", http.MethodPost)
		mcpapi.WriteRefusal(w, http.StatusMethodNotAllowed, a.Engine.Refuse(r.Context(), errMCPMethod))
		return nil
	}
	body, err := a.readBody(r, call)
	if err != nil {
		return err
	}
	if err := limits.CheckJSON(body); err != nil {
		return err
	}
	return a.mcp.Serve(w, r, body, call.Client)
}
