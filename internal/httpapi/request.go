package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
)

// request is a GraphQL request, from any transport.
type request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    struct {
		PersistedQuery *persistedQuery `json:"persistedQuery"`
	} `json:"extensions"`

	bytes    int  // as sent
	readOnly bool // it came by GET
}

type persistedQuery struct {
	Version int    `json:"version"`
	Hash    string `json:"sha256Hash"`
}

func requestFromJSON(text []byte) (*request, error) {
	decoded := &request{bytes: len(text)}
	return decoded, decodeJSON("the request", text, decoded)
}

func requestFromURL(query string) (*request, error) {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return nil, fault.New(fault.BadUserInput, "the URL's parameters are not properly encoded")
	}
	decoded := &request{Query: parameters.Get("query"), OperationName: parameters.Get("operationName"), bytes: len(query), readOnly: true}
	if !utf8.ValidString(decoded.Query) {
		return nil, fault.New(fault.BadUserInput, "query must be UTF-8")
	}
	if text := parameters.Get("variables"); text != "" {
		if err := decodeJSON("variables", []byte(text), &decoded.Variables); err != nil {
			return nil, err
		}
	}
	if text := parameters.Get("extensions"); text != "" {
		if err := decodeJSON("extensions", []byte(text), &decoded.Extensions); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// decodeJSON reads one object. Its errors do not repeat the text.
func decodeJSON(subject string, text []byte, into any) error {
	if err := limits.CheckJSON(text); err != nil {
		return err
	}
	if !utf8.Valid(text) { // which the decoder would mend in silence
		return fault.New(fault.BadUserInput, "%s must be UTF-8", subject)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fault.New(fault.BadUserInput, "%s has the wrong JSON type", mismatch.Field)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadUserInput, "%s is not valid JSON, at byte %d", subject, syntax.Offset)
	}
	if err != nil || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return fault.New(fault.BadUserInput, "%s must be one whole JSON object", subject)
	}
	return nil
}
