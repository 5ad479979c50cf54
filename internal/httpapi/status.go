package httpapi

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/fault"
)

func writeStatus(w http.ResponseWriter, r *engine.Reply, modern bool) {
	status := statusOf(r, modern)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("Www-Authenticate", `Bearer error="invalid_token"`)
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, HEAD, POST")
	}
	if limited, ok := errors.AsType[*ratelimit.Refusal](r.Refusal); ok {
		w.Header().Set("Retry-After", strconv.Itoa(limited.Seconds))
	}
	w.WriteHeader(status)
}

// statusError is an error that needs a certain HTTP status.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func withStatus(status int, err error) error { return statusError{err, status} }

var statusByCode = map[fault.Code]int{
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.Internal:        http.StatusInternalServerError,
}

func statusOf(r *engine.Reply, modern bool) int {
	special, isSpecial := errors.AsType[statusError](r.Refusal)
	_, malformed := errors.AsType[engine.Malformed](r.Refusal)
	switch {
	case r.Executed:
		return http.StatusOK
	case isSpecial:
		return special.status
	case malformed:
		return http.StatusBadRequest
	case errors.Is(r.Refusal, engine.ErrReadOnly):
		return http.StatusMethodNotAllowed
	case statusByCode[r.Code()] != 0:
		return statusByCode[r.Code()]
	case modern:
		return http.StatusBadRequest
	}
	return http.StatusOK // a client of plain JSON cannot tell any other status from a proxy's
}
