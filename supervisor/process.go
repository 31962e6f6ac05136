package supervisor

import (
	"fmt"
	"os"

	"goalrun/internal/agent"
	"goalrun/internal/goal"
	"goalrun/internal/proc"
)

// The size of the agent's terminal when there is no real one.
const headlessCols, headlessRows = 120, 40

// process is what the loop knows of the agent's process.
type process struct {
	ready     bool // it has reached its prompt
	everReady bool // it, or one before it, has
}

// host is the run as the agent and its profile see it.
type host struct{ r *run }

func (h host) Post(e agent.Event) { h.r.inbox.post(func() { h.r.hear(e) }) }

func (h host) Ask(e agent.Event) (taken bool) {
	return h.r.inbox.ask(func() { taken = h.r.hear(e) }) && taken
}

func (h host) Look() {
	if a := h.r.agent.Load(); a != nil {
		a.Look()
	}
}

func (h host) Socket() string { return h.r.server.Path() }

func (r *run) size() (cols, rows int) {
	if r.console == nil {
		return headlessCols, headlessRows
	}
	return r.console.Size()
}

func (r *run) start() {
	c := agent.Config{
		Profile: r.profile, Session: r.Session, Env: environ(r.runMark(), r.agentMark()),
		Dir: r.Journal.Path(), Output: r.output, Post: host{r}.Post,
	}
	c.Cols, c.Rows = r.size()
	if r.console != nil {
		c.Keyboard = r.console
	} else if term := os.Getenv("TERM"); term == "" || term == "dumb" { // as under cron
		c.Env = append(c.Env, "TERM=xterm-256color")
	}
	if r.native == nil {
		c.Line = r.story.seen
	}
	r.ready = false
	a, err := agent.Start(c)
	if err != nil {
		r.lose(goal.ExitError, err.Error())
		return
	}
	r.agent.Store(a)
	r.resize(r.size()) // it may have changed while there was no agent to tell
	r.deliver()
}

// restart ends the agent and all that it started, since a tool call that
// outlives its agent would work against the next one.
func (r *run) restart() {
	old := r.agent.Swap(nil)
	if old == nil {
		return
	}
	r.jobs.Go(func() {
		old.Close()
		if restore, _ := old.Modes(); r.console != nil {
			_, _ = r.console.Write(restore) // a terminal that has gone is noticed by its reader
		}
		proc.End(r.agentMark(), endGrace)
		r.inbox.post(r.start)
	})
}

// hear deals with an event of the agent, and reports whether it was an Input that goalrun took.
func (r *run) hear(event agent.Event) (taken bool) {
	switch e := event.(type) {
	case agent.Ready:
		r.ready, r.everReady = true, true
	case agent.Started:
		r.evidence.stale = true
		r.tell(goal.Started{})
	case agent.Settled:
		r.settled(e)
	case agent.Dialog:
		if e.Text != "" && r.Headless {
			e.Text += "\nTo run unattended: " + r.traits.Unattended
		}
		r.tell(goal.Dialog{Text: r.masker.Mask(e.Text)})
	case agent.Exited:
		r.exited(e)
	case agent.Said, agent.Called:
		r.story.add(e)
	case agent.Used:
		r.tell(goal.Used{Tokens: e.Tokens, Cached: e.Cached})
	case agent.Session:
		r.Session = e.ID
		r.announce()
	case agent.NoRecord:
		if r.story.fromRecord {
			r.story.fromRecord = false
			r.notice("The judge reads the screen from now on, and tokens are estimated: " + e.Why)
		}
	case agent.Input:
		return r.input(e.Text)
	case agent.Command:
		r.typed(e.Line)
	case agent.Escape:
		r.tell(goal.Leave{Reason: "you pressed Esc"})
	case agent.Leaving:
		r.tell(goal.Leave{Reason: "you left the conversation"})
	case agent.Switched:
		r.switched(e)
	}
	return false
}

func (r *run) settled(e agent.Settled) {
	if tokens := r.story.endTurn(); tokens > 0 {
		r.Busy = false // so that a budget which this spends is not steered into a turn that is over
		r.tell(goal.Used{Tokens: tokens, Estimated: true})
	}
	if e.Fault != nil {
		f := *e.Fault
		f.Text, e.Fault = r.masker.Mask(f.Text), &f
	}
	r.tell(goal.Settled(e))
}

func (r *run) exited(e agent.Exited) {
	screen := ""
	if e.Screen != "" {
		screen = "; its screen:\n" + r.masker.Mask(e.Screen)
	}
	refused := !r.ready && e.Code <= 128 // it was not killed: it would not start
	switch {
	case e.Quit || !r.Running():
		r.tell(goal.Leave{Reason: "you quit the agent"})
		r.lose(e.Code, "")
		return
	case refused && r.Session != "":
		r.Session = ""
		r.notice("The agent did not take up its earlier conversation, so it starts a new one.")
	case refused && !r.everReady:
		r.lose(e.Code, fmt.Sprintf("the agent %s before it showed a prompt: goalrun needs its interactive mode, so leave out flags such as -p%s", e.How, screen))
		return
	case refused:
		e.How += screen
	}
	if r.tell(goal.Died{How: e.How}); !r.Running() {
		r.lose(e.Code, "")
	}
}

// lose ends a run that has no agent any more.
func (r *run) lose(code int, reason string) {
	r.agentCode, r.over = code, true
	if reason != "" && !r.Running() {
		r.notice(reason)
	}
	r.tell(goal.Fail{Reason: reason})
}
