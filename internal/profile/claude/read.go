package claude

import (
	"slices"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
)

const (
	recordLag  = 5 * time.Second // the longest wait for the record to hold a turn's end
	recordPoll = 10 * time.Millisecond
	drainGap   = 250 * time.Millisecond // between reads of the record during a turn
	drawLag    = 300 * time.Millisecond // for the screen to follow a report: with the last answer or, after Esc, the old prompt as a draft
	toolsLag   = 5 * time.Second        // the longest wait for it to fetch the goal tools
	adoptLag   = 500 * time.Millisecond // from that fetch until its requests hold them, which nothing signals
	startStill = time.Second            // before a start-up screen counts as a question
)

// shellsLeft is what it reports, as working, when a turn is over but for background commands.
var shellsLeft = text.NewPattern(`^\d+ (shell|monitor)s?\b.* still running$`)

var busyTitle = text.NewPattern(`^[◐◑] `)

const restTitle = "✳ "

// A reader is what is known of one process.
type reader struct {
	status  kit.Status
	reports bool // it has made one
	ready   bool // it has been at rest
	inTurn  bool
	listed  time.Time // when it fetched the goal tools
	stopped time.Time // when the Stop hook last ran in this turn
	ending  agent.Settled
	drained time.Time
}

func (p *profile) Read(v agent.View) agent.Reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := agent.Reading{Prompt: prompt(v)}
	if v.Reports = p.plain(v, r.Prompt); p.status.Take(v) && p.ready {
		p.begin()
		r.Began = true
	}
	if v.Now.Sub(p.drained) >= drainGap {
		p.record.drain()
		p.drained = v.Now
	}
	switch state := p.status.State; {
	case p.status.Dialog() && p.inTurn && p.record.fault != nil && p.end(v): // the menu that follows a usage limit
		r = agent.Reading{State: agent.Idle, Began: r.Began, Ending: p.ending, Again: recordPoll}
	case p.status.Dialog():
		if r.State = agent.InDialog; p.inTurn && v.Now.Sub(p.status.Since) < recordLag {
			r.Again = drainGap
		}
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
	case !p.ready && p.Tools && v.Now.Before(p.equipped()): // a first request would go without them
		r.Again = p.equipped().Sub(v.Now)
	case p.inTurn && !p.end(v):
		r.State, r.Again = agent.Working, recordPoll
	default:
		p.ready, r.State, r.Ending = true, agent.Idle, p.ending
	}
	return r
}

// equipped is when it has the goal tools, or is waited for no longer.
func (p *profile) equipped() time.Time {
	if p.listed.IsZero() {
		return p.status.Since.Add(toolsLag)
	}
	return p.listed.Add(adoptLag)
}

// plain returns the reports as they bear on the turn.
func (p *profile) plain(v agent.View, at agent.Prompt) (kept []agent.Report) {
	if p.reports = p.reports || len(v.Reports) > 0; !p.reports {
		if state := p.byTitle(v, at); state != "" && state != p.status.State {
			return []agent.Report{{State: state}}
		}
	}
	for _, r := range v.Reports {
		if r.State == "working" && shellsLeft().MatchString(r.Message) {
			r.State = "done"
		}
		if r.State != "clear" || r.ID != "" { // the list of sessions clears the status, and ends nothing
			kept = append(kept, r)
		}
	}
	return kept
}

// byTitle stands in for the reports of a Claude Code that makes none. Its title shows a dialog as rest.
func (p *profile) byTitle(v agent.View, at agent.Prompt) string {
	switch {
	case busyTitle().MatchString(v.Title):
		return "working"
	case !strings.HasPrefix(v.Title, restTitle):
		return ""
	case at != agent.NoPrompt:
		return "done"
	case p.status.State == "working":
		return "blocked"
	}
	return ""
}

func (p *profile) begin() {
	p.ready, p.inTurn, p.record.turn = true, true, turn{}
}

// end closes a turn that is reported as over, unless there is more of it to wait for.
func (p *profile) end(v agent.View) bool {
	file, waited := &p.record.main, v.Now.Sub(p.status.Since)
	interrupted, failed := p.status.State == "idle", p.status.State == "error" || p.status.State == "blocked"
	p.record.drain()
	switch {
	case interrupted || file.Path() == "" || file.Lost():
		if waited < drawLag || v.Still() < drawLag && waited < recordLag {
			return false
		}
	case failed || !p.stopped.IsZero(): // else it ran a command of its own, which leaves no trace
		// A hook of the user's may have sent it back to work after an earlier end.
		if (p.record.closed.Before(p.stopped) || failed && p.record.fault == nil) && waited < recordLag {
			return false
		}
		file.Verify()
	}
	if file.Path() == "" {
		file.Lose("Claude Code runs no hooks here, as with --bare, --safe-mode or disableAllHooks, so its session record is not known")
	}
	p.ending = agent.Settled{Interrupted: interrupted, Fault: p.record.fault}
	if failed && p.ending.Fault == nil {
		f := fault.Classify(0, p.status.Message, v.Now)
		if p.status.Kind == "auth" {
			f.Kind = fault.Fatal
		}
		p.ending.Fault = &f
	}
	p.inTurn, p.stopped = false, time.Time{}
	return true
}

// asks knows a row of the start-up questions that come before any report.
func asks(row string) bool {
	return strings.HasPrefix(strings.TrimSpace(row), "❯ ") || strings.Contains(row, "Press Enter")
}
