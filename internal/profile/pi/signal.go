package pi

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/agent"
	"goalrun/internal/control"
	"goalrun/internal/fault"
	"goalrun/internal/goal"
	"goalrun/internal/text"
)

// A message is one of pi's, as the bridge flattens it.
type message struct {
	Role  string
	Text  string
	Calls []agent.Called
	Usage *usage
	Stop  string
	Error string
}

// usage is pi's count of tokens. Its Input leaves out what was read from or written to the cache.
type usage struct{ Input, Output, CacheRead, CacheWrite int }

func (u usage) used() agent.Used {
	return agent.Used{Tokens: u.Input + u.CacheWrite + u.Output, Cached: u.CacheRead}
}

// signal holds the parameters of all the bridge's calls.
type signal struct {
	message
	Reason  string
	File    string
	Entry   json.RawMessage
	History []message
	Models  []string
	Aborted bool
	Open    bool
}

type welcome struct {
	Forms      []goal.Form    `json:"forms"`
	Tools      []control.Tool `json:"tools"`
	Guidelines []string       `json:"guidelines"`
}

// Signal takes one call of the bridge.
func (p *profile) Signal(conn *jsonrpc2.Conn, method string, params json.RawMessage) (any, error) {
	var s signal
	if err := json.Unmarshal(params, &s); err != nil {
		return nil, err
	}
	// Whatever goalrun sends in return must reach pi before the answer lets it go on.
	defer p.flush()
	switch method {
	case "agent/start":
		return p.start(conn, s), nil
	case "agent/leave":
		if s.Reason != "reload" {
			p.Host.Ask(agent.Leaving{})
		}
		p.flush()
		p.change(func() { p.link, p.working, p.dialog, p.prompt = nil, false, false, agent.NoPrompt })
	case "agent/command":
		p.Host.Ask(agent.Command{Line: s.Text})
		return true, nil
	case "agent/input":
		return !p.isOurs(s.Text) && p.Host.Ask(agent.Input{Text: s.Text}), nil
	case "agent/escape":
		p.Host.Post(agent.Escape{})
	case "agent/working":
		p.change(func() { p.working, p.ending = true, agent.Settled{} })
	case "agent/settled":
		p.change(func() { p.working, p.ending.Interrupted, p.prompt = false, s.Aborted, agent.NoPrompt })
	case "agent/message":
		p.said(s.message)
	case "agent/response":
		p.change(func() { p.retryAfter = s.Text })
	case "agent/compacted":
		if s.Usage != nil {
			p.Host.Post(s.Usage.used())
		}
	case "agent/models":
		p.change(func() { p.models = s.Models })
	case "agent/dialog":
		p.change(func() { p.dialog = s.Open })
	default:
		return nil, fmt.Errorf("the bridge called %s, which this goalrun does not know", method)
	}
	return nil, nil
}

// change changes what is known of pi, and has it read at once, so that no state is missed.
func (p *profile) change(f func()) {
	p.mu.Lock()
	f()
	p.mu.Unlock()
	p.Host.Look()
}

func (p *profile) start(conn *jsonrpc2.Conn, s signal) welcome {
	p.mu.Lock()
	if p.link == nil || p.link.conn != conn {
		p.link = newLink(conn)
	}
	p.models, p.blocked = s.Models, false
	p.mu.Unlock()

	p.Host.Post(agent.Session{ID: s.File})
	switched := agent.Switched{Entry: s.Entry, First: s.Reason == "startup", Same: s.Reason == "reload"}
	for _, m := range s.History {
		switched.History = append(switched.History, m.events()...)
	}
	p.Host.Ask(switched)
	p.change(func() { p.started = true })

	w := welcome{Forms: goal.Forms, Guidelines: control.Guidelines}
	if p.Tools {
		w.Tools = control.Tools
	}
	return w
}

// isOurs reports whether an input is the message that goalrun has just typed.
// pi changes white space in a paste.
func (p *profile) isOurs(input string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	squash := func(s string) string { return strings.ReplaceAll(text.Line(s), " ", "") }
	ours := p.typed != "" && squash(input) == squash(p.typed)
	if ours {
		p.typed = ""
	}
	return ours
}

func (p *profile) said(m message) {
	for _, e := range m.events() {
		p.Host.Post(e)
	}
	if m.Role != "assistant" {
		return
	}
	p.mu.Lock()
	p.ending.Fault = m.fault(p.retryAfter)
	p.retryAfter = ""
	p.mu.Unlock()
	if m.Usage != nil {
		p.Host.Ask(m.Usage.used())
	}
}

// events returns a message's part of the transcript.
func (m message) events() (events []agent.Event) {
	roles := map[string]agent.Role{"user": agent.User, "custom": agent.User, "assistant": agent.Assistant, "toolResult": agent.ToolResult}
	if role, ok := roles[m.Role]; ok && m.Text != "" {
		events = append(events, agent.Said{Role: role, Text: m.Text})
	}
	for _, call := range m.Calls {
		events = append(events, call)
	}
	return events
}

func (m message) fault(retryAfter string) *fault.Fault {
	if m.Stop != "error" {
		return nil
	}
	now := time.Now()
	f := fault.Classify(0, m.Error, now)
	if f.Until.IsZero() {
		f.Until = fault.RetryAfter(retryAfter, now)
	}
	return &f
}
