package gemini

import (
	"time"

	"goalrun/internal/agent"
)

const (
	startQuiet  = 300 * time.Millisecond // once it has loaded
	resumeQuiet = 3 * time.Second        // for "Resuming session" to show
	loadQuiet   = 15 * time.Second       // where nothing shows that it has loaded
	endQuiet    = 100 * time.Millisecond // the title says Ready between two queued messages
	doubt       = 2 * time.Second        // for the record to bear out what the screen shows
	recordPoll  = 200 * time.Millisecond
)

// reader is what has been learnt of one process.
type reader struct {
	resuming bool // it is yet to load an earlier conversation
	loaded   bool
	ready    bool

	busy  bool
	since time.Time // when busy last changed

	began   time.Time // of the turn; zero between turns
	ours    bool      // its message is goalrun's
	rested  time.Time // when the last turn ended
	escaped time.Time // the last Esc that was seen
}

func (p *profile) Read(v agent.View) agent.Reading {
	s := see(v)
	failed := failure(s.box, v.Now)
	if busy := s.busy && failed == nil; busy != p.busy {
		p.busy, p.since = busy, v.Now
	}
	// Gemini CLI is busy with its own commands too, and those are no turns.
	unsure := p.busy || v.Now.Sub(p.since) < doubt && p.since.After(p.rested)
	if p.began.IsZero() {
		p.record.turn = turn{}
		p.ours = !v.Pasted.IsZero() && !v.Entered.Before(v.Pasted)
	}
	p.loaded, p.resuming = p.loaded || s.header || s.resuming, p.resuming && !s.resuming
	news := p.record.read(v, unsure || p.ours || !p.began.IsZero(), p.ours)
	r := agent.Reading{Prompt: s.prompt}
	if p.began.IsZero() && (news || p.busy && (p.ours || p.record.Lost() || v.Now.Sub(p.since) >= doubt)) {
		p.began, p.ready, r.Began = v.Now, true, true
	}
	inTurn, escape := !p.began.IsZero(), v.Escaped.After(p.escaped)
	p.escaped = v.Escaped

	switch {
	case failed != nil:
		// The turn is over, but only an answer would bring the prompt back.
		r.State, r.Stuck, r.Ending.Fault = agent.Idle, true, failed
		if inTurn {
			p.began, p.rested = time.Time{}, v.Now
		} else if escape {
			p.record.Post(agent.Escape{}) // it closes nothing here
		}
	case s.box != "" && !inTurn && p.ready && v.Keyed.After(p.rested):
		r.State = agent.Idle // a picker that the person opened
	case s.box != "" && (offers().MatchString(s.box) || v.Still() >= doubt):
		// A frame that is half drawn may end in a tool's box, which offers nothing.
		r.State, r.Dialog = agent.InDialog, s.box
	case inTurn:
		p.turn(v, &r)
	case !p.ready:
		p.starting(v, s, &r)
	default:
		r.State = agent.Idle
		if s.resuming || p.busy && r.Prompt == agent.Empty {
			r.Prompt = agent.NoPrompt
		}
	}
	if unsure && !inTurn || s.box != "" && v.Still() < doubt {
		r.Again = recordPoll
	}
	return r
}

// starting distrusts the first prompt. It is drawn before the trust dialog takes
// its place, and on a busy machine what is typed there answers that dialog.
func (p *profile) starting(v agent.View, s sight, r *agent.Reading) {
	need := startQuiet
	switch {
	case !p.loaded:
		need = loadQuiet
	case p.resuming:
		need = resumeQuiet
	}
	switch {
	case s.prompt == agent.NoPrompt || s.resuming:
	case v.Still() < need:
		r.Again = need - v.Still()
	default:
		p.ready, p.rested, r.State = true, v.Now, agent.Idle
	}
}

// turn ends a turn once the screen has stopped being busy: at once if the record agrees.
func (p *profile) turn(v agent.View, r *agent.Reading) {
	r.State = agent.Working
	if p.busy {
		return
	}
	t, need := p.record.turn, doubt
	if t.over {
		need = endQuiet
	}
	if wait := need - min(v.Now.Sub(p.since), v.Now.Sub(p.began)); wait > 0 {
		r.Again = min(wait, recordPoll)
		return
	}
	// To refuse a command in its dialog cancels the turn, as Esc does.
	r.State, r.Ending = agent.Idle, agent.Settled{Interrupted: t.cancelled && v.Keyed.After(p.began), Fault: t.fault}
	if p.ours && !v.Escaped.After(p.began) {
		p.record.Verify()
	}
	if p.record.Lost() {
		r.Ending.Fault = shownError(v)
	}
	p.began, p.rested = time.Time{}, v.Now
}
