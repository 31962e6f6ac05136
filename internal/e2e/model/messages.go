package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// messages is Anthropic's Messages format.
type messages struct{}

func init() { wires = append(wires, messages{}) }

func (messages) serves(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/v1/messages") }

// A messageBlock is one part of a message. A message that is a string is one text block.
type messageBlock struct {
	Type, Text, Name string
	Input            json.RawMessage
	Content          content
}

func (messages) decode(_ *http.Request, req *Request) error {
	var body struct {
		Model    string
		Stream   bool
		System   content
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		Tools []struct {
			Name, Description string
			Schema            object `json:"input_schema"`
		}
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return err
	}
	req.Model, req.Stream, req.System = body.Model, body.Stream, string(body.System)
	for _, m := range body.Messages {
		blocks := []messageBlock{{Type: "text"}}
		if json.Unmarshal(m.Content, &blocks[0].Text) != nil {
			if err := json.Unmarshal(m.Content, &blocks); err != nil {
				return err
			}
		}
		req.addBlocks(m.Role, blocks)
	}
	for _, tool := range body.Tools {
		req.Tools = append(req.Tools, Tool(tool))
	}
	return nil
}

// addBlocks makes a message of each text and each tool result, since this format joins neighbours of one role.
func (r *Request) addBlocks(role string, blocks []messageBlock) {
	for _, b := range blocks {
		switch {
		case role == "system":
			r.System += "\n" + b.Text
		case b.Type == "text":
			r.Messages = append(r.Messages, Message{Role: role, Text: b.Text})
		case b.Type == "tool_use":
			r.Messages = append(r.Messages, Message{Role: role, Calls: []ToolCall{{b.Name, string(b.Input)}}})
		case b.Type == "tool_result":
			r.Messages = append(r.Messages, Message{Role: "tool", Text: string(b.Content)})
		}
	}
}

func (messages) answer(w http.ResponseWriter, req *Request, step Step) {
	// Requests that belong to no script have no number, and a client may merge answers of one id.
	id := fmt.Sprintf("%d_%d", req.Number, req.Arrived.UnixNano())
	usage := object{"input_tokens": step.usage.Input, "cache_read_input_tokens": step.usage.Cached, "output_tokens": step.usage.Output}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": req.Model, "usage": usage}
	blocks, stop := []object{}, "end_turn"
	if step.text != "" {
		blocks = append(blocks, object{"type": "text", "text": step.text})
	}
	if step.call != nil {
		stop = "tool_use"
		blocks = append(blocks, object{"type": stop, "id": "toolu_" + id, "name": step.call.Name, "input": json.RawMessage(step.call.Arguments)})
	}
	if !req.Stream {
		message["content"], message["stop_reason"] = blocks, stop
		sendJSON(w, message)
		return
	}
	event := func(name string, data object) {
		data["type"] = name
		sendEvent(w, name, encode(data))
	}
	// As with the provider, the count of output is final only in the last event.
	message["content"], usage["output_tokens"] = []object{}, 1
	event("message_start", object{"message": message})
	for i, block := range blocks {
		delta := func(delta object) { event("content_block_delta", object{"index": i, "delta": delta}) }
		if block["type"] == "text" {
			event("content_block_start", object{"index": i, "content_block": object{"type": "text", "text": ""}})
			step.stream(w, req, func(piece string) { delta(object{"type": "text_delta", "text": piece}) })
		} else {
			block["input"] = object{}
			event("content_block_start", object{"index": i, "content_block": block})
			delta(object{"type": "input_json_delta", "partial_json": step.call.Arguments})
		}
		event("content_block_stop", object{"index": i})
	}
	event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": step.usage.Output}})
	event("message_stop", object{})
}

func (messages) failure(status int, message string) any {
	kind, ok := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}[status]
	if !ok {
		kind = "api_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}
