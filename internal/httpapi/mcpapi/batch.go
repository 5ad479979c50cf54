package mcpapi

import (
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/fault"
)

// The SDK holds a batch's replies until the last is ready, and only that one has a place in the engine's queues.
// Only versions up to 2025-03-26 have batches.
const (
	maxBatch      = 10
	maxBatchBytes = 512 << 10 // of replies, after which no further tool runs
)

var (
	errFullBatch = limits.Exceeded("the batch", maxBatchBytes, "bytes of replies; send this call again on its own")
	errSameID    = fault.New(fault.BadUserInput, "each request in a batch needs an id of its own")
)

// admitBatch refuses a repeated id, as the SDK would drop one of its requests in silence.
func (s *Server) admitBatch(client ratelimit.Client, messages []gjson.Result) error {
	if len(messages) > maxBatch {
		return limits.Exceeded("the batch", maxBatch, "messages")
	}
	seen := map[jsonrpc.ID]bool{}
	for _, message := range messages {
		id, _ := jsonrpc.MakeID(message.Get("id").Value()) // the SDK refuses a bad one
		if id.IsValid() && seen[id] {
			return errSameID
		}
		seen[id] = true
	}
	return s.engine.Rates.Batch(client, len(messages))
}
