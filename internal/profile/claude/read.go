package claude

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
)

const (
	recordLag  = 5 * time.Second // the longest wait for the record to hold a turn's end
	recordPoll = 10 * time.Millisecond
	drainGap   = 250 * time.Millisecond // between reads of the record during a turn
	draftLag   = 300 * time.Millisecond // after an interrupt, for the old prompt to come back as a draft
	startStill = time.Second            // before a start-up screen counts as a question

	// The list of sessions has the same mark before a plain space, and starts a new one with what is typed.
	promptMark = "❯\u00a0"
	shellMark  = "!\u00a0"
)

// shellsLeft is what it reports, as working, when a turn is over but for background commands.
var shellsLeft = regexp.MustCompile(`^\d+ (shell|monitor)s?\b.* still running$`)

// A reader is what is known of one process.
type reader struct {
	status  kit.Status
	ready   bool // it has been at rest
	inTurn  bool
	stopped bool // the Stop hook has run in this turn
	ending  agent.Settled
	drained time.Time
}

func (p *profile) Read(v agent.View) agent.Reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := agent.Reading{Prompt: prompt(v)}
	if v.Reports = plain(v.Reports); p.status.Take(v) && p.ready {
		p.begin()
		r.Began = true
	}
	if v.Now.Sub(p.drained) >= drainGap {
		p.record.drain()
		p.drained = v.Now
	}
	switch state := p.status.State; {
	case p.status.Dialog():
		r.State = agent.InDialog
	case state == "" && r.Prompt == agent.NoPrompt && slices.ContainsFunc(v.Rows, asks):
		if r.Again = startStill - v.Still(); r.Again <= 0 {
			r.State, r.Again = agent.InDialog, 0
		}
	case state == "":
	case state == "working" && !p.ready && !p.record.spoke: // it loads a conversation
	case state == "working":
		if !p.inTurn {
			p.begin()
		}
		r.State = agent.Working
	case p.inTurn && !p.end(v.Now):
		r.State, r.Again = agent.Working, recordPoll
	default:
		p.ready, r.State, r.Ending = true, agent.Idle, p.ending
	}
	return r
}

// plain returns the reports as they bear on the turn.
func plain(reports []agent.Report) (kept []agent.Report) {
	for _, r := range reports {
		if r.State == "working" && shellsLeft.MatchString(r.Message) {
			r.State = "done"
		}
		if r.State != "clear" || r.ID != "" { // the list of sessions clears the status, and ends nothing
			kept = append(kept, r)
		}
	}
	return kept
}

func (p *profile) begin() {
	p.ready, p.inTurn, p.record.turn = true, true, turn{}
}

// end closes a turn that is reported as over, unless there is more of it to wait for.
func (p *profile) end(now time.Time) bool {
	waited, state := now.Sub(p.status.Since), p.status.State
	failed := state == "error" || state == "blocked"
	recorded := (p.stopped || failed) && p.record.main.Path() != "" && !p.record.main.Lost() // its own commands leave no trace
	p.record.drain()
	if state == "idle" && waited < draftLag || state != "idle" && recorded && !p.record.closed && waited < recordLag {
		return false
	}
	switch {
	case p.record.main.Path() == "":
		p.record.main.Lose("Claude Code runs no hooks here, as with --bare, --safe-mode or disableAllHooks, so its session record is not known")
	case recorded && state != "idle":
		p.record.main.Verify()
	}
	p.ending = agent.Settled{Interrupted: state == "idle", Fault: p.record.fault}
	if failed && p.ending.Fault == nil {
		f := fault.Classify(0, p.status.Message, now)
		if p.status.Kind == "auth" {
			f.Kind = fault.Fatal
		}
		p.ending.Fault = &f
	}
	p.inTurn, p.stopped = false, false
	return true
}

// asks knows a row of the start-up questions that come before any report.
func asks(row string) bool {
	return strings.HasPrefix(strings.TrimSpace(row), "❯ ") || strings.Contains(row, "Press Enter")
}

// prompt reads the input, which stands between two rules. Claude Code hides the
// cursor, but keeps it in place.
func prompt(v agent.View) agent.Prompt {
	isRule := func(row string) bool { return strings.HasPrefix(row, "─") }
	goesOn := func(i int) bool {
		return i >= 0 && i < len(v.Rows) && (v.Rows[i] == "" || strings.HasPrefix(v.Rows[i], "  "))
	}
	top, below := v.Row, v.Row+1
	for goesOn(top) {
		top--
	}
	for goesOn(below) {
		below++
	}
	switch {
	case below >= len(v.Rows) || !isRule(v.Rows[below]):
		return agent.NoPrompt
	case top < 0 || strings.HasPrefix(v.Rows[top], "─── ↑ "): // its start has scrolled off
		return agent.Draft
	case !strings.HasPrefix(v.Rows[top], promptMark) && !strings.HasPrefix(v.Rows[top], shellMark):
		return agent.NoPrompt
	case v.Before == promptMark && below == v.Row+1 && (v.After == "" || !v.Drafting): // a suggestion may stand behind the cursor
		return agent.Empty
	}
	return agent.Draft
}
