package httpapi

import (
	"cmp"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
)

var (
	errMethod      = withStatus(http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "use GET or POST"))
	errContentType = withStatus(http.StatusUnsupportedMediaType,
		fault.New(fault.BadUserInput, "send the header Content-Type: %s, and UTF-8", jsonType))
	errSlowBody = withStatus(http.StatusRequestTimeout,
		limits.Exceeded("sending the request", int(limits.ReadTimeout.Seconds()), "seconds"))
)

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// readBody also charges the client for the request's size.
func (a *API) readBody(r *http.Request, call *engine.Call) ([]byte, error) {
	switch {
	case isRead(r):
		return nil, a.Engine.Rates.Size(&call.Client, len(r.URL.RawQuery))
	case r.Method != http.MethodPost:
		return nil, errMethod
	case !isJSON(r.Header.Get("Content-Type")):
		// No HTML form can send that type, so another site's page cannot post without asking first.
		return nil, errContentType
	}
	body, err := call.Read(r.Context(), r.Body, r.ContentLength)
	switch {
	case err == nil:
		err = a.Engine.Rates.Size(&call.Client, len(body))
	case errors.Is(err, limits.ErrBusy):
	case errors.Is(err, limits.ErrLargeBody):
		err = withStatus(http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errSlowBody
	default:
		err = withStatus(http.StatusBadRequest, fault.New(fault.BadUserInput, "the request body broke off"))
	}
	return body, err
}

func isJSON(contentType string) bool {
	name, parameters, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(parameters["charset"])
	return err == nil && name == jsonType && (charset == "" || charset == "utf-8" || charset == "utf8")
}

func decodeRequest(r *http.Request, body []byte) (*engine.Request, error) {
	if !isRead(r) {
		return engine.ParseRequest(body)
	}
	parameters, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fault.New(fault.BadUserInput, "the URL's parameters are not properly encoded")
	}
	decoded := &engine.Request{
		Query: parameters.Get("query"), OperationName: parameters.Get("operationName"),
		Bytes: len(r.URL.RawQuery), ReadOnly: true,
	}
	if !utf8.ValidString(decoded.Query) {
		return nil, fault.New(fault.BadUserInput, "query must be UTF-8")
	}
	decode := func(name string, into any) error {
		return engine.DecodeJSON(name, []byte(cmp.Or(parameters.Get(name), "null")), into)
	}
	return decoded, cmp.Or(decode("variables", &decoded.Variables), decode("extensions", &decoded.Extensions))
}
