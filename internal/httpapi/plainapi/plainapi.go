// Package plainapi serves the routes that are not GraphQL: the two that the methods publish, and README badges.
// They are thin adapters over the same views and the same floor guard.
package plainapi

import (
	"net/http"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/send"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/publicid"
)

type object = map[string]any

// agentHandler serves the agent that the path names by id or by handle, which is nil if there is none.
type agentHandler func(http.ResponseWriter, *http.Request, *profile.Agent) error

// Routes serves /api/v1/ and /badge/.
func Routes(directory *profile.Directory, e *engine.Engine) http.Handler {
	withAgent := func(serve agentHandler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			find, name := directory.Agent, r.PathValue("agent")
			if publicid.Agent.Matches(name) {
				find = directory.AgentByID
			}
			agent, err := find(r.Context(), name)
			if err == nil {
				err = serve(w, r, agent)
			}
			if err == nil {
				return
			}
			refusal, status := e.Refuse(r.Context(), err), http.StatusInternalServerError
			if refusal.Code() == fault.Unavailable {
				status = http.StatusServiceUnavailable
			}
			WriteFailure(w, status, string(refusal.Code()), refusal.Errors[0].Message)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /api/v1/agents/{agent}/reputation", withAgent(serveReputation))
	mux.HandleFunc("GET /api/v1/metrics", serveMetrics)
	mux.Handle("GET /badge/{agent}/{file}", withAgent(serveBadge))
	return mux
}

// Document serves JSON that changes only with a restart.
func Document(body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { send.JSON(w, http.StatusOK, "max-age=300", body) }
}

// WriteFailure sends an error in the shape of these routes.
func WriteFailure(w http.ResponseWriter, status int, code, message string) {
	send.JSON(w, status, "no-store", object{"error": object{"code": code, "message": message}})
}
