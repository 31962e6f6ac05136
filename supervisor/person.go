package supervisor

import (
	"strings"
	"time"

	"goalrun/internal/console"
	"goalrun/internal/goal"
)

// keyboard connects the person's terminal to whichever agent process there is.
func (r *run) keyboard() console.Hooks {
	return console.Hooks{
		Send: func(p []byte) {
			if a := r.agent.Load(); a != nil {
				a.Send(p)
			}
		},
		Key: r.key,
		AtPrompt: func() bool {
			a := r.agent.Load()
			return a != nil && a.Listening()
		},
		Line: func(line string) {
			r.touch()
			r.inbox.post(func() { r.line(line) })
		},
		Resize: r.resize,
	}
}

// touch notes that the person is there.
func (r *run) touch() { r.lastKey.Store(time.Now().UnixNano()) }

func (r *run) key(k console.Key) {
	r.touch()
	if r.sayingNow.Swap(false) {
		r.inbox.post(r.unsay)
	}
	a := r.agent.Load()
	switch {
	case a == nil:
	case k.Kind == console.Enter:
		a.PressedEnter(k.Text)
	case k.Kind == console.Escape:
		a.PressedEscape()
	case k.Kind == console.Interrupt:
		a.PressedInterrupt()
	case k.Kind == console.Suspend:
		go a.Suspend(func() { r.console.Suspend(a.Modes()) })
	default:
		a.Pressed()
	}
}

func (r *run) resize(cols, rows int) {
	r.output.resize(cols, rows)
	if a := r.agent.Load(); a != nil {
		a.Resize(cols, rows)
	}
}

// line takes what was entered on goalrun's own line.
func (r *run) line(line string) {
	r.unsay()
	if rest, ok := strings.CutPrefix(line, "/goal"); ok {
		r.typed(rest)
	} else if err := r.step(goal.Reply{Text: line}); err != nil {
		r.say("goalrun: " + err.Error())
	}
}

// typed takes what followed /goal.
func (r *run) typed(line string) {
	switch c := goal.Parse(line); {
	case c.Verb == "status" && !r.Exists():
		r.say("There is no goal. Set one with /goal TEXT, or see /goal help.")
	case c.Verb == "status":
		r.say(r.summary().Lines()...)
	case c.Verb == "help":
		r.say(goal.Help()...)
	case c.Verb == "plan" && c.Arg == "":
		r.say("Usage: /goal plan INTENT, or /goal plan @FILE. The agent writes a plan, and you confirm it.")
	default:
		if err := r.command(c); err != nil {
			r.say("goalrun: " + err.Error())
		}
	}
}

// input takes the person's message to the agent, and reports whether it was for goalrun instead.
func (r *run) input(message string) (taken bool) {
	if r.native == nil || !r.Asking() {
		r.tell(goal.Message{Text: message})
		return false
	}
	if err := r.step(goal.Reply{Text: message}); err != nil {
		r.say("goalrun: " + err.Error())
	}
	return true
}
