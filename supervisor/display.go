package supervisor

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/text"
)

const (
	sayFor     = 15 * time.Second // that an answer stays in the panel, if no key comes first
	countdown  = time.Second
	statusStep = time.Minute // of the time in the status line

	// heading parts goalrun's words from the agent's.
	heading = "──── goalrun ────"
)

// display is what the person is shown inside the agent, or in the panel below it.
type display struct {
	shown     []string
	unsure    bool     // the agent has changed conversation, and may show anything
	saying    []string // in the panel, until the next key
	sayUntil  time.Time
	sayingNow atomic.Bool // for the keyboard's goroutine
}

// announce records and tells notes that no step of the goal made.
func (r *run) announce(notes ...goal.Note) {
	_ = r.Journal.Append(r.Record, notes) // the next step reports a journal that cannot be written
	for _, n := range notes {
		r.note(n)
	}
}

func (r *run) notice(message string) { r.announce(goal.Note{Event: "notice", Text: message}) }

// note tells a step to whoever follows the run.
func (r *run) note(n goal.Note) {
	if r.Headless || r.over {
		r.Note(n)
	}
	switch n.Event {
	case "notice":
		r.notices = append(r.notices, n.Text)
		r.say(n.Text)
	case "status":
		r.notify()
		if r.native != nil && !r.Running() && r.Question() == nil && n.Status != goal.None {
			r.say(n.String())
		}
	case "error":
		if r.native != nil || n.Until.IsZero() { // else the panel has it
			r.say(n.String())
		}
	case "plan":
		if r.Settings.Yes {
			r.say(n.String())
		}
	}
}

// say shows an answer or a notice.
func (r *run) say(lines ...string) {
	message := text.Clean(strings.Join(lines, "\n"))
	if r.native != nil {
		r.native.Notify(message)
	} else if r.console != nil {
		r.saying, r.sayUntil = strings.Split(message, "\n"), now().Add(sayFor)
		r.sayingNow.Store(true)
	}
}

func (r *run) unsay() { r.saying, r.sayUntil = nil, time.Time{} }

// show brings the status line up to date.
func (r *run) show() {
	if r.console == nil {
		return
	}
	if !now().Before(r.sayUntil) {
		r.unsay()
	}
	status, words := r.StatusLine(now()), slices.Concat(r.saying, r.Question())
	if len(words) > 0 {
		words = slices.Insert(words, 0, heading)
	}
	lines := words
	switch {
	case status != "":
		lines = append(lines, status)
	case len(lines) > 0: // the last line is cut to one row, which an answer must not be
		lines = append(lines, "no goal · any key closes this")
	}
	r.console.Ask(r.Asking())
	switch {
	case slices.Equal(lines, r.shown) && !r.unsure:
	case r.native != nil:
		r.native.Show(status, words)
	default:
		r.console.Panel(lines)
	}
	r.shown, r.unsure = lines, false
}

// nextShow is when the display changes with no other cause.
func (r *run) nextShow() time.Time {
	switch {
	case r.console == nil || !r.Running():
		return r.sayUntil
	case r.Until.IsZero():
		return earliest(r.sayUntil, now().Add(statusStep))
	default:
		return now().Add(countdown)
	}
}
