package goal

import (
	"time"
)

// An Event is something that happened, or that someone asks for.
type Event interface {
	apply(m *machine) error
}

// An Effect is something for the caller to do: one of the types below, or a Note.
type Effect any

type (
	// Send types a message once the agent is at its empty prompt. Just before
	// the first key, the caller steps with Typing, and types only if that is accepted.
	Send struct {
		Turn int
		Kind Kind
		Text string
	}
	// Steer adds a hidden message to the running turn.
	Steer struct {
		Kind Kind
		Text string
	}
	// Begin takes note of the workspace as it stands, for a new goal.
	Begin struct{}
	// Check runs the checks and answers with Checked.
	Check struct{ Turn int }
	// Judge asks the judge and answers with Judged or JudgeFailed.
	Judge struct{ Turn int }
	// ReadPlan reads the plan file and answers with PlanRead.
	ReadPlan struct{ Turn int }
	// Interrupt asks the agent to end its turn.
	Interrupt struct{}
	// Restart ends the agent, if it still runs, and starts it on the same conversation.
	Restart struct{}
	// Forget records for good that a goal was cleared.
	Forget struct{ ID string }
)

// Step returns the state after an event, and the effects to carry out in order.
// An error is a refusal, in words for whoever asked, and changes nothing.
func Step(s State, now time.Time, e Event) (State, []Effect, error) {
	m := machine{State: s, now: now}
	m.Active = s.activeAt(now)
	m.At = now
	if err := e.apply(&m); err != nil {
		return s, nil, err
	}
	was, wasReason := s.Shown()
	is, reason := m.Shown()
	if is != was || m.ID != s.ID || m.Running() != s.Running() || !m.Running() && reason != wasReason {
		m.do(Note{Event: "status", Status: is, Reason: reason, Round: m.Rounds})
	}
	return m.State, m.effects, nil
}

// activeAt is how long the goal has been running, sleep included.
func (s State) activeAt(now time.Time) time.Duration {
	if !s.Running() || s.At.IsZero() {
		return s.Active
	}
	return s.Active + max(0, now.Sub(s.At))
}

// A machine is a state in the middle of a step.
type machine struct {
	State
	now     time.Time
	effects []Effect
}

func (m *machine) do(e Effect) { m.effects = append(m.effects, e) }

func (m *machine) notice(text string) { m.do(Note{Event: "notice", Text: text}) }

// enter moves to a phase and makes all work in hand stale.
func (m *machine) enter(p Phase) {
	m.Turn++
	m.Phase, m.Pending, m.Until, m.Held, m.Heard = p, "", time.Time{}, "", m.now
	if p == "" {
		m.GiveUp = time.Time{}
		return
	}
	m.Status = Active
	if m.Draft {
		m.Status = Planning
	}
}

// end leaves the loop.
func (m *machine) end(status Status, reason string) {
	m.enter("")
	m.Status, m.Reason = status, reason
}

// send makes a message due. A person's unsent reply goes before any other.
func (m *machine) send(kind Kind) {
	switch {
	case m.Draft:
		kind = KindPlanning
	case m.Reply != "" && kind != KindObjective && kind != KindKickoff:
		kind = KindReply
	}
	m.enter(Sending)
	m.Pending = kind
	m.do(Send{Turn: m.Turn, Kind: kind, Text: m.message(kind)})
}

// weigh starts to find out what the turn that just ended has achieved.
func (m *machine) weigh() {
	if m.Draft {
		m.enter(Reading)
		m.do(ReadPlan{m.Turn})
		return
	}
	m.enter(Checking)
	m.do(Check{m.Turn})
}

func (m *machine) judge() {
	m.enter(Judging)
	m.do(Judge{m.Turn})
}

// current reports whether a result belongs to the work in hand.
func (m *machine) current(turn int, p Phase) bool { return turn == m.Turn && m.Phase == p }

// weighing reports whether the last turn is being weighed, or the step that
// came of weighing it has yet to be taken.
func (m *machine) weighing() bool {
	switch m.Phase {
	case Checking, Judging, Waiting:
		return true
	case Cooling:
		return m.Pending == ""
	case Sending:
		return m.Pending.followsVerdict()
	default:
		return false
	}
}
