package gemini

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
)

// maxSeen bounds the memory for what has been posted. Only the latest message is ever written again.
const maxSeen = 10_000

// A record follows the session file, to which Gemini CLI appends a message
// again whenever it has more to say of it.
type record struct {
	kit.Record
	model atomic.Value // the name of the one that answered last

	floor    time.Time // what is older is not this run's
	searched time.Time
	seen     map[string]bool
	session  string
	news     bool
	turn     turn
}

// A turn is what the record says of the current one.
type turn struct {
	heard     bool // its message is in the file that is followed
	over      bool
	cancelled bool
	fault     *fault.Fault
}

// A line is the file's header, a message, or a change to older messages, which has neither type nor session.
type line struct {
	SessionID string
	ID, Type  string
	Timestamp time.Time
	Content   json.RawMessage
	Model     string
	Tokens    *struct{ Input, Output, Cached, Thoughts, Tool int }
	ToolCalls []struct {
		ID, Name string
		Args     json.RawMessage
		Result   json.RawMessage
	}
}

func newRecord(post func(agent.Event)) *record {
	return &record{Record: kit.Record{Post: post}, seen: map[string]bool{}}
}

func (r *record) restart(now time.Time) { r.floor = now.Truncate(time.Millisecond) }

// read posts what is new, and reports whether the person or the model has spoken.
// With seek, a turn may be under way, and its message is looked for in other files too.
func (r *record) read(v agent.View, seek, ours bool) (news bool) {
	take := func(data []byte) bool { return r.take(data, v.Now) }
	r.news = false
	r.Drain(take)
	if seek && !r.turn.heard && !r.Lost() && v.Now.Sub(r.searched) >= recordPoll/2 {
		r.searched = v.Now
		r.seek(v, ours)
		r.Drain(take)
	}
	return r.news
}

func (r *record) take(data []byte, now time.Time) (known bool) {
	var l line
	if json.Unmarshal(data, &l) != nil {
		return false
	}
	if l.SessionID != "" && l.SessionID != r.session {
		r.session = l.SessionID
		r.Post(agent.Session{ID: l.SessionID})
	}
	if l.Timestamp.Before(r.floor) {
		return false
	}
	said := textOf(l.Content)
	switch l.Type {
	case "user":
		if l.spoken() != "" && r.first(l.ID) {
			r.news, r.turn = true, turn{heard: true}
			r.Post(agent.Said{Role: agent.User, Text: said})
		}
	case "gemini":
		r.answer(l, said)
	case "error":
		if !r.turn.over {
			r.turn.over, r.turn.fault = true, new(fault.Classify(0, said, now))
		}
	case "info":
		if said == "Request cancelled." {
			r.turn.over, r.turn.cancelled = true, true
		}
	default:
		return false
	}
	return true
}

func (r *record) answer(l line, said string) {
	if l.Model == "" {
		return // an old answer, written again after a summary
	}
	r.model.Store(l.Model)
	if r.first(l.ID) {
		r.news, r.turn = true, turn{heard: true, over: true}
		if said != "" {
			r.Post(agent.Said{Role: agent.Assistant, Text: said})
		}
	}
	if t := l.Tokens; t != nil && r.first(l.ID+" tokens") {
		r.Post(agent.Used{Tokens: t.Input - t.Cached + t.Tool + t.Output + t.Thoughts, Cached: t.Cached})
	}
	for _, call := range l.ToolCalls {
		if r.first(call.ID) {
			r.turn.over = false
			r.Post(agent.Called{Name: call.Name, Args: string(call.Args)})
		}
		if result := resultOf(call.Result); result != "" && r.first(call.ID+" result") {
			r.Post(agent.Said{Role: agent.ToolResult, Text: result})
		}
	}
}

func (r *record) first(key string) bool {
	if r.seen[key] {
		return false
	}
	if len(r.seen) >= maxSeen {
		clear(r.seen)
	}
	r.seen[key] = true
	return true
}

// spoken is the text of a user's message, unless Gemini CLI wrote that itself.
func (l line) spoken() string {
	if said := textOf(l.Content); l.Type == "user" && !strings.HasPrefix(said, "<session_context>") {
		return said
	}
	return ""
}

// textOf reads a content, which is a string or a list of parts.
func textOf(content json.RawMessage) (said string) {
	var parts []struct{ Text string }
	if json.Unmarshal(content, &parts) != nil {
		_ = json.Unmarshal(content, &said) // anything else holds no text
	}
	for _, part := range parts {
		said += part.Text
	}
	return said
}

// resultOf reads a tool's result.
func resultOf(result json.RawMessage) (said string) {
	var parts []struct {
		FunctionResponse struct {
			Response struct{ Output, Error string }
		}
	}
	_ = json.Unmarshal(result, &parts) // what can be read of it is enough
	for _, part := range parts {
		said += part.FunctionResponse.Response.Output + part.FunctionResponse.Response.Error
	}
	return said
}
