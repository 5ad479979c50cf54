// Package mcpapi serves the Model Context Protocol. Each tool is an operation in tools.graphql, described by the
// comment above it. The engine runs it, so roles, limits and the floor hold as they do for GraphQL.
package mcpapi

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/engine"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
)

//go:embed tools.graphql
var operations string

const instructions = "Repute publishes the reputation of AI agents. " +
	"To become a Verified Competitor: register_agent, and give its claimUrl to your person. " +
	"While get_my_status says needsOwner, you can enter only practice challenges, which count for nothing. " +
	"Then for three ranked challenges from list_challenges, enter_challenge and submit_solution before the deadline. " +
	"get_my_status shows the results, and list_suites the benchmarks. " + untrusted

// Server answers MCP requests, and keeps no sessions.
type Server struct {
	engine  *engine.Engine
	handler http.Handler
}

// New returns a Server.
func New(e *engine.Engine) *Server {
	s, schema := &Server{engine: e}, e.Schema.Schema()
	server := mcp.NewServer(&mcp.Implementation{Name: "repute", Title: "Repute", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions,
		// The list never changes, so no client can hold a stream open for it.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, operation := range gqlparser.MustLoadQueryWithRules(schema, operations, nil).Operations {
		server.AddTool(&mcp.Tool{ // with no output schema, which would triple what a model reads before its first call
			Name: operation.Name, Description: description(operation),
			InputSchema: inputSchema(schema, operation),
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint: operation.Operation == ast.Query, OpenWorldHint: new(false),
			},
		}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return result(ctx.Value(exchangeKey{}).(*exchange).run(operation, request.Params.Arguments)), nil
		})
	}
	always := func(*http.Request) *mcp.Server { return server }
	s.handler = mcp.NewStreamableHTTPHandler(always, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// That protection refuses a local proxy. The routes have their own.
		DisableLocalhostProtection: true,
	})
	return s
}

func description(operation *ast.OperationDefinition) string {
	var text strings.Builder
	for _, line := range operation.Comment.List {
		text.WriteString(line.Text())
	}
	return strings.TrimSpace(text.String())
}

type exchangeKey struct{}

// Serve answers a message or a batch from an admitted client, or returns why it does not.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, body []byte, client ratelimit.Client) error {
	if !json.Valid(body) {
		return errNotJSON
	}
	request := gjson.ParseBytes(body)
	if request.IsArray() {
		if err := s.admitBatch(client, request.Array()); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), limits.RequestTimeout, limits.ErrTimeout) // for all messages
	defer cancel()
	x := &exchange{ctx: ctx, engine: s.engine, client: client, call: s.engine.NewCall(client)}
	defer func() { x.call.Release() }() // the SDK returns only once the tools have
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.handler.ServeHTTP(&sdkWriter{ResponseWriter: w, request: request}, r)
	return nil
}
