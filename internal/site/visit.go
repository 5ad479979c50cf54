package site

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/httpapi/send"
)

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// object is an operation's variables, or what a template draws.
type object = map[string]any

// visit is one request for a page.
type visit struct {
	*Site
	w     http.ResponseWriter
	r     *http.Request
	query url.Values
	call  *engine.Call
	form  form

	key   string        // in the reply cache, of the last operation
	reply *engine.Reply // its reply
	last  *drawing      // of this address, if any is kept
}

// failure is an error with a page of its own.
type failure struct {
	status  int
	message string
}

func (f failure) Error() string { return f.message }

func notFound(message string) error { return failure{http.StatusNotFound, message} }

var statusByCode = map[fault.Code]int{
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.BadUserInput:    http.StatusBadRequest,
	fault.LimitExceeded:   http.StatusBadRequest,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// serve puts a page under the rate limits, and shows its error if it has one.
func (s *Site) serve(admit func(*http.Request) (ratelimit.Client, error), page func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		client, err := admit(r)
		v := &visit{Site: s, w: w, r: r, query: r.URL.Query(), call: s.engine.NewCall(client)}
		defer v.call.Release()
		if err == nil {
			err = page(v)
		}
		if err == nil {
			return
		}
		shown := v.explain(err)
		// This template cannot fail.
		_ = v.render(shown.status, "error", object{"status": shown.status, "message": shown.message})
	}
}

// admitAnyone reads no cookie, so that a public page is the same for all.
func (s *Site) admitAnyone(r *http.Request) (ratelimit.Client, error) {
	return s.engine.Admit(r.Context(), "")
}

// explain returns what a visitor may know of an error.
func (v *visit) explain(err error) failure {
	if shown, ok := errors.AsType[failure](err); ok {
		return shown
	}
	return v.failureOf(v.engine.Refuse(v.r.Context(), err))
}

func (v *visit) failureOf(reply *engine.Reply) failure {
	if limited, ok := errors.AsType[*ratelimit.Refusal](reply.Refusal); ok {
		v.w.Header().Set("Retry-After", strconv.Itoa(limited.Seconds))
	}
	return failure{cmp.Or(statusByCode[reply.Code()], http.StatusInternalServerError), reply.Errors[0].Message}
}

// run returns an operation's data. Any error fails it, since a page with a part missing would mislead.
func (v *visit) run(operation string, variables object) (gjson.Result, error) {
	ctx := v.r.Context()
	encoded, err := json.Marshal(variables)
	if err != nil {
		return gjson.Result{}, err
	}
	key := ""
	if v.engine.Caches(v.call, len(encoded)) {
		key = "page " + operation + string(encoded)
	}
	if key == "" || key != v.key {
		v.key, v.reply = key, v.engine.Cached(ctx, key)
	}
	if v.reply == nil {
		request := &engine.Request{Query: operations, OperationName: operation}
		if err := engine.DecodeJSON("the form", encoded, &request.Variables); err != nil {
			return gjson.Result{}, err
		}
		v.call.Release() // or a page's second operation would wait for the memory of its first
		op, err := v.engine.Prepare(ctx, v.call, request)
		if err != nil {
			return gjson.Result{}, err
		}
		v.reply = v.engine.Execute(ctx, op, key)
	}
	if len(v.reply.Errors) > 0 {
		return gjson.Result{}, v.failureOf(v.reply)
	}
	return gjson.GetBytes(v.reply.Body, "data"), nil
}

// render sends a page that is not kept.
func (v *visit) render(status int, page string, fields object) error {
	html, err := v.draw(page, fields)
	if err == nil {
		send.Body(v.w, status, "text/html", html)
	}
	return err
}

func (v *visit) draw(page string, fields object) ([]byte, error) {
	fields["url"] = v.address()
	var body bytes.Buffer
	err := v.templates[page]().Execute(&body, fields)
	return bytes.ToValidUTF8(body.Bytes(), []byte("\uFFFD")), err // an address can hold any bytes
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

func (v *visit) address() address { return address{v.r.URL.EscapedPath(), v.query, v.root} }

// param is one of the address's parameters, or empty.
func (v *visit) param(name string) string { return strings.TrimSpace(v.query.Get(name)) }

// optional makes an empty text a null variable.
func optional(text string) any {
	if text == "" {
		return nil
	}
	return text
}
