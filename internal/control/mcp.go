package control

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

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
	return server.Run(ctx, &mcp.StdioTransport{})
}
