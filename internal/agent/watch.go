package agent

import (
	"slices"
	"strings"
	"time"

	"goalrun/internal/proc"
	"goalrun/internal/text"
)

const (
	lookGap    = 15 * time.Millisecond  // between two looks while output flows
	dialogWait = 600 * time.Millisecond // a dialog may be reported before it is drawn
	shownRows  = 20                     // of the screen, in a dialog's text or an error
)

// sight is what is known of the agent, and of the keys that it was sent.
type sight struct {
	view     View
	scrolled uint64
	reading  Reading
	moved    chan struct{} // closed, and replaced, when there is cause to look again

	ready       bool
	inTurn      bool
	turns       int
	dialogSince time.Time
	dialogTold  bool

	children proc.Set  // as they were at the last Enter
	touched  time.Time // the person's last key that may have changed the input
	ours     time.Time // goalrun's last paste
	sent     *Input    // the person's line, until a turn shows that it was a message
}

// watch looks after each burst of output, and when a reading asks for it. It sleeps otherwise.
func (a *Agent) watch() {
	again := time.NewTimer(0)
	defer again.Stop()
	for last := time.Now(); ; last = time.Now() {
		select {
		case <-a.poke:
		case <-again.C:
		case <-a.exited:
			return
		}
		again.Stop()
		time.Sleep(lookGap - time.Since(last))
		select {
		case <-a.poke: // this look covers it
		default:
		}
		if d := a.announce().Again; d > 0 {
			again.Reset(d)
		}
	}
}

// Look reads the agent's state now, and posts what has changed.
func (a *Agent) Look() {
	if a.announce().Again > 0 {
		a.wake()
	}
}

// announce looks, and wakes a typist that waits.
func (a *Agent) announce() Reading {
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.moved)
	a.moved = make(chan struct{})
	return a.look()
}

// look needs a.mu.
func (a *Agent) look() Reading {
	if a.gone() || a.closing.Load() {
		return Reading{}
	}
	v := a.see()
	r := a.Profile.Read(v)
	if !a.ready && (r.State == Idle || r.State == Working) {
		a.ready = true
		a.flush() // or its greeting would be part of the first turn
		a.Post(Ready{})
	}
	if !a.inTurn && (r.Began || r.State == Working) {
		a.begin(v.Now)
	}
	a.followDialog(v, &r)
	if a.inTurn && r.State == Idle {
		a.inTurn = false
		a.flush()
		a.Post(r.Ending)
	}
	if v.Drafting && r.Prompt == Empty {
		// The agent has its own ways to empty its input, which keys alone do not show.
		if wait := keyQuiet - v.Now.Sub(v.Keyed); wait > 0 {
			r.Again = sooner(r.Again, wait)
		} else {
			a.Keyboard.ForgetDraft()
		}
	}
	a.reading = r
	return r
}

func (a *Agent) flush() {
	a.screenMu.Lock()
	defer a.screenMu.Unlock()
	a.screen.Flush()
}

func (a *Agent) begin(now time.Time) {
	a.inTurn = true
	a.turns++
	if a.sent != nil && now.Sub(a.view.Entered) < sentFor {
		a.Post(*a.sent)
	}
	a.sent = nil
	a.Post(Started{})
}

func (a *Agent) followDialog(v View, r *Reading) {
	switch {
	case r.State != InDialog:
		if a.dialogTold {
			a.Post(Dialog{})
		}
		a.dialogSince, a.dialogTold = time.Time{}, false
	case a.dialogSince.IsZero():
		a.dialogSince, r.Again = v.Now, sooner(r.Again, dialogWait)
	case a.dialogTold:
	case v.Now.Sub(a.dialogSince) < dialogWait:
		r.Again = sooner(r.Again, dialogWait-v.Now.Sub(a.dialogSince))
	default:
		a.dialogTold = true
		shown := r.Dialog
		if shown == "" {
			shown = bottom(v.Rows)
		}
		a.Post(Dialog{Text: "the agent shows a dialog:\n" + shown})
	}
}

// see brings the view up to date. It needs a.mu.
func (a *Agent) see() View {
	v := &a.view
	v.Now, v.Pid, v.Spawned = time.Now(), a.cmd.Process.Pid, a.spawned
	v.Drafting = a.Keyboard != nil && a.Keyboard.Drafting()

	a.screenMu.Lock()
	defer a.screenMu.Unlock()
	s := a.screen
	rows := s.Rows()
	col, row := s.Cursor()
	if col != v.Col || row != v.Row || s.Scrolled() != a.scrolled || !slices.Equal(rows, v.Rows) {
		v.Changed = v.Now
	}
	v.Rows, v.Col, v.Row, a.scrolled = rows, col, row, s.Scrolled()
	v.Cols, _ = s.Size()
	v.Before, v.After = s.CursorLine()
	v.Title, v.CursorVisible = s.Title(), s.CursorVisible()
	v.Reports, a.reports = a.reports, nil
	return *v
}

func (a *Agent) spawned() bool { return proc.Descendants(a.cmd.Process.Pid).NewSince(a.children) }

// Started reports whether a process descends from the agent.
func (a *Agent) Started(pid int) bool { return proc.Descendants(a.cmd.Process.Pid).Has(pid) }

// Screen returns the last rows of text that the agent shows.
func (a *Agent) Screen() string {
	a.screenMu.Lock()
	defer a.screenMu.Unlock()
	return bottom(a.screen.Rows())
}

// bottom joins the last rows that hold more than a frame.
func bottom(rows []string) string {
	var kept []string
	for _, row := range rows {
		if row = strings.TrimFunc(text.Line(row), isFrame); row != "" {
			kept = append(kept, row)
		}
	}
	return strings.Join(kept[max(0, len(kept)-shownRows):], "\n")
}

// isFrame reports whether r is a space, or draws a box or a block.
func isFrame(r rune) bool { return r == ' ' || r >= 0x2500 && r <= 0x259f }

// sooner is the shorter of two waits, where 0 is none.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 {
		return b
	}
	return min(a, b)
}
