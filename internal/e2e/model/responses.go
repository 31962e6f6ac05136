package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// responses is OpenAI's Responses format, which Codex speaks.
type responses struct{ chat } // the errors have the same form

func init() {
	wires = append(wires, responses{})
	// With a ChatGPT login, Codex looks its account up, and tries a WebSocket first.
	others.HandleFunc("GET /backend-api/wham/accounts/check", func(w http.ResponseWriter, r *http.Request) {
		sendJSON(w, object{"accounts": []object{{
			"id": r.Header.Get("Chatgpt-Account-Id"), "workspace_backend_origin": "https://" + r.Host, "account_routing_override": "NO_CONSTRAINT",
		}}})
	})
	others.HandleFunc("GET /v1/responses", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUpgradeRequired) })
}

func (responses) serves(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/responses") }

// scriptTool is how Codex offers most tools: as functions for the JavaScript
// that this one runs. Its description has a heading for each that is not deferred.
const scriptTool = "exec"

var nestedTool = regexp.MustCompile("(?m)^### `(\\w+)`")

// A toolTree is a tool, or a namespace of them.
type toolTree struct {
	Name, Description string
	Parameters        object
	Tools             []toolTree
}

func flatten(trees []toolTree) (tools []Tool) {
	for _, t := range trees {
		if t.Tools == nil {
			tools = append(tools, Tool{t.Name, t.Description, t.Parameters})
		}
		for _, nested := range nestedTool.FindAllStringSubmatch(t.Description, -1) {
			tools = append(tools, Tool{Name: nested[1]})
		}
		tools = append(tools, flatten(t.Tools)...)
	}
	return tools
}

func (responses) decode(_ *http.Request, req *Request) error {
	var body struct {
		Model, Instructions string
		Stream              bool
		Tools               []toolTree
		Input               []struct {
			Type, Role, Name string
			Content, Output  content
			Arguments, Input string
			Tools            []toolTree
		}
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return err
	}
	req.Model, req.Stream, req.System, req.Tools = body.Model, body.Stream, body.Instructions, flatten(body.Tools)
	for _, item := range body.Input {
		switch {
		case item.Role == "developer":
			req.System += string(item.Content) + "\n"
			req.Tools = append(req.Tools, flatten(item.Tools)...)
		case item.Role != "":
			req.Messages = append(req.Messages, Message{Role: item.Role, Text: string(item.Content)})
		case strings.HasSuffix(item.Type, "_call"):
			req.Messages = append(req.Messages, Message{Role: "assistant", Calls: []ToolCall{{item.Name, cmp.Or(item.Arguments, item.Input)}}})
		case strings.HasSuffix(item.Type, "_call_output"):
			req.Messages = append(req.Messages, Message{Role: "tool", Text: string(item.Output)})
		}
	}
	return nil
}

func (responses) answer(w http.ResponseWriter, req *Request, step Step) {
	send := func(name string, event object) {
		event["type"] = "response." + name
		sendEvent(w, "response."+name, encode(event))
	}
	message := func(parts ...object) object {
		return object{"item": object{"type": "message", "role": "assistant", "id": req.id("msg"), "content": append([]object{}, parts...)}}
	}
	send("created", object{"response": object{"id": req.id("resp")}})
	if step.text != "" {
		send("output_item.added", message())
		step.stream(w, req, func(piece string) { send("output_text.delta", object{"delta": piece}) })
		send("output_item.done", message(object{"type": "output_text", "text": step.text}))
	}
	if step.call != nil {
		send("output_item.done", object{"item": callItem(req, *step.call)})
	}
	u := step.usage
	send("completed", object{"response": object{"id": req.id("resp"), "usage": object{
		"input_tokens":         u.Input + u.Cached,
		"input_tokens_details": object{"cached_tokens": u.Cached},
		"output_tokens":        u.Output,
		"total_tokens":         u.Input + u.Cached + u.Output,
	}}})
}

// callItem makes a call as a model would: through the script tool where there
// is one. A name with a dot is a direct call, of a function in a namespace.
func callItem(req *Request, call ToolCall) object {
	item := object{"type": "function_call", "call_id": req.id("call"), "name": call.Name, "arguments": call.Arguments}
	if namespace, name, direct := strings.Cut(call.Name, "."); direct {
		item["namespace"], item["name"] = namespace, name
	} else if _, scripted := req.Tool(scriptTool); scripted {
		return object{"type": "custom_tool_call", "call_id": req.id("call"), "name": scriptTool, "input": fmt.Sprintf(
			"// @exec: {\"yield_time_ms\": 120000}\ntext(await tools[ALL_TOOLS.find(t => t.name.endsWith(%q)).name](%s))", call.Name, call.Arguments)}
	}
	return item
}
