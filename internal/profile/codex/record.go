package codex

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/proc"
	"goalrun/internal/profile/kit"
)

const searchGap = 500 * time.Millisecond

// A record follows the rollouts that Codex holds open: one for each
// conversation and sub-agent. No flag names them in advance, and a hook that
// told of them would need the person's trust.
type record struct {
	post     func(agent.Event)
	rollouts []*rollout
	since    time.Time // when the process began; a resumed rollout holds older lines too
	searched time.Time
	spawned  bool // a sub-agent has begun since then
	lost     bool

	session string
	model   string
	turn    turn
}

// A turn is what the rollout has shown since the last one was settled.
type turn struct {
	agent.Settled
	started, ended bool
	answered       bool      // an answer was understood
	unread         bool      // there was one, and it was not
	reset          time.Time // of a limit that is used up
}

type rollout struct {
	kit.Record
	headed   bool
	subAgent bool
	calls    calls
}

// An entry is one line of a rollout.
type entry struct {
	Timestamp time.Time
	Type      string
	Payload   struct {
		rawCall
		Source json.RawMessage // an object for a sub-agent, else a name
		Model  string
		Usage  usage
		Item   item
		Error  *failure
		Answer string     `json:"last_agent_message"`
		Limits rateLimits `json:"rate_limits"`
	}
}

// usage is Codex's count of tokens. Its Input includes what was cached.
type usage struct {
	Input  int `json:"input_tokens"`
	Cached int `json:"cached_input_tokens"`
	Output int `json:"output_tokens"`
}

// restart takes in the last lines of a process that is gone.
func (r *record) restart(now time.Time) {
	r.drain()
	r.rollouts, r.turn, r.since = nil, turn{}, now.Truncate(time.Millisecond)
}

// search looks for new rollouts, at the end of a turn and while one is missing.
func (r *record) search(pid int, now time.Time, ending bool) {
	missing := !r.turn.started || r.spawned
	if r.lost || !ending && (!missing || now.Sub(r.searched) < searchGap) {
		return
	}
	r.searched, r.spawned = now, false
	for _, path := range proc.OpenFiles(pid) {
		if rolloutName().MatchString(path) {
			r.follow(path)
		}
	}
}

func (r *record) follow(path string) {
	if !slices.ContainsFunc(r.rollouts, func(f *rollout) bool { return f.Path() == path }) {
		f := &rollout{}
		f.Follow(path, false)
		r.rollouts = append(r.rollouts, f)
	}
}

func (r *record) drain() {
	for _, f := range r.rollouts {
		f.Drain(func(line []byte) bool {
			var e entry
			_ = json.Unmarshal(line, &e) // a field of another shape costs only that field
			if !f.headed {
				f.headed, f.subAgent = true, bytes.Contains(e.Payload.Source, []byte(`"subagent"`))
			}
			if !e.Timestamp.Before(r.since) {
				r.take(f, e)
			}
			return true
		})
	}
}

func (r *record) take(f *rollout, e entry) {
	p := e.Payload
	r.spawned = r.spawned || p.Item.Type == "SubAgentActivity"
	switch {
	case e.Type == "token_usage_record":
		r.post(agent.Used{Tokens: p.Usage.Input - p.Usage.Cached + p.Usage.Output, Cached: p.Usage.Cached})
	case f.subAgent:
	case e.Type == "turn_context":
		r.model = p.Model
	case e.Type == "response_item":
		r.postAll(f.calls.raw(p.rawCall))
	case p.Type == "item_completed":
		r.turn.answered = r.turn.answered || p.Item.Type == "AgentMessage" && p.Item.Content.text() != ""
		r.postAll(f.calls.completed(p.Item))
	case p.Type == "task_started":
		r.turn = turn{started: true}
		if r.session != f.Path() {
			r.session = f.Path()
			r.post(agent.Session{ID: r.session})
		}
	case !r.turn.started:
	case p.Type == "token_count":
		r.turn.reset = p.Limits.reset()
	case p.Type == "turn_aborted":
		r.turn.ended, r.turn.Interrupted = true, true
	case p.Type == "task_complete":
		r.turn.ended, r.turn.unread = true, p.Answer != "" && !r.turn.answered
		if p.Error != nil {
			r.turn.Fault = new(p.Error.fault(r.turn.reset, time.Now()))
		}
	}
}

func (r *record) postAll(events []agent.Event) {
	for _, e := range events {
		r.post(e)
	}
}

// settle returns the turn that has ended. If that must have left a trace and
// has not, the record is given up.
func (r *record) settle(traced bool) turn {
	t := r.turn
	r.turn = turn{}
	if traced && !r.lost && (!t.ended || t.unread) {
		why := "the agent's session record has an unknown format"
		if len(r.rollouts) == 0 {
			why = "the agent's session record is missing"
		}
		r.lost, r.rollouts = true, nil
		r.post(agent.NoRecord{Why: why})
	}
	return t
}
