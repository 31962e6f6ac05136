// Package generic reads a program of which nothing is known: by its status
// reports if it sends any, and else by its screen, its cursor and its children.
package generic

import (
	"errors"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/profile/kit"
	"goalrun/judge"
)

const (
	patience   = 10                    // times --idle, where the prompt gives no answer
	frameQuiet = 60 * time.Millisecond // for the frame that follows a report, or a prompt, to be whole
	enterGap   = 150 * time.Millisecond
)

// Traits are those of a program with no profile of its own.
var Traits = agent.Traits{
	Name:       "generic",
	Unattended: "start the agent with its own flag for running without questions",
	PlanDir:    ".goalrun/plans",
	Interrupt:  []string{"\x1b", "\x03"},
	Erase:      "\x15",
	EnterGap:   enterGap,
}

type profile struct {
	agent.Setup
	reader
}

// reader is what has been learnt of one process.
type reader struct {
	prompt  prompt
	ready   bool
	inTurn  bool
	entered time.Time // the last Enter that began a turn
	rested  time.Time // when the program was last seen idle and untouched
	busy    time.Time // when a child process was last seen

	report kit.Status
	worked bool // it reported working in this turn
}

// New returns the generic profile.
func New(setup agent.Setup) agent.Profile { return &profile{Setup: setup} }

func (*profile) Traits() agent.Traits { return Traits }

func (p *profile) Command(string) (argv, env []string, err error) {
	p.reader = reader{}
	return p.Args, nil, nil
}

func (p *profile) Judge(model string) (judge.Complete, error) {
	if model == "auto" {
		return nil, errors.New("goalrun cannot borrow this agent's model as the judge: choose one with " +
			"--model PROVIDER/MODEL, with --base-url URL --model NAME, or leave it to the checks with --model none --check CMD")
	}
	return nil, nil
}

func (p *profile) Read(v agent.View) agent.Reading {
	began := p.report.Take(v)
	p.worked = p.worked || began
	if p.ready && p.answered(v) {
		p.entered, began = v.Entered, true
	}
	p.inTurn = p.inTurn || began
	var r agent.Reading
	switch {
	case p.report.Dialog():
		r.State = agent.InDialog
	case p.report.State == "working":
		r = agent.Reading{State: agent.Working, Prompt: agent.Draft}
	case !p.ready:
		r = p.starting(v)
	case p.inTurn:
		r = p.turn(v)
	default:
		r = p.idle(v)
	}
	r.Began = began
	return r
}

// answered reports whether the program has reacted to an Enter that began no turn yet.
func (p *profile) answered(v agent.View) bool {
	return v.Entered.After(p.entered) && (v.Changed.After(v.Entered) || p.worked || !p.inTurn && v.Spawned())
}

func (p *profile) starting(v agent.View) agent.Reading {
	need := p.Idle
	switch said := p.report.State != "" && p.report.State != "clear"; {
	case p.SettlePrompt != nil && p.matches(v), said && couldBePrompt(v):
		need = frameQuiet
	case said:
	case p.SettlePrompt != nil || !couldBePrompt(v):
		need *= patience
	}
	still := v.Still()
	switch {
	case still >= min(need, p.Idle) && dialog(v) && !p.matches(v):
		return agent.Reading{State: agent.InDialog}
	case still < need:
		return agent.Reading{Again: p.next(still, need)}
	case p.SettlePrompt != nil && !p.matches(v), v.Drafting && v.Keyed.After(v.Changed.Add(-p.Idle)):
		return agent.Reading{} // what stands before the cursor is not the prompt alone
	}
	p.ready, p.prompt, p.entered = true, promptOf(v), v.Entered
	if p.inTurn {
		return p.turn(v)
	}
	return p.idle(v)
}

// turn decides whether a turn is over. Silence alone never ends one at once.
func (p *profile) turn(v agent.View) agent.Reading {
	working := func(again time.Duration) agent.Reading {
		return agent.Reading{State: agent.Working, Prompt: agent.Draft, Again: again}
	}
	still, long := v.Still(), patience*p.Idle
	switch {
	case p.worked:
		// The program has said that it is done. Its last frame may still be on the way.
		if since := v.Now.Sub(p.report.Since); min(still, since) < frameQuiet && since < 3*frameQuiet {
			return working(frameQuiet)
		}
	case p.matches(v) && !holdsMessage(v):
		if still < min(frameQuiet, p.Idle) {
			return working(frameQuiet - still)
		}
	case still < p.Idle:
		return working(p.Idle - still)
	case p.prompt.shown() && p.prompt.at(v), v.Drafting && p.prompt.shown() && p.prompt.starts(v):
	case dialog(v):
		return agent.Reading{State: agent.InDialog}
	case v.Spawned():
		p.busy = v.Now
		return working(p.Idle)
	case min(still, v.Now.Sub(p.busy), v.Now.Sub(nextTry(v))) < long:
		return working(p.Idle)
	}
	ending := p.ending(v)
	p.inTurn, p.worked, p.rested = false, false, v.Now
	r := p.idle(v)
	r.State, r.Ending = agent.Idle, ending
	return r
}

// idle says what stands at the prompt between turns.
func (p *profile) idle(v agent.View) agent.Reading {
	r := agent.Reading{State: agent.Idle}
	still, touched := v.Still(), v.Drafting || v.Keyed.After(p.rested)
	switch {
	case !v.Pasted.IsZero() && v.Changed.After(v.Pasted):
		if dialog(v) {
			return agent.Reading{State: agent.InDialog}
		}
		r.Prompt = agent.Draft
	case p.empty(v):
		r.Prompt = agent.Empty
		if v.Changed.After(v.Keyed) {
			p.rested = v.Now
		}
	case v.Drafting || p.prompt.shown() && p.prompt.starts(v):
		r.Prompt = agent.Draft
	case touched:
	case still >= p.Idle && dialog(v):
		r.State = agent.InDialog
	case v.Changed.After(p.rested) && p.report.State == "":
		p.inTurn = true // it went on by itself
		return agent.Reading{State: agent.Working, Prompt: agent.Draft, Again: p.Idle}
	case still < patience*p.Idle:
		r.Again = p.next(still, patience*p.Idle)
	case p.prompt.resembles(v):
		p.prompt, r.Prompt = promptOf(v), agent.Empty
	}
	return r
}

// empty reports whether the cursor sits right behind the prompt, with no draft on either side.
func (p *profile) empty(v agent.View) bool {
	if p.matches(v) && !v.Drafting && !holdsMessage(v) {
		return true
	}
	return p.prompt.at(v) && (!v.Drafting || p.prompt.shown() && p.prompt.nothingAfter(v))
}

func (p *profile) matches(v agent.View) bool {
	return p.SettlePrompt != nil && (p.SettlePrompt.MatchString(v.Before) || p.SettlePrompt.MatchString(trimEnd(v.Before+v.After)))
}

// next is how long until the screen has been still for --idle or, past that, for need.
func (p *profile) next(still, need time.Duration) time.Duration {
	if still < p.Idle {
		need = min(need, p.Idle)
	}
	return need - still
}
