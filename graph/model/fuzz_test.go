package model_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/graph/model"
)

// FuzzDateTime holds a time that is accepted to the instant that was sent, and to a round trip through JSON.
func FuzzDateTime(f *testing.F) {
	for _, seed := range []string{
		"2026-03-26T21:42:42Z", "2026-03-26T21:42:42.123456789+05:30", "0001-01-01T00:00:00+01:00",
		"9999-12-31T23:59:59-01:00", "2026-03-26T21:42:42", "2026-03-26t21:42:42z", "2026-02-30T00:00:00Z", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := model.UnmarshalDateTime(text)
		if err != nil {
			return
		}
		sent, err := time.Parse(time.RFC3339, strings.ToUpper(text))
		require.NoError(t, err)
		assert.WithinDuration(t, sent, read, time.Millisecond)

		var written bytes.Buffer
		model.MarshalDateTime(read).MarshalGQL(&written)
		require.NoError(t, json.Unmarshal(written.Bytes(), &text))
		assert.Regexp(t, `^\d{4}-.*Z$`, text)
		again, err := model.UnmarshalDateTime(text)
		require.NoError(t, err)
		assert.Equal(t, read, again)
	})
}
