package engine

import (
	stdjson "encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
)

// Request is a GraphQL request, from any transport.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    struct {
		PersistedQuery *struct {
			Version int    `json:"version"`
			Hash    string `json:"sha256Hash"`
		} `json:"persistedQuery"`
	} `json:"extensions"`

	Bytes    int  `json:"-"` // as sent
	ReadOnly bool `json:"-"` // its transport must not change anything
}

// Malformed is the error for a request that is not even a GraphQL request.
type Malformed struct{ error }

func (m Malformed) Unwrap() error { return m.error }

// ErrReadOnly is the answer to a mutation in a ReadOnly request.
var ErrReadOnly = fault.New(fault.BadUserInput, "send mutations by POST")

// ParseRequest reads a request in JSON.
func ParseRequest(text []byte) (*Request, error) {
	decoded := &Request{Bytes: len(text)}
	return decoded, DecodeJSON("the request", text, decoded)
}

// DecodeJSON reads one object. Its errors do not repeat the text.
func DecodeJSON(subject string, text []byte, into any) error {
	if err := limits.CheckJSON(text); err != nil {
		return err
	}
	if !utf8.Valid(text) { // which the decoder would mend in silence
		return fault.New(fault.BadUserInput, "%s must be UTF-8", subject)
	}
	err := json.Unmarshal(text, into, decoding)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		field := strings.Join(slices.Collect(mismatch.JSONPointer.Tokens()), ".")
		return fault.New(fault.BadUserInput, "%s has the wrong JSON type", field)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.BadUserInput, "%s is not valid JSON, at byte %d", subject, syntax.ByteOffset+1)
	}
	if err != nil {
		return fault.New(fault.BadUserInput, "%s must be one whole JSON object", subject)
	}
	return nil
}

// decoding takes what encoding/json does, which is slower, and gives gqlgen its numbers as written.
var decoding = json.JoinOptions(
	jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(from *jsontext.Decoder, value *any) error {
		if from.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		number, err := from.ReadValue()
		*value = stdjson.Number(number)
		return err
	})),
)
