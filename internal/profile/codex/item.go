package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"goalrun/internal/agent"
)

// An item is something that Codex has finished saying or doing.
type item struct {
	Type    string
	Status  string
	Content content

	Command  []string // the shell's argv
	Output   string   `json:"aggregated_output"`
	ExitCode int      `json:"exit_code"`

	Changes        json.RawMessage
	Stdout, Stderr string

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content content }
	Error        struct{ Message string }
}

// content is text, given as a string or as a list of parts.
type content json.RawMessage

func (c *content) UnmarshalJSON(data []byte) error { return (*json.RawMessage)(c).UnmarshalJSON(data) }

func (c content) text() string {
	var whole string
	if json.Unmarshal(c, &whole) == nil {
		return whole
	}
	var parts []struct{ Text string }
	_ = json.Unmarshal(c, &parts) // anything else holds no text
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n")
}

// A rawCall is a tool call or its output, as the model wrote or read it.
type rawCall struct {
	Type, Name       string
	ID               string `json:"call_id"`
	Arguments, Input string
	Output           content
}

// calls turns a rollout's tool calls into transcript. The model's call is a
// script that may print what it likes, so the items of what really ran come
// first. The raw call serves only where there is none, as for a command that
// was refused or still runs.
type calls struct {
	open map[string]agent.Called // by id, since the last item of a tool
}

func (c *calls) raw(r rawCall) []agent.Event {
	switch r.Type {
	case "function_call", "custom_tool_call":
		if c.open == nil {
			c.open = map[string]agent.Called{}
		}
		c.open[r.ID] = agent.Called{Name: r.Name, Args: cmp.Or(r.Arguments, quote(r.Input))}
	case "function_call_output", "custom_tool_call_output":
		if call, ok := c.open[r.ID]; ok {
			delete(c.open, r.ID)
			return []agent.Event{call, agent.Said{Role: agent.ToolResult, Text: r.Output.text()}}
		}
	}
	return nil
}

func (c *calls) completed(i item) []agent.Event {
	ran := func(name, args, result string) []agent.Event {
		clear(c.open)
		return []agent.Event{agent.Called{Name: name, Args: args}, agent.Said{Role: agent.ToolResult, Text: result}}
	}
	switch i.Type {
	case "UserMessage":
		return []agent.Event{agent.Said{Role: agent.User, Text: i.Content.text()}}
	case "AgentMessage":
		return []agent.Event{agent.Said{Role: agent.Assistant, Text: i.Content.text()}}
	case "CommandExecution":
		command := strings.Join(i.Command[max(0, len(i.Command)-1):], "")
		return ran("shell", `{"command":`+quote(command)+"}", fmt.Sprintf("%s\n(%s, exit code %d)", strings.TrimRight(i.Output, "\n"), i.Status, i.ExitCode))
	case "FileChange":
		return ran("apply_patch", string(i.Changes), fmt.Sprintf("%s%s(%s)", i.Stdout, i.Stderr, i.Status))
	case "McpToolCall":
		return ran("mcp__"+i.Server+"__"+i.Tool, string(i.Arguments), i.Result.Content.text()+i.Error.Message)
	}
	return nil
}
