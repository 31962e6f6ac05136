package control

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ListedMethod tells the run's profile that the agent has fetched the tools.
const ListedMethod = AgentMethods + "listed"

// ServeMCP serves the tools of the run on a socket over stdin and stdout, until the client leaves.
func ServeMCP(ctx context.Context, socket, version string) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "goalrun", Version: version}, &mcp.ServerOptions{Instructions: strings.Join(Guidelines, "\n")})
	no := false
	for _, t := range Tools {
		hints := &mcp.ToolAnnotations{ReadOnlyHint: t.Name == getGoal, DestructiveHint: &no, OpenWorldHint: &no}
		server.AddTool(&mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema, Annotations: hints},
			func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				answer, err := ToolCall{Name: t.Name, Arguments: req.Params.Arguments}.Send(ctx, socket)
				if err != nil {
					answer = err.Error()
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}, IsError: err != nil}, nil
			})
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				_ = Call(ctx, socket, ListedMethod, struct{}{}, nil) // few profiles listen for it
			}
			return next(ctx, method, req)
		}
	})
	return server.Run(ctx, &mcp.StdioTransport{})
}
