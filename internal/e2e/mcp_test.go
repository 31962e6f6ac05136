package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"goalrun/internal/control"
	"goalrun/internal/e2e/model"
)

// An mcpClient is the SDK's own, on `goalrun mcp`.
type mcpClient struct {
	*rig
	session *mcp.ClientSession
}

func (r *rig) mcp(socket string) mcpClient {
	transport := &mcp.CommandTransport{Command: r.Command("GOALRUN_SOCKET="+socket, "goalrun", "mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(r.t.Context(), transport, nil)
	r.must(err)
	r.t.Cleanup(func() { session.Close() })
	return mcpClient{r, session}
}

func (c mcpClient) call(name string, args arguments, fails bool, says ...string) {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	c.must(err)
	c.equal(name+" failed", result.IsError, fails)
	c.contains(name+"'s answer", result.Content[0].(*mcp.TextContent).Text, says...)
}

func TestMCPServer(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Shell("printf %s $GOALRUN_SOCKET"), model.Say("Finished.").After(release))
	terminal := r.attend(quick.withoutEndpoint(), "--model", "none")
	terminal.prompts("> ")
	terminal.enter("set yourself a goal")
	c := r.mcp(r.asked(2).Last("tool"))

	r.contains("the instructions", c.session.InitializeResult().Instructions, control.Guidelines...)
	listed, err := c.session.ListTools(t.Context(), nil)
	r.must(err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	r.equal("the tools", names, []string{"create_goal", "get_goal", "update_goal"})

	c.call("update_goal", arguments{"status": "complete"}, true, "no goal")
	c.call("create_goal", arguments{"objective": " "}, true, "empty")
	c.call("create_goal", arguments{"objective": strings.Repeat("x", 32001)}, true, "32000")
	c.call("create_goal", arguments{"objective": "dig", "token_budget": 0}, true, "token_budget", "1 or more")
	c.call("create_goal", arguments{"objective": "dig", "check": "true"}, true, "check", "it takes objective")
	c.call("get_goal", nil, false, `"status":"none"`)

	c.call("create_goal", arguments{"objective": "dig a well", "token_budget": 9000}, false, "dig a well")
	c.call("create_goal", arguments{"objective": "dig less"}, true, "replace_existing")
	c.call("update_goal", arguments{"status": "done"}, true, `"complete" or "blocked"`)
	c.call("get_goal", nil, false, `"objective":"dig a well"`, `"status":"active"`, `"token_budget":9000`)
	c.call("update_goal", arguments{"status": "complete"}, false, "verified")
	r.equal("the status before the turn ends", r.status().Status, "active")
	close(release)
	terminal.sees("done")
	c.call("get_goal", nil, false, `"status":"done"`)
}

func TestMCPOutsideARun(t *testing.T) {
	r := newRig(t)
	c := r.mcp("")
	c.call("get_goal", nil, true, "no goalrun run")
	c.call("create_goal", arguments{"objective": "dig"}, true, "no goalrun run")
	c.call("update_goal", arguments{"status": "complete"}, true, "no goalrun run")
}
