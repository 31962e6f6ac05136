package model

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
)

// gemini is Google's generateContent format.
type gemini struct{}

func init() { wires = append(wires, gemini{}) }

func (gemini) serves(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, ":generateContent") || strings.HasSuffix(r.URL.Path, ":streamGenerateContent")
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text         string
		FunctionCall *struct {
			Name string
			Args json.RawMessage
		}
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
	}
}

// messages splits a content into its tool results, which Gemini sends as the user's, and the rest.
func (c geminiContent) messages() (messages []Message) {
	rest := Message{Role: "user"}
	if c.Role == "model" {
		rest.Role = "assistant"
	}
	for _, part := range c.Parts {
		if call := part.FunctionCall; call != nil {
			rest.Calls = append(rest.Calls, ToolCall{call.Name, string(call.Args)})
		}
		if result := part.FunctionResponse; result != nil {
			messages = append(messages, Message{Role: "tool", Text: result.Response.Output + result.Response.Error})
		}
		rest.Text += part.Text
	}
	if rest.Text != "" || rest.Calls != nil {
		messages = append(messages, rest)
	}
	return messages
}

func (gemini) decode(r *http.Request, req *Request) error {
	var body struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct {
			FunctionDeclarations []struct {
				Name, Description string
				Schema            object `json:"parametersJsonSchema"`
			}
		}
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return err
	}
	name, method, _ := strings.Cut(path.Base(r.URL.Path), ":")
	req.Model, req.Stream = name, method == "streamGenerateContent"
	for _, m := range body.SystemInstruction.messages() {
		req.System += m.Text
	}
	for _, c := range body.Contents {
		req.Messages = append(req.Messages, c.messages()...)
	}
	for _, group := range body.Tools {
		for _, tool := range group.FunctionDeclarations {
			req.Tools = append(req.Tools, Tool(tool))
		}
	}
	return nil
}

func (gemini) answer(w http.ResponseWriter, req *Request, step Step) {
	candidate := func(parts ...object) object { return object{"content": object{"role": "model", "parts": parts}} }
	text := step.text
	if req.Stream {
		text = ""
		step.stream(w, req, func(piece string) {
			sendEvent(w, "", encode(object{"candidates": []object{candidate(object{"text": piece})}}))
		})
	}
	parts := []object{{"text": text}}
	if step.call != nil {
		parts = append(parts, object{"functionCall": object{"name": step.call.Name, "args": json.RawMessage(step.call.Arguments)}})
	}
	last, u := candidate(parts...), step.usage
	last["finishReason"] = "STOP"
	response := object{
		"candidates": []object{last}, "modelVersion": req.Model, "responseId": req.id("response"),
		"usageMetadata": object{
			"promptTokenCount":        u.Input + u.Cached,
			"cachedContentTokenCount": u.Cached,
			"candidatesTokenCount":    u.Output,
			"totalTokenCount":         u.Input + u.Cached + u.Output,
		},
	}
	if req.Stream {
		sendEvent(w, "", encode(response))
	} else {
		sendJSON(w, response)
	}
}

func (gemini) failure(status int, message string) any {
	name := strings.ReplaceAll(strings.ToUpper(http.StatusText(status)), " ", "_")
	if status == http.StatusTooManyRequests {
		name = "RESOURCE_EXHAUSTED"
	}
	return object{"error": object{"code": status, "message": message, "status": name}}
}
