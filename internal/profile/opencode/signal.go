package opencode

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/agent"
)

// A link is what the plug-in has told of one process.
type link struct {
	pid      int
	started  bool
	session  string
	children map[string]bool // the sessions of subagents
	busy     map[string]bool // by session
	asked    map[string]bool // open dialogs
	taken    map[string]bool // the parts of this turn, which may be sent more than once

	began  bool // since the last Read
	heard  bool // something of the transcript, since the last turn
	asleep bool // it waits out a limit, and will go on by itself
	ending agent.Settled
}

func newLink() link {
	return link{children: map[string]bool{}, busy: map[string]bool{}, asked: map[string]bool{}, taken: map[string]bool{}}
}

// signal holds the parameters of all the plug-in's calls.
type signal struct {
	PID                      int
	SessionID, ID, RequestID string
	Models                   []string
	Model                    struct{ ProviderID, ModelID string }
	Text                     string
	Info                     struct{ ID, ParentID string }
	Part                     part
	Status                   status
	Error                    failure
}

// Signal takes one call of the plug-in.
func (p *profile) Signal(_ *jsonrpc2.Conn, method string, params json.RawMessage) (any, error) {
	var s signal
	_ = json.Unmarshal(params, &s) // a field of another type spoils only itself
	p.mu.Lock()
	if p.pid == 0 {
		p.pid = s.PID
	}
	if s.PID == p.pid {
		p.take(strings.TrimPrefix(method, "agent/"), s)
	}
	p.mu.Unlock()
	p.Host.Look()
	return nil, nil
}

func (p *profile) take(name string, s signal) {
	own := s.SessionID != "" && !p.children[s.SessionID]
	switch name {
	case "start":
		p.started, p.models = true, s.Models
	case "session.created", "session.updated":
		if s.Info.ParentID != "" {
			p.children[s.Info.ID] = true
		}
	case "permission.asked", "question.asked":
		p.asked[s.ID] = true
	case "permission.replied", "question.replied", "question.rejected":
		delete(p.asked, s.RequestID)
	case "message":
		if own {
			p.message(s)
		}
	case "message.part.updated":
		// A fork sends the parts that it copies, but is not busy.
		if events := s.Part.events(own); len(events) > 0 && p.busy[s.SessionID] && !p.taken[s.Part.ID] {
			p.taken[s.Part.ID], p.heard = true, true
			for _, e := range events {
				p.post(e)
			}
		}
	case "session.status":
		p.status(s, own)
	case "session.error":
		if own {
			p.ending = s.Error.ending(time.Now())
			p.began = p.began || len(p.busy) == 0 && p.ending.Fault != nil // it failed before it got to work
		}
	}
}

func (p *profile) message(s signal) {
	if s.SessionID != p.session {
		p.session = s.SessionID
		p.Host.Post(agent.Session{ID: s.SessionID})
	}
	if s.Model.ModelID != "" {
		p.model = s.Model.ProviderID + "/" + s.Model.ModelID
	}
	p.began = p.began || p.asleep // it is queued, and meets the same limit
	p.post(agent.Said{Role: agent.User, Text: strings.TrimSpace(s.Text)})
}

func (p *profile) status(s signal, own bool) {
	if s.Status.Type == "idle" {
		if delete(p.busy, s.SessionID); len(p.busy) == 0 {
			p.asleep = false
			clear(p.asked)
			clear(p.taken)
		}
		return
	}
	p.began = p.began || len(p.busy) == 0
	p.busy[s.SessionID] = true
	// It goes on after some errors, such as a full context.
	if limit := s.Status.limit(time.Now()); own || limit != nil || p.asleep {
		p.ending, p.asleep = agent.Settled{Fault: limit}, limit != nil
	}
}

func (p *profile) post(e agent.Event) {
	if !p.lost {
		p.Host.Post(e)
	}
}
