package model

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Request is one call to the model, whatever its wire format.
type Request struct {
	Number   int // its place among its script's requests, from 1
	Arrived  time.Time
	Path     string
	Header   http.Header
	Body     string // as it was sent
	Model    string
	Stream   bool
	System   string
	Messages []Message
	Tools    []Tool

	usual     Usage // the cost of an answer that states none
	ctx       context.Context
	ended     chan struct{}
	lastByte  time.Time // written before ended is closed, as is cancelled
	cancelled bool
}

// A Message is one entry of the conversation.
type Message struct {
	Role  string // user, assistant or tool
	Text  string
	Calls []ToolCall
}

// A ToolCall is a call that the model makes.
type ToolCall struct {
	Name      string
	Arguments string // JSON
}

// A Tool is one that the agent offers to the model.
type Tool struct {
	Name        string
	Description string
	Schema      map[string]any
}

// Text is the system text and every message, one after another.
func (r *Request) Text() string {
	parts := []string{r.System}
	for _, m := range r.Messages {
		parts = append(parts, m.Text)
	}
	return strings.Join(parts, "\n")
}

// Texts returns the text of each message that has the role.
func (r *Request) Texts(role string) []string {
	var texts []string
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// Last returns the text of the last message that has the role, if any.
func (r *Request) Last(role string) string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == role {
			return m.Text
		}
	}
	return ""
}

// Tool finds an offered tool by name, with or without an MCP server's prefix.
func (r *Request) Tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if tool.Name == name || strings.HasSuffix(tool.Name, "_"+name) {
			return tool, true
		}
	}
	return Tool{}, false
}

// Ended is closed when the answer has been sent or the client has left.
func (r *Request) Ended() <-chan struct{} { return r.ended }

// LastByte waits for Ended and tells when the end of the answer was sent.
func (r *Request) LastByte() time.Time {
	<-r.ended
	return r.lastByte
}

// Cancelled waits for Ended and reports whether the client left first.
func (r *Request) Cancelled() bool {
	<-r.ended
	return r.cancelled
}
