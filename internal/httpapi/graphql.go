package httpapi

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/fault"
)

// The largest request and reply that the reply cache takes.
const (
	maxCachedRequest = 16 << 10
	maxCachedReply   = 1 << 20
)

var errNeedsStream = fault.New(fault.BadUserInput, "a subscription needs a WebSocket, or the header Accept: %s", streamType)

func (a *API) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	client, err := a.admit(ctx, r.Header.Get("Authorization"))
	if err != nil {
		a.refuse(ctx, err).write(w, r)
		return
	}
	if lists(r.Header["Upgrade"], "websocket") {
		a.serveSocket(w, r, client)
		return
	}
	body, bodyHold, err := a.readBody(r, client)
	defer bodyHold.Release()
	if err != nil {
		a.refuse(ctx, err).write(w, r)
		return
	}

	accept := r.Header["Accept"]
	mayStream := lists(accept, streamType)
	send := (*reply).write
	if mayStream && !lists(accept, jsonType) && !lists(accept, graphQLType) {
		send = (*reply).writeEvents
	}
	key := a.cacheKey(r, client, body)
	if key != "" {
		if cached, ok := a.replies.Get(ctx, key); ok {
			observed := telemetry.From(ctx)
			observed.Cached, observed.Field = true, cached.field
			send(cached, w, r)
			return
		}
	}

	op, err := a.prepareHTTP(r, client, body)
	switch {
	case err != nil:
		send(a.refuse(ctx, err), w, r)
	case op.is(ast.Subscription) && mayStream:
		a.serveEvents(w, r, op)
	case op.is(ast.Subscription):
		send(a.refuse(ctx, withStatus(http.StatusNotAcceptable, errNeedsStream)), w, r)
	default:
		answer, hold := a.executeCached(ctx, op, key)
		defer hold.Release()
		bodyHold.Release()
		send(answer, w, r)
	}
}

func (a *API) readBody(r *http.Request, client ratelimit.Client) ([]byte, limits.Hold, error) {
	switch {
	case r.Method == http.MethodGet:
		return nil, limits.Hold{}, nil
	case r.Method != http.MethodPost:
		return nil, limits.Hold{}, withStatus(http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "use GET or POST"))
	case !isJSON(r.Header.Get("Content-Type")):
		// No HTML form can send that type, so another site's page cannot post without asking first.
		return nil, limits.Hold{}, withStatus(http.StatusUnsupportedMediaType,
			fault.New(fault.BadUserInput, "send the header Content-Type: %s, and UTF-8", jsonType))
	}
	body, hold, err := a.gate(client).Read(r.Context(), r.Body, r.ContentLength)
	switch {
	case err == nil, errors.Is(err, limits.ErrBusy):
	case errors.Is(err, limits.ErrLargeBody):
		err = withStatus(http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = withStatus(http.StatusRequestTimeout, limits.Exceeded("sending the request", int(limits.ReadTimeout.Seconds()), "seconds"))
	default:
		err = withStatus(http.StatusBadRequest, fault.New(fault.BadUserInput, "the request body broke off"))
	}
	return body, hold, err
}

func isJSON(contentType string) bool {
	if contentType == jsonType {
		return true
	}
	name, parameters, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(parameters["charset"])
	return err == nil && name == jsonType && (charset == "" || charset == "utf-8" || charset == "utf8")
}

func (a *API) prepareHTTP(r *http.Request, client ratelimit.Client, body []byte) (*operation, error) {
	var decoded *request
	var err error
	if r.Method == http.MethodGet {
		decoded, err = requestFromURL(r.URL.RawQuery)
	} else {
		decoded, err = requestFromJSON(body)
	}
	if err != nil {
		return nil, withStatus(http.StatusBadRequest, err)
	}
	return a.prepare(r.Context(), client, decoded)
}

// cacheKey is the request as it was sent, so that a hit decodes nothing. It is empty if the cache does not apply.
func (a *API) cacheKey(r *http.Request, client ratelimit.Client, body []byte) string {
	switch {
	case a.replies == nil, !client.Anonymous(), len(body)+len(r.URL.RawQuery) > maxCachedRequest:
		return ""
	case r.Method == http.MethodGet:
		return "GET " + r.URL.RawQuery
	}
	return "POST " + string(body)
}

func (a *API) executeCached(ctx context.Context, op *operation, key string) (answer *reply, hold limits.Hold) {
	if key == "" || !op.is(ast.Query) {
		return a.execute(ctx, op)
	}
	observed := telemetry.From(ctx)
	observed.Cached = true
	answer = a.replies.Fill(ctx, key, func() (*reply, int) {
		observed.Cached = false
		answer, hold = a.execute(ctx, op)
		if len(answer.errors) > 0 || len(answer.body) > maxCachedReply {
			return answer, 0
		}
		return answer, cap(answer.body) + len(answer.body)/2 // with room for the gzipped form
	})
	return answer, hold
}
