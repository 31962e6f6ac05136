package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// chat is OpenAI's chat-completions format.
type chat struct{}

func init() { wires = append(wires, chat{}) }

func (chat) serves(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/chat/completions") }

// content is a message's text, sent as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	*c = content(strings.Join(texts, "\n"))
	return nil
}

func (chat) decode(_ *http.Request, req *Request) error {
	var body struct {
		Model    string
		Stream   bool
		Messages []struct {
			Role    string
			Content content
			Calls   []struct{ Function ToolCall } `json:"tool_calls"`
		}
		Tools []struct {
			Function struct {
				Name, Description string
				Parameters        object
			}
		}
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return err
	}
	req.Model, req.Stream = body.Model, body.Stream
	var system []string
	for _, m := range body.Messages {
		if m.Role == "system" || m.Role == "developer" {
			system = append(system, string(m.Content))
			continue
		}
		message := Message{Role: m.Role, Text: string(m.Content)}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, call.Function)
		}
		req.Messages = append(req.Messages, message)
	}
	req.System = strings.Join(system, "\n")
	for _, tool := range body.Tools {
		req.Tools = append(req.Tools, Tool{tool.Function.Name, tool.Function.Description, tool.Function.Parameters})
	}
	return nil
}

func (chat) answer(w http.ResponseWriter, req *Request, step Step) {
	message, finish := object{"role": "assistant"}, "stop"
	if step.call != nil {
		finish = "tool_calls"
		message["tool_calls"] = []object{{
			"index": 0, "id": req.id("call"), "type": "function",
			"function": object{"name": step.call.Name, "arguments": step.call.Arguments},
		}}
	}
	u := step.usage
	usage := object{
		"prompt_tokens":         u.Input + u.Cached,
		"completion_tokens":     u.Output,
		"total_tokens":          u.Input + u.Cached + u.Output,
		"prompt_tokens_details": object{"cached_tokens": u.Cached},
	}
	envelope := func(kind string, usage object, choices ...object) object {
		return object{
			"id": req.id("chatcmpl"), "object": kind, "created": req.Arrived.Unix(), "model": req.Model,
			"choices": append([]object{}, choices...), "usage": usage,
		}
	}
	if !req.Stream {
		message["content"] = step.text
		sendJSON(w, envelope("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	chunk := func(usage object, choices ...object) {
		sendEvent(w, "", encode(envelope("chat.completion.chunk", usage, choices...)))
	}
	step.stream(w, req, func(piece string) {
		chunk(nil, object{"index": 0, "delta": object{"role": "assistant", "content": piece}})
	})
	chunk(nil, object{"index": 0, "delta": message})
	chunk(nil, object{"index": 0, "delta": object{}, "finish_reason": finish})
	chunk(usage)
	sendEvent(w, "", "[DONE]")
}

func (chat) failure(status int, message string) any {
	kind := strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_")
	return object{"error": object{"message": message, "type": kind}}
}
