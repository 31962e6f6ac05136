package goal

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"goalrun/internal/fault"
	"goalrun/internal/text"
)

const (
	keptReasons  = 3
	blockedTurns = 3 // claims of blocked in a row that outweigh the judge
)

// ErrStale refuses Typing for a message that is no longer wanted.
var ErrStale = errors.New("the message is no longer wanted")

// Typing says that a message is about to be typed. This is what spends a round.
type Typing Send

func (e Typing) apply(m *machine) error {
	if !m.current(e.Turn, Sending) {
		return ErrStale
	}
	switch e.Kind {
	case KindContinuation:
		m.Rounds++
	case KindBudgetLimit:
		m.BudgetTold = true
	case KindReply:
		m.Reply = ""
	}
	if e.Kind != KindReply {
		m.Edited = false
	}
	// The ticket stays, so that the typing goes on and its failure counts.
	m.Phase, m.Pending, m.Held, m.Heard, m.Restarted = Working, "", "", m.now, false
	m.do(Note{Event: "message", Kind: string(e.Kind), Text: e.Text, Round: m.Rounds, Max: m.Cap})
	return nil
}

// Held says what a due message is waiting for, such as the person's draft.
type Held struct {
	Turn int
	For  string
}

func (e Held) apply(m *machine) error {
	if m.current(e.Turn, Sending) {
		m.Held = e.For
	}
	return nil
}

// Started says that the agent began a turn, whoever asked for it.
type Started struct{}

func (Started) apply(m *machine) error {
	m.Busy, m.Heard = true, m.now
	if m.Running() && m.Phase != Working && !m.owesMessage() {
		m.enter(Working)
	}
	return nil
}

// owesMessage reports whether a message is due that no other turn can stand in for.
func (m *machine) owesMessage() bool {
	return m.Phase == Sending && !m.Pending.followsVerdict() && m.Pending != KindRetry
}

// Settled says that the agent's turn ended.
type Settled struct {
	Interrupted bool
	Fault       *fault.Fault
}

func (e Settled) apply(m *machine) error {
	hung := !m.GiveUp.IsZero()
	m.Busy, m.GiveUp = false, time.Time{}
	switch {
	case m.Phase != Working:
	case hung:
		m.weigh()
	case e.Interrupted:
		m.halt(Stopped, "the turn was interrupted")
	case e.Fault != nil:
		m.agentFailed(*e.Fault)
	default:
		m.Failures, m.Deaths, m.LimitSince = 0, 0, time.Time{}
		if m.Reply != "" {
			m.send(KindReply)
		} else {
			m.weigh()
		}
	}
	return nil
}

// Dialog says that a dialog with this text is open or, if empty, that it closed.
type Dialog struct{ Text string }

func (e Dialog) apply(m *machine) error {
	m.Dialog, m.Heard = e.Text, m.now
	return nil
}

// Checked answers Check.
type Checked struct {
	Turn     int
	Results  []Result
	Progress bool
	Warnings []string
}

func (e Checked) apply(m *machine) error {
	if !m.current(e.Turn, Checking) {
		return nil
	}
	m.Results, m.Warnings, m.Progress = e.Results, e.Warnings, m.Progress || e.Progress
	for _, r := range e.Results {
		m.do(Note{Event: "check", Command: r.Command, Passed: &r.Passed, Summary: r.Summary, Round: m.Rounds})
	}
	if m.Settings.Model == NoJudge {
		m.decide(m.withoutJudge())
	} else {
		m.judge()
	}
	return nil
}

// withoutJudge is the verdict of the checks or, with none, of the agent's own word.
func (m *machine) withoutJudge() Judged {
	switch {
	case m.Claim.Status == ClaimBlocked:
		return Judged{Blocked: true, Reason: m.Claim.blocker()}
	case m.failing() != nil:
		return Judged{Reason: m.failing().failure()}
	case len(m.Results) > 0:
		return Judged{Done: true, Reason: "every check passed"}
	case m.Claim.Status == ClaimComplete:
		return Judged{Done: true, Reason: "taken on the agent's word: there is no check and no judge"}
	default:
		return Judged{Reason: "the agent has not called update_goal"}
	}
}

// Judged answers Judge with a verdict.
type Judged struct {
	Turn          int
	Done, Blocked bool
	Reason, Next  string
	Wait          time.Duration
	Tokens        int
}

func (e Judged) apply(m *machine) error {
	if !m.current(e.Turn, Judging) {
		return nil
	}
	m.JudgeFailures, m.LimitSince = 0, time.Time{}
	m.Usage.Judge += e.Tokens
	m.Reasons = append(slices.Clone(m.Reasons[max(0, len(m.Reasons)-keptReasons+1):]), e.Reason)
	m.decide(e)
	return nil
}

// decide acts on a verdict. It is the only way to Done.
func (m *machine) decide(v Judged) {
	v.Done = v.Done && !v.Blocked
	if failed := m.failing(); v.Done && failed != nil {
		v = Judged{Reason: "the judge said done, but " + failed.failure(), Next: "Make the check pass."}
	}
	claim, progress := m.Claim, m.Progress
	m.Claim, m.Progress, m.Rejected = Claim{}, false, claim.Status != "" && !v.Done
	m.BlockedTurns++
	if claim.Status != ClaimBlocked {
		m.BlockedTurns = 0
	}
	if !v.Done && !v.Blocked && m.BlockedTurns >= blockedTurns {
		v = Judged{Blocked: true, Reason: fmt.Sprintf("for %d turns in a row, %s", blockedTurns, claim.blocker())}
	}
	m.Reason, m.Next = v.Reason, v.Next
	m.do(Note{Event: "verdict", Done: &v.Done, Blocked: &v.Blocked, Reason: v.Reason, Next: v.Next, Round: m.Rounds, Tokens: m.Usage.Tokens})
	switch {
	case v.Done:
		m.Verified = len(m.Results) > 0
		m.end(Done, v.Reason)
	case v.Blocked:
		m.end(Blocked, v.Reason)
	default:
		m.goOn(progress, v.Wait)
	}
}

// The statuses that the model may claim.
const (
	ClaimComplete = "complete"
	ClaimBlocked  = "blocked"
)

// A Claim is the model's update_goal. It is weighed at the next settle.
type Claim struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitzero"`
}

func (e Claim) apply(m *machine) error {
	switch {
	case e.Status != ClaimComplete && e.Status != ClaimBlocked:
		return fmt.Errorf("status must be %q or %q, not %q", ClaimComplete, ClaimBlocked, text.Brief(e.Status, 40))
	case !m.Exists():
		return errors.New("there is no goal to update")
	case m.Draft:
		return errors.New("the goal is still being planned: write the plan file and end your turn")
	case !m.Running():
		return fmt.Errorf("the goal is not running (%s), and only the user can resume it", m.Status)
	}
	m.Claim = Claim{Status: e.Status, Reason: text.Brief(e.Reason, 2000)}
	m.do(Note{Event: "claim", Kind: m.Claim.Status, Reason: m.Claim.Reason, Round: m.Rounds})
	return nil
}

func (c Claim) blocker() string {
	if c.Reason == "" {
		return "the agent says that it is blocked"
	}
	return "the agent says that it is blocked: " + c.Reason
}
