package claude

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
)

// A record follows a conversation's session file, and those of its subagents.
type record struct {
	post func(agent.Event)
	main file
	subs map[string]*file // by path

	// A file may begin with copies of earlier entries, as after a fork. Only those later than since count.
	since, latest time.Time
	turn
}

// A turn is what the record holds of the latest turn.
type turn struct {
	spoke  bool      // it has begun
	closed time.Time // when it last came to an end, unless it has gone on since
	fault  *fault.Fault
}

// A file holds one entry for each block of a response, and each repeats the response's usage.
type file struct {
	kit.Record
	response string
	counted  agent.Used
}

func newRecord(post func(agent.Event), now time.Time) *record {
	return &record{post: post, main: file{Record: kit.Record{Post: post}}, subs: map[string]*file{}, since: now, latest: now}
}

// follow changes to another conversation. With skip, what it holds is not even read.
func (r *record) follow(path string, skip bool) {
	r.drain()
	r.main.Follow(path, skip)
	r.since, r.subs = r.latest, map[string]*file{}
}

// drain posts what is new, the subagents' part first, so that the last answer comes last.
func (r *record) drain() {
	if r.main.Path() == "" || r.main.Lost() {
		return
	}
	_ = filepath.WalkDir(filepath.Join(strings.TrimSuffix(r.main.Path(), ".jsonl"), "subagents"), func(path string, _ fs.DirEntry, _ error) error {
		if name := filepath.Base(path); strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl") {
			if r.subs[path] == nil {
				r.subs[path] = new(file)
				r.subs[path].Follow(path, false)
			}
			r.read(r.subs[path])
		}
		return nil
	})
	r.read(&r.main)
}

func (r *record) read(f *file) {
	f.Drain(func(line []byte) bool {
		var e entry
		if json.Unmarshal(line, &e) != nil || !e.Timestamp.After(r.since) {
			return false
		}
		if e.Timestamp.After(r.latest) {
			r.latest = e.Timestamp
		}
		for _, event := range e.events() {
			// What a subagent is told and answers is in the conversation's own file too.
			if said, ok := event.(agent.Said); !ok || f == &r.main || said.Role == agent.ToolResult {
				r.post(event)
			}
		}
		if used := f.count(e); used != (agent.Used{}) {
			r.post(used)
		}
		if f == &r.main {
			r.note(e)
		}
		return e.Type == "assistant" && e.Message.ID != ""
	})
}

// count returns the tokens that an entry adds.
func (f *file) count(e entry) agent.Used {
	if e.Type != "assistant" {
		return agent.Used{}
	}
	if e.Message.ID != f.response {
		f.response, f.counted = e.Message.ID, agent.Used{}
	}
	u, before := e.Message.Usage, f.counted
	f.counted = agent.Used{Tokens: max(before.Tokens, u.Input+u.CacheWrite+u.Output), Cached: max(before.Cached, u.CacheRead)}
	return agent.Used{Tokens: f.counted.Tokens - before.Tokens, Cached: f.counted.Cached - before.Cached}
}

func (t *turn) note(e entry) {
	switch {
	case e.Type == "assistant" && e.Failed:
		*t = turn{spoke: true, closed: e.Timestamp, fault: e.fault()}
	case e.Type == "assistant" || e.Type == "user":
		*t = turn{spoke: t.spoke || e.Type == "user" && !e.IsMeta}
	case e.Subtype == "stop_hook_summary" || e.Subtype == "turn_duration":
		t.closed = e.Timestamp
	}
}
