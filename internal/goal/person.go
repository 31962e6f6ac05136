package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"goalrun/internal/text"
	"goalrun/plan"
)

var errNoGoal = errors.New("there is no goal: set one with /goal TEXT or --goal")

// Set is a person's new goal. With Plan, Text is an intent, whose plan goes to PlanPath.
type Set struct {
	ID        string
	Source    Source
	Text      string
	Plan      bool
	PlanPath  string
	Reference string
}

func (e Set) apply(m *machine) (err error) {
	if e.Text, err = Objective(e.Text); err != nil {
		return err
	}
	if m.Unfinished() {
		m.Proposed = &e
		return nil
	}
	m.start(e)
	return nil
}

func (m *machine) start(e Set) {
	m.Goal = m.fresh(e.ID, e.Source)
	m.Proposed, m.Halted = nil, false
	if e.Plan {
		m.Draft, m.Intent, m.PlanPath, m.Reference = true, e.Text, e.PlanPath, e.Reference
	} else {
		m.Objective = e.Text
		m.do(Begin{})
	}
	m.send(KindObjective)
}

func (m *machine) fresh(id string, source Source) Goal {
	return Goal{ID: id, Source: source, Checks: m.Settings.Checks, Budget: m.Settings.Budget, Cap: m.Settings.Max}
}

// Stop ends the loop and keeps the goal.
type Stop struct{ Reason string }

func (e Stop) apply(m *machine) error {
	if !m.Exists() {
		return errNoGoal
	}
	m.Proposed, m.Halted = nil, true
	if !m.Over() && m.Status != Stopped {
		m.halt(Stopped, e.Reason)
	}
	return nil
}

// Leave says that the process is ending, or that the person pressed Esc. Unlike
// Stop, it leaves a goal that is already paused with the reason for its pause.
type Leave struct{ Reason string }

func (e Leave) apply(m *machine) error {
	if m.Running() {
		m.halt(Stopped, e.Reason)
	}
	return nil
}

func (m *machine) halt(status Status, reason string) {
	m.end(status, reason)
	m.Halted, m.Claim = true, Claim{}
}

// Clear forgets the goal for good.
type Clear struct{}

func (Clear) apply(m *machine) error {
	if !m.Exists() {
		return errNoGoal
	}
	m.clear("the goal was cleared")
	return nil
}

func (m *machine) clear(reason string) {
	m.do(Forget{m.ID})
	m.Goal, m.Proposed = Goal{Cap: m.Settings.Max}, nil
	m.halt(Cleared, reason)
}

// Resume goes on with a goal that is paused or has reached a limit.
type Resume struct{}

func (Resume) apply(m *machine) error {
	switch {
	case !m.Exists():
		return errNoGoal
	case m.Status == Done:
		return errors.New("the goal is done: set a new one to go on")
	case m.Phase == Cooling || m.Phase == Waiting:
		m.Until = m.now
		return Tick{}.apply(m)
	case m.Running():
		return errors.New("the goal is already running")
	case m.Draft && m.Plan != nil && m.Settings.Yes:
		m.wake()
		m.agree()
		return nil
	case m.Draft && m.Plan != nil:
		m.do(Note{Event: "plan", Path: m.PlanPath, Plan: m.Plan})
		m.confirm()
		return nil
	case m.Exhausted():
		return m.errSpent()
	}
	if m.Rounds >= m.Cap && m.Status == MaxRounds {
		m.Cap = m.Rounds + m.Settings.Max
	}
	m.wake()
	m.send(KindResume)
	return nil
}

func (m *machine) errSpent() error {
	return fmt.Errorf("the budget is spent (%d of %d tokens): raise it with `budget N`, then resume", m.Usage.Tokens, m.Budget)
}

// wake gives a paused goal a clean slate of failures.
func (m *machine) wake() {
	if m.Status == Timeout {
		m.ClockStart = m.Active
	}
	if m.Status == Error {
		m.Fileless = 0
	}
	m.Failures, m.JudgeFailures, m.Deaths, m.Stalls, m.BlockedTurns = 0, 0, 0, 0, 0
	m.LimitSince, m.Halted, m.Reason, m.Next, m.Rejected = time.Time{}, false, "", "", false
}

// Message says that the person sent this to the agent.
type Message struct{ Text string }

func (e Message) apply(m *machine) error {
	m.Halted = false
	switch paused := m.Status == Blocked || m.Status == Error; {
	case !m.Running() && !paused:
	case isStopWord(e.Text):
		m.halt(Stopped, "you said "+text.Line(e.Text))
	case paused:
		m.wake()
		m.enter(Working)
	case m.Phase != Working && !m.owesMessage():
		m.enter(Working)
	}
	return nil
}

// Reply is a person's words to goalrun: an answer to its question, or else a
// message for it to type to the agent.
type Reply struct{ Text string }

func (e Reply) apply(m *machine) error {
	reply, err := bounded("reply", e.Text)
	if err != nil {
		return err
	}
	if proposed := m.Proposed; proposed != nil {
		switch plan.Classify(reply) {
		case plan.Agree:
			m.start(*proposed)
		case plan.Refuse:
			m.Proposed = nil
			m.notice("The goal stays as it was.")
		default:
			return errors.New("first reply yes or no: is the unfinished goal to be replaced?")
		}
		return nil
	}
	switch {
	case !m.Exists():
		return errNoGoal
	case m.Status == Done:
		return errors.New("the goal is done, so nothing waits for a reply")
	case m.Over():
		return fmt.Errorf("the goal has reached a limit (%s): go on with `resume`", m.Status)
	case m.Running() && m.Dialog != "":
		return errors.New("the agent shows a dialog, and goalrun never types into one: answer it in the agent's terminal")
	case m.Draft:
		m.Halted = false
		m.answerPlan(reply)
	case isStopWord(reply):
		m.halt(Stopped, "you said "+reply)
	default:
		if !m.Running() {
			m.wake()
		}
		m.Reply = strings.TrimSpace(m.Reply + "\n\n" + reply)
		// A turn or a first message that is under way keeps its place; the reply follows it.
		if m.Phase != Working && m.Pending != KindObjective && m.Pending != KindKickoff {
			m.send(KindReply)
		}
	}
	return nil
}

var stopWords = []string{"stop", "cancel", "abort", "halt", "停", "停止", "停下", "取消"}

func isStopWord(message string) bool {
	word := strings.TrimFunc(message, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".!。！", r) })
	return slices.Contains(stopWords, strings.ToLower(word))
}

// Restored says that the agent moved to another conversation, whose goal is
// this, or none. A goal that was running there comes back stopped.
type Restored struct{ Goal *Goal }

func (e Restored) apply(m *machine) error {
	m.enter("")
	m.Proposed = nil
	if e.Goal == nil {
		m.Goal = New(m.Settings).Goal
		return nil
	}
	other := e.Goal.ID != m.ID
	m.Goal, m.Source = *e.Goal, ByPerson
	if e.Goal.Source == ByModel {
		m.Source = ByModel
	}
	if m.Unfinished() && !m.Over() {
		m.halt(Stopped, "restored with this conversation")
	}
	if other && m.Unfinished() {
		m.do(Begin{})
	}
	return nil
}
