package goal

import (
	"fmt"
	"time"
)

const (
	maxWait        = 30 * time.Minute // of a verdict's wait
	freeWaits      = 6                // that spend no round
	interruptGrace = 30 * time.Second // for a hung turn to end once interrupted
)

// goOn follows a verdict of neither done nor blocked with a wait, a limit or a message.
func (m *machine) goOn(progress bool, wait time.Duration) {
	free := wait > 0 && m.Waits < freeWaits
	switch {
	case progress:
		m.Stalls = 0
	case !free:
		m.Stalls++
	}
	switch {
	case m.Exhausted():
		m.end(Budget, m.because(fmt.Sprintf("%d tokens are used of a budget of %d", m.Usage.Tokens, m.Budget)))
	case m.spent():
		m.send(KindBudgetLimit)
	case m.Edited:
		m.send(KindObjectiveUpdated)
	case free:
		m.Waits++
		m.wait(wait, KindWakeup)
	case m.Settings.Stall > 0 && m.Stalls >= m.Settings.Stall && m.Rounds < m.Cap:
		m.end(Stalled, m.because(fmt.Sprintf("no progress in %s in a row", count(m.Stalls, "turn"))))
	case m.Rounds >= m.Cap:
		m.outOfRounds()
	case wait > 0:
		m.wait(wait, KindContinuation)
	default:
		m.send(KindContinuation)
	}
}

func (m *machine) outOfRounds() {
	m.end(MaxRounds, m.because("not done after "+count(m.Rounds, "continuation")))
}

// because puts the limit that was reached before the last verdict's reason.
func (m *machine) because(limit string) string {
	if m.Reason == "" {
		return limit
	}
	return limit + ": " + m.Reason
}

func (m *machine) wait(d time.Duration, then Kind) {
	m.enter(Waiting)
	m.Pending, m.Until = then, m.now.Add(min(d, maxWait))
	m.do(Note{Event: "wait", Reason: m.Reason, Until: m.Until, Round: m.Rounds})
}

func (g Goal) spent() bool { return g.Budget > 0 && g.Usage.Tokens >= g.Budget }

// Exhausted reports whether the budget is spent, and the agent has had its turn to sum up.
func (g Goal) Exhausted() bool { return g.spent() && g.BudgetTold }

// Used reports tokens that the agent has just spent.
type Used Usage

func (e Used) apply(m *machine) error {
	// A turn that was under way before the goal's first message is not the goal's.
	if !m.Running() || m.Phase == Sending && m.Pending == KindObjective {
		return nil
	}
	m.Usage.Tokens += e.Tokens
	m.Usage.Cached += e.Cached
	m.Usage.Estimated = m.Usage.Estimated || e.Estimated
	m.steerBudget()
	return nil
}

func (m *machine) steerBudget() {
	if m.spent() && !m.BudgetTold && m.canSteer() {
		m.BudgetTold = true
		m.steer(KindBudgetLimit)
	}
}

func (m *machine) canSteer() bool {
	return m.Abilities.Steer && m.Phase == Working && m.Busy && !m.Draft
}

func (m *machine) steer(kind Kind) {
	message := m.message(kind)
	m.do(Note{Event: "message", Kind: string(kind), Text: message, Round: m.Rounds, Steered: true})
	m.do(Steer{Kind: kind, Text: message})
}

// Deadline is when the machine next needs a Tick, by the wall clock; zero if never.
func (s State) Deadline() time.Time {
	var first time.Time
	for _, t := range []time.Time{s.timesOut(), s.Until, s.GiveUp, s.hangs()} {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func (s State) timesOut() time.Time {
	if !s.Running() || s.Settings.Timeout == 0 {
		return time.Time{}
	}
	return s.At.Add(s.Settings.Timeout - (s.Active - s.ClockStart))
}

func (s State) hangs() time.Time {
	inTurn := s.Phase == Working || s.Phase == Sending && s.Busy
	if !inTurn || s.Settings.Hang == 0 || s.Dialog != "" || !s.GiveUp.IsZero() {
		return time.Time{}
	}
	return s.Heard.Add(s.Settings.Hang)
}

// Tick says that time has passed. Heard is when the transcript last grew.
type Tick struct{ Heard time.Time }

func (e Tick) apply(m *machine) error {
	if e.Heard.After(m.Heard) {
		m.Heard = e.Heard
	}
	due := func(t time.Time) bool { return !t.IsZero() && !m.now.Before(t) }
	switch {
	case due(m.timesOut()):
		m.end(Timeout, m.because("the time limit of "+Duration(m.Settings.Timeout)+" is reached"))
	case due(m.Until) && m.Pending == "":
		m.judge()
	case due(m.Until):
		m.send(m.Pending)
	case due(m.GiveUp):
		return Died{How: "ignored an interrupt"}.apply(m)
	case due(m.hangs()):
		m.GiveUp = m.now.Add(min(interruptGrace, m.Settings.Hang))
		m.do(Note{Event: "error", Kind: "hang", Reason: "nothing new for " + Duration(m.Settings.Hang) + ": interrupting the turn", Round: m.Rounds})
		m.do(Interrupt{})
	}
	return nil
}
