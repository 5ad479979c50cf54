package telemetry_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/engine/telemetry"
)

func TestALoggedErrorHasTheRequestsIDAndNoQuotedValue(t *testing.T) {
	var log strings.Builder
	ctx := telemetry.With(t.Context(), &telemetry.Request{ID: "one"})
	telemetry.Logger(slog.New(slog.NewJSONHandler(&log, nil))).ErrorContext(ctx, "internal error",
		"error", errors.New("pq: invalid input syntax for type integer: \"a \"private\"\nanswer\" (22P02)"))

	assert.Equal(t, `pq: invalid input syntax for type integer: "..." (22P02)`, gjson.Get(log.String(), "error").Str)
	assert.Equal(t, "one", gjson.Get(log.String(), "request_id").Str)
}
