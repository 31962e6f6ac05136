package goal

import (
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v4"

	"goalrun/internal/fault"
)

const (
	maxCoolDowns     = 5
	maxJudgeFailures = 3
	maxDeaths        = 3
	coolDownCap      = 5  // times the retry base
	limitProbe       = 30 // times the retry base, between tries at a limit with no stated reset
	maxSleep         = 24 * time.Hour
)

// coolDown is the wait after the nth failure in a row.
func coolDown(base time.Duration, n int) (d time.Duration) {
	schedule := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(base),
		backoff.WithMultiplier(2),
		backoff.WithMaxInterval(coolDownCap*base),
		backoff.WithRandomizationFactor(0),
		backoff.WithMaxElapsedTime(0),
	)
	for range n {
		d = schedule.NextBackOff()
	}
	return d
}

func (m *machine) agentFailed(f fault.Fault) {
	switch {
	case f.Kind == fault.UsageLimit:
		m.sleep(f, "agent", KindRetry)
	case f.Kind != fault.Transient:
		m.end(Error, "the agent failed, and a retry would not help: "+f.Text)
	case m.Failures >= maxCoolDowns:
		m.end(Error, fmt.Sprintf("the agent still fails after %d cool-downs: %s", maxCoolDowns, f.Text))
	default:
		m.Failures++
		m.cool(f, "agent", m.Failures, KindRetry)
	}
}

// JudgeFailed answers Judge when no verdict could be had.
type JudgeFailed struct {
	Turn  int
	Fault fault.Fault
}

func (e JudgeFailed) apply(m *machine) error {
	switch f := e.Fault; {
	case !m.current(e.Turn, Judging):
	case f.Kind == fault.UsageLimit:
		m.sleep(f, "judge", "")
	case f.Kind != fault.Transient:
		m.end(Error, "the judge failed, and a retry would not help: "+f.Text)
	case m.JudgeFailures+1 >= maxJudgeFailures:
		m.end(Error, fmt.Sprintf("the judge failed %d times in a row: %s", maxJudgeFailures, f.Text))
	default:
		m.JudgeFailures++
		m.cool(f, "judge", m.JudgeFailures, "")
	}
	return nil
}

// cool waits out the nth transient failure, and then sends a message or, with none, judges.
func (m *machine) cool(f fault.Fault, who string, n int, then Kind) {
	until := m.now.Add(coolDown(m.Settings.RetryBase, n))
	if f.Until.Sub(m.now) > maxSleep {
		m.sleep(f, who, then)
		return
	}
	if f.Until.After(until) {
		until = f.Until
	}
	m.pause(f, who, until, then)
}

// sleep waits out a usage limit.
func (m *machine) sleep(f fault.Fault, who string, then Kind) {
	if m.LimitSince.IsZero() {
		m.LimitSince = m.now
	}
	last := m.LimitSince.Add(maxSleep)
	until := m.now.Add(limitProbe * m.Settings.RetryBase)
	switch {
	case f.Until.After(last):
		m.end(UsageLimit, fmt.Sprintf("the %s's usage limit lasts until %s, over 24 hours: %s", who, f.Until.In(m.now.Location()).Format(time.DateTime), f.Text))
		return
	case !m.now.Before(last):
		m.end(UsageLimit, fmt.Sprintf("the %s's usage limit has lasted 24 hours: %s", who, f.Text))
		return
	case f.Until.After(m.now):
		// A reset is often stated to the minute, and by another clock.
		until = f.Until.Add(m.Settings.RetryBase)
	case until.After(last):
		until = last
	}
	m.pause(f, who, until, then)
	m.Status = UsageLimit
}

func (m *machine) pause(f fault.Fault, who string, until time.Time, then Kind) {
	m.enter(Cooling)
	m.Pending, m.Until, m.Reason, m.Next = then, until, f.Text, ""
	m.do(Note{Event: "error", Kind: string(f.Kind), From: who, Reason: f.Text, Until: until, Round: m.Rounds})
}

// Died says that the agent's process ended by itself. How completes "the agent ...".
type Died struct{ How string }

func (e Died) apply(m *machine) error {
	m.Busy, m.Dialog, m.GiveUp, m.Restarted = false, "", time.Time{}, true
	if !m.Running() {
		return nil
	}
	if m.Deaths++; m.Deaths >= maxDeaths {
		m.end(Error, fmt.Sprintf("the agent died %d times in a row; the last time it %s", maxDeaths, e.How))
		return nil
	}
	m.do(Note{Event: "error", Kind: "death", From: "agent", Reason: "the agent " + e.How + ": starting it again", Round: m.Rounds})
	m.do(Restart{})
	switch m.Phase {
	case Working:
		m.send(KindResume)
	case Sending:
		m.send(m.Pending)
	case Judging: // the judge may have lived in that process
		m.judge()
	}
	return nil
}

// Fail says that the loop cannot go on. With a Turn, it holds only for that work.
type Fail struct {
	Turn   int
	Reason string
}

func (e Fail) apply(m *machine) error {
	if m.Running() && (e.Turn == 0 || e.Turn == m.Turn) {
		m.end(Error, e.Reason)
	}
	return nil
}

// Unanswered says that nobody came to close a dialog or to send a draft.
type Unanswered struct{}

func (Unanswered) apply(m *machine) error {
	switch {
	case m.Running() && m.Dialog != "":
		m.end(Blocked, m.Dialog)
	case m.Held != "":
		m.end(Blocked, "the next message could not be typed: goalrun was waiting for "+m.Held)
	}
	return nil
}

// Recovered says that the state comes from a journal, and its agent is gone.
// A goal that was running is stopped, so that Resume can take it from there.
type Recovered struct{}

func (Recovered) apply(m *machine) error {
	m.Dialog, m.Restarted = "", true
	if m.Running() {
		m.end(Stopped, "goalrun ended in mid-run")
	}
	return nil
}
