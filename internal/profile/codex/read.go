package codex

import (
	"slices"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/profile/kit"
)

const (
	recordWithin = 3 * time.Second // for the rollout to show the end of a turn that was reported
	recordPoll   = 20 * time.Millisecond
	drawnStill   = 500 * time.Millisecond // of the screen, for the last words of a turn to be on it
	drawnWithin  = 3 * time.Second        // for a reported dialog, which Codex holds back after a key
	dialogStill  = 2 * time.Second        // of a screen without the prompt, before it counts as a question

	promptSign  = "›"
	placeholder = "Ask Codex to do anything"
	errorSign   = "■ "
)

// reader is what has been seen of one process.
type reader struct {
	status   kit.Status
	began    time.Time // the turn; zero between turns
	outcome  string    // the report that ended it: done, error or idle
	reported time.Time // when that came
	asked    time.Time // when the open dialog was reported
	prompted time.Time // when the prompt was last seen, or a turn ended
}

func (p *profile) Read(v agent.View) agent.Reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := agent.Reading{Began: p.status.Take(v), Prompt: promptOf(v)}
	p.followTurn(v)
	if !p.began.IsZero() {
		p.record.search(v.Pid, v.Now, p.outcome != "")
	}
	p.record.drain()

	if !p.status.Dialog() {
		p.asked = time.Time{}
	} else if p.asked.IsZero() {
		p.asked = v.Now
	}

	switch state, undrawn := p.status.State, drawnWithin-v.Now.Sub(p.asked); {
	case p.status.Dialog() && r.Prompt != agent.NoPrompt && undrawn > 0:
		// Its text is what a blocked run has to show.
		if r.Again = undrawn; !p.began.IsZero() {
			r.State = agent.Working
		}
	case p.status.Dialog():
		r.State = agent.InDialog
	case state == "working":
		r.State = agent.Working
	case p.lags(v):
		r.State, r.Again = agent.Working, recordPoll
	case !p.began.IsZero():
		r.State, r.Ending = agent.Idle, p.ending(v)
		p.began, p.prompted, r.Again = time.Time{}, v.Now, dialogStill
	case state == "" || state == "clear":
		// The prompt is drawn before the start-up questions, so it proves nothing.
		// Those about signing in and updating send no report.
		if r.Prompt == agent.NoPrompt && slices.ContainsFunc(v.Rows, isChoice) {
			r.State, r.Again = unreported(v, agent.Starting)
		}
	case r.Prompt != agent.NoPrompt:
		r.State, p.prompted = agent.Idle, v.Now
	case v.Keyed.After(p.prompted.Add(-dialogStill)):
		r.State = agent.Idle // the person has opened a picker
	default:
		r.State, r.Again = unreported(v, agent.Idle)
	}
	return r
}

// followTurn keeps the report that ends a turn, since the next key turns it into idle.
func (p *profile) followTurn(v agent.View) {
	for _, report := range v.Reports {
		switch {
		case report.ID != "" || report.State == "blocked":
		case report.State == "working":
			p.outcome = ""
			if p.began.IsZero() {
				p.began = v.Now
			}
		case p.outcome == "":
			p.outcome, p.reported = report.State, v.Now
		}
	}
}

// lags reports whether the rollout or, without one, the screen may yet show the end of the turn.
func (p *profile) lags(v agent.View) bool {
	waited := v.Now.Sub(p.reported)
	shown := p.record.turn.ended || p.record.lost && min(waited, v.Still()) >= drawnStill
	return !p.began.IsZero() && !shown && waited < recordWithin
}

func (p *profile) ending(v agent.View) agent.Settled {
	// Only a turn that ran to its end is sure to have left a trace.
	t := p.record.settle(p.outcome != "idle")
	switch {
	case t.ended && (t.Fault != nil || p.outcome != "error"):
		return t.Settled
	case p.outcome == "error":
		f := failure{Message: shownError(v.Rows)}.fault(time.Time{}, v.Now)
		return agent.Settled{Fault: &f}
	}
	return agent.Settled{Interrupted: p.outcome == "idle" && v.Keyed.After(p.began)}
}

// unreported takes a screen that has come to rest without the prompt for a dialog.
func unreported(v agent.View, until agent.State) (state agent.State, again time.Duration) {
	if wait := dialogStill - v.Still(); wait > 0 {
		return until, wait
	}
	return agent.InDialog, 0
}

// promptOf finds the input by the cursor, which menus hide. The input's first
// row begins with a sign, and its further rows are indented.
func promptOf(v agent.View) agent.Prompt {
	if !v.CursorVisible || v.Row >= len(v.Rows) {
		return agent.NoPrompt
	}
	if strings.TrimSpace(v.Before) == promptSign && v.Col == 2 && (!v.Drafting || strings.HasPrefix(v.After, placeholder)) {
		return agent.Empty
	}
	for _, row := range slices.Backward(v.Rows[:v.Row+1]) {
		switch {
		case strings.HasPrefix(row, promptSign), strings.HasPrefix(row, "!"):
			return agent.Draft
		case row != "" && !strings.HasPrefix(row, "  "):
			return agent.NoPrompt
		}
	}
	return agent.NoPrompt
}

// isChoice reports whether a row is the first entry of a menu.
func isChoice(row string) bool {
	return strings.HasPrefix(strings.TrimLeft(row, " >"+promptSign), "1. ")
}

// shownError is the last error on the screen, which may wrap.
func shownError(rows []string) string {
	screen := "\n" + strings.Join(rows, "\n")
	i := strings.LastIndex(screen, "\n"+errorSign)
	if i < 0 {
		return ""
	}
	message, _, _ := strings.Cut(screen[i+len("\n"+errorSign):], "\n\n")
	return message
}
