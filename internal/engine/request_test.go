package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/engine"
)

func TestARequestReadsAsEncodingJSONWould(t *testing.T) {
	for _, text := range []string{
		`null`, ` {} `,
		`{"query": "a\n\u00e9\ud83d\ude00\ud800", "operationName": null, "unknown": [1, {}]}`,
		`{"Query": "a", "OPERATIONNAME": "b", "operation_name": 5}`,
		`{"variables": {"n": [1, -0, 1e400, 12345678901234567890, {"deep": 0.10}], "t": "1", "b": true, "z": null}}`,
		`{"query": "a", "query": "b", "variables": {"a": 1, "a": "x", "b": "x", "b": 2, "c": {"d": 1}, "c": {"e": 2}}}`,
		`{"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "ab"}}}`,
	} {
		want := &engine.Request{Bytes: len(text)}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(want))
		got, err := engine.ParseRequest([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestABadRequestIsToldItsFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"query": secret}`: "the request is not valid JSON, at byte 11",
		`{"query": "a"} b`:  "the request is not valid JSON, at byte 16",
		`{"query": "a"`:     "the request is not valid JSON, at byte 14",
		`[{"query": "a"}]`:  "the request must be one whole JSON object",
		`{"variables": []}`: "variables has the wrong JSON type",
		`{"extensions": {"persistedQuery": {"version": "1"}}}`: "extensions.persistedQuery.version has the wrong JSON type",
	} {
		_, err := engine.ParseRequest([]byte(text))
		assert.EqualError(t, err, want, text)
	}
}
