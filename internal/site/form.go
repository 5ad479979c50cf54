package site

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/fault"
)

// maxFormBytes holds the longest profile, in any script.
const maxFormBytes = 256 << 10

var (
	errOtherOrigin = failure{http.StatusForbidden, "This form was sent from another site, so nothing was done."}
	errLargeForm   = failure{http.StatusRequestEntityTooLarge, "This form is too long. Go back and shorten it."}
	errBrokenForm  = failure{http.StatusBadRequest, "This form did not arrive whole, or is not UTF-8."}
)

// form is what a visitor has sent, and what is wrong with it. Its field "do" says which of a page's forms it is.
type form struct {
	url.Values
	Problems map[string]string // by field, to read on from its label
	Failure  string            // of no one field
	status   int
}

func (v *visit) readForm() error {
	v.form = form{Values: url.Values{}, Problems: map[string]string{}}
	if v.r.Method != http.MethodPost {
		return nil
	}
	if v.origins.Check(v.r) != nil {
		return errOtherOrigin
	}
	body, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, maxFormBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errLargeForm
	}
	if err != nil {
		return errBrokenForm
	}
	if err := v.engine.Rates.Size(&v.call.Client, len(body)); err != nil {
		return err
	}
	fields, err := url.ParseQuery(string(body))
	if err != nil {
		return errBrokenForm
	}
	for name, texts := range fields {
		if !utf8.ValidString(texts[0]) {
			return errBrokenForm
		}
		v.form.Set(name, strings.TrimSpace(strings.ReplaceAll(texts[0], "\r\n", "\n")))
	}
	return nil
}

// refuse notes a problem with the argument at a path, beside the form's field of that name if there is one.
func (f *form) refuse(cause string, path ...string) {
	f.status = http.StatusUnprocessableEntity
	field := ""
	for _, name := range path {
		if index, err := strconv.Atoi(name); err == nil {
			cause = fmt.Sprintf("(number %d) %s", index+1, cause)
		} else {
			field = name
		}
	}
	if f.Has(field) {
		f.Problems[field] = cmp.Or(f.Problems[field], cause)
	} else {
		f.Failure = field + " " + cause
	}
}

// accepted reports whether there is no error. If there is one, the form will show it.
func (v *visit) accepted(err error) bool {
	problems, other := fault.Split(err)
	for _, problem := range problems {
		_, cause := problem.Parts()
		cause, _, _ = strings.Cut(cause, ". ") // further sentences advise callers of the API
		v.form.refuse(cause, problem.Field...)
	}
	if other != nil {
		shown := v.explain(other)
		v.form.status, v.form.Failure = shown.status, shown.message
	}
	return err == nil
}

// submit runs a mutation whose root field has its name, and returns the payload if nothing is wrong.
func (v *visit) submit(mutation string, variables object) (payload gjson.Result, ok bool) {
	data, err := v.run(mutation, variables)
	payload = data.Get(mutation)
	var problems fault.Problems
	for _, problem := range payload.Get("userErrors").Array() {
		problems = append(problems,
			&fault.Problem{Message: problem.Get("message").Str, Field: texts(problem.Get("field"))})
	}
	return payload, v.accepted(cmp.Or(err, problems.Err()))
}

func texts(list gjson.Result) (items []string) {
	for _, item := range list.Array() {
		items = append(items, item.Str)
	}
	return items
}

// confirmed reports whether the visitor has typed the handle of what is about to be erased.
func (f *form) confirmed(handle string) bool {
	if !strings.EqualFold(f.Get("confirm"), handle) {
		f.Set("confirm", f.Get("confirm")) // so that the problem has a field
		f.refuse("must be "+handle, "confirm")
	}
	return f.status == 0
}

// showForm sends a page that no cache may keep, with what was typed into it.
func (v *visit) showForm(page string, fields object) error {
	fields["form"] = v.form
	return v.render(cmp.Or(v.form.status, http.StatusOK), page, fields)
}
