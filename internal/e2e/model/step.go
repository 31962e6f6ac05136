package model

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// A Step is the answer to one request. A function below makes one, and its
// methods return changed copies: Say("hi").Slowly(d).Costing(u).
type Step struct {
	text   string
	call   *ToolCall
	usage  Usage
	pause  time.Duration
	hold   <-chan struct{}
	status int
	body   string
	header http.Header
	drop   bool
	from   func(*Request) Step
}

// Usage is what an answer costs. Input leaves out the cached tokens, and each
// wire adds them up as its provider does.
type Usage struct{ Input, Cached, Output int }

// defaultUsage is the cost of an answer that states none. A judge's input follows its request.
var defaultUsage = Usage{Input: 100, Output: 10}

// shellTools are the agents' shell tools, each with its command's argument.
var shellTools = []struct{ name, argument string }{
	{"bash", "command"},
	{"Bash", "command"},
	{"run_shell_command", "command"},
	{"exec_command", "cmd"},
	{"shell_command", "command"},
}

// Say answers with text.
func Say(text string) Step { return Step{text: text} }

// Call calls the offered tool of that name; arguments are encoded as JSON.
func Call(name string, arguments any) Step {
	return From(func(r *Request) Step {
		call := &ToolCall{Name: name, Arguments: encode(arguments)}
		if tool, ok := r.Tool(name); ok {
			call.Name = tool.Name
		}
		return Step{call: call}
	})
}

// Shell runs command in whichever shell tool the agent offers.
func Shell(command string) Step {
	return From(func(r *Request) Step {
		for _, tool := range shellTools {
			if _, ok := r.Tool(tool.name); ok {
				return Call(tool.name, object{tool.argument: command})
			}
		}
		return Fail(http.StatusBadRequest, "the script runs a command, but the agent offers no shell tool")
	})
}

// Fail answers with an HTTP error whose body holds message in the provider's form.
func Fail(status int, message string) Step { return Step{status: status, text: message} }

// FailWith answers with an HTTP error and exactly this body.
func FailWith(status int, body string) Step { return Step{status: status, body: body} }

// Drop closes the connection without an answer.
func Drop() Step { return Step{drop: true} }

// Hang sends nothing until the client leaves.
func Hang() Step { return Step{hold: make(chan struct{})} }

// From computes the step when the request has arrived.
func From(compute func(*Request) Step) Step { return Step{from: compute} }

// A Verdict is a judge's answer.
type Verdict struct {
	Done    bool   `json:"done"`
	Blocked bool   `json:"blocked"`
	Reason  string `json:"reason"`
	Next    string `json:"next"`
	Wait    int    `json:"wait,omitempty"` // seconds
}

// Step answers with the verdict as JSON.
func (v Verdict) Step() Step { return Say(encode(v)) }

// Done is the verdict that the goal is met.
func Done(reason string) Step { return Verdict{Done: true, Reason: reason}.Step() }

// NotDone is the verdict that the agent must go on.
func NotDone(reason, next string) Step { return Verdict{Reason: reason, Next: next}.Step() }

// Blocked is the verdict that a person is needed.
func Blocked(reason string) Step { return Verdict{Blocked: true, Reason: reason}.Step() }

// Saying puts text before a tool call.
func (s Step) Saying(text string) Step { return s.with(func(s *Step) { s.text = text }) }

// Slowly sends a streamed answer word by word, with a pause after each.
func (s Step) Slowly(pause time.Duration) Step { return s.with(func(s *Step) { s.pause = pause }) }

// Costing sets the reported usage.
func (s Step) Costing(usage Usage) Step { return s.with(func(s *Step) { s.usage = usage }) }

// After holds the answer back until release is closed or the client leaves.
func (s Step) After(release <-chan struct{}) Step { return s.with(func(s *Step) { s.hold = release }) }

// Header adds a response header.
func (s Step) Header(name, value string) Step {
	return s.with(func(s *Step) {
		if s.header = s.header.Clone(); s.header == nil {
			s.header = http.Header{}
		}
		s.header.Add(name, value)
	})
}

// with applies change once s is resolved, so that it holds for computed steps too.
func (s Step) with(change func(*Step)) Step {
	return From(func(r *Request) Step {
		step := s.resolve(r)
		change(&step)
		return step
	})
}

func (s Step) resolve(r *Request) Step {
	for s.from != nil {
		s = s.from(r)
	}
	if s.usage == (Usage{}) {
		s.usage = r.usual
	}
	return s
}

// stream hands the text to send, whole or at the step's pace.
func (s Step) stream(w http.ResponseWriter, r *Request, send func(piece string)) {
	if s.pause == 0 {
		if s.text != "" {
			send(s.text)
		}
		return
	}
	for word := range strings.SplitAfterSeq(s.text, " ") {
		send(word)
		flush(w)
		select {
		case <-time.After(s.pause):
		case <-r.ctx.Done():
			return
		}
	}
}

// id names a part of the answer to r, differently in each answer.
func (r *Request) id(prefix string) string { return fmt.Sprintf("%s_%d", prefix, r.Number) }
