// Package supervisor is the loop of one run. One goroutine owns the state;
// everything else reaches it through its inbox, and never waits for it to wait.
//
//	agent, profile --- events ---+               +-- Send ------ type    \
//	console ---------- lines ----+-> inbox ->    +-- Check ----- checks   | jobs, whose results
//	socket ----------- verbs ----+   goal.Step --+-- Judge ----- judge    | come back to the inbox
//	timer ------------ ticks ----+   journal     +-- ReadPlan -- plan    /
//	                                             +-- Note ------ screen, --json, --notify
package supervisor

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/console"
	"goalrun/internal/control"
	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/text"
)

// maxNap bounds a timer, since timers stand still while a laptop sleeps and deadlines do not.
const maxNap = 30 * time.Second

// Config says what to run.
type Config struct {
	Journal  *journal.Journal // Run closes it
	Opening  []goal.Event     // the goal, or the verb, that the run starts with
	Headless bool
	Note     func(goal.Note) // is told each step that the screen does not show, and must not block
}

// A run is the loop's state. Only the loop touches it, but for the fields up
// to the blank line, which are fixed or safe to share.
type run struct {
	Config
	inbox   inbox
	masker  text.Masker
	server  *control.Server
	profile agent.Profile
	traits  agent.Traits
	native  agent.Native     // nil unless the agent has goalrun's interface inside it
	console *console.Console // nil when headless
	output  *output
	agent   atomic.Pointer[agent.Agent] // nil between two processes
	lastKey atomic.Int64                // Unix nanoseconds
	story   *story
	jobs    sync.WaitGroup
	hooks   sync.WaitGroup // --notify commands
	hookErr atomic.Pointer[error]

	journal.Record
	work     // of the turn in hand
	process  // the agent's
	display  // what the person is shown
	ending   // when and how the process ends
	evidence evidence
	saved    string   // the goal as it was last stored with the conversation
	told     string   // the status that --notify was last told
	notices  []string // of the latest step
}

// Run runs the agent until the process should end, and returns the goal's
// last state and the exit code. An error means that no agent was started.
// When ctx ends, so does the run, as it does on a signal.
func Run(ctx context.Context, c Config) (goal.Summary, int, error) {
	r := &run{Config: c, Record: c.Journal.Record, inbox: newInbox()}
	r.scripted, r.hadGoal = len(c.Opening) > 0, r.Status != goal.None
	if err := r.open(); err != nil {
		r.release()
		return goal.Summary{}, goal.ExitUsage, err
	}
	r.loop(ctx)
	r.shutDown()
	return r.summary(), r.exitCode(), nil
}

func (r *run) loop(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var hungUp <-chan struct{}
	if r.console != nil {
		hungUp = r.console.Gone()
	}
	for !r.finished() {
		r.show()
		timer.Stop()
		if at := earliest(r.Deadline(), r.waitEnds(), r.nextShow()); !at.IsZero() {
			timer.Reset(min(at.Sub(now()), maxNap))
		}
		select {
		case <-r.inbox.ready:
			r.inbox.next()()
		case <-timer.C:
			r.tell(goal.Tick{Heard: r.story.heard()})
		case <-ctx.Done():
			r.interrupted(context.Cause(ctx).Error())
		case <-hungUp:
			r.interrupted("the terminal has gone")
		}
	}
}

// step is the only way that the state changes. What is recorded comes before what is done.
func (r *run) step(e goal.Event) error {
	r.notices = nil
	next, effects, err := goal.Step(r.State, now(), e)
	if err != nil {
		return err
	}
	before := r.State
	r.State, r.hadGoal = next, r.hadGoal || next.Exists()
	if r.turn != r.Turn {
		r.dropWork()
	}
	if err := r.record(effects); err != nil {
		if _, untyped := e.(goal.Typing); untyped {
			r.State = before
		}
		return r.unrecorded(effects, err)
	}
	for _, effect := range effects {
		r.carryOut(effect)
	}
	r.saveBranch()
	return nil
}

// tell steps with an event that has nobody to hear a refusal.
func (r *run) tell(e goal.Event) { _ = r.step(e) }

// record journals a step. Checks and verdicts can be had again, so it waits
// for the disk only before a message, and for what a person will rely on.
func (r *run) record(effects []goal.Effect) error {
	var notes []goal.Note
	durable := false
	for _, effect := range effects {
		if n, ok := effect.(goal.Note); ok {
			notes = append(notes, n)
			durable = durable || n.Event == "message" || n.Event == "status" || n.Event == "notice"
		}
	}
	if err := r.Journal.Append(r.Record, notes); err != nil || !durable {
		return err
	}
	return r.Journal.Sync()
}

// unrecorded ends a goal whose journal cannot be written: no message goes out that a resume would not know of.
func (r *run) unrecorded(effects []goal.Effect, cause error) error {
	err := fmt.Errorf("the journal cannot be written (%w): make room, then resume", cause)
	if r.Running() {
		r.State, effects, _ = goal.Step(r.State, now(), goal.Fail{Reason: err.Error()})
		r.dropWork()
	} else if len(effects) > 0 {
		effects = append(effects, goal.Note{Event: "notice", Text: err.Error()})
	}
	for _, effect := range effects {
		if n, ok := effect.(goal.Note); ok {
			r.note(n)
		}
	}
	return err
}

func (r *run) carryOut(effect goal.Effect) {
	switch e := effect.(type) {
	case goal.Note:
		r.note(e)
	case goal.Send:
		r.send(e)
	case goal.Steer:
		r.native.Steer(string(e.Kind), e.Text)
	case goal.Begin:
		r.begin(true)
	case goal.Check:
		r.check(e.Turn)
	case goal.Judge:
		r.judge(e.Turn)
	case goal.ReadPlan:
		r.readPlan(e.Turn)
	case goal.Interrupt:
		if a := r.agent.Load(); a != nil {
			a.Interrupt()
		}
	case goal.Restart:
		r.restart()
	case goal.Forget:
		if err := r.Journal.Forget(e.ID); err != nil {
			r.notice(err.Error())
		}
	}
}

func (r *run) summary() goal.Summary { return r.Summary(r.Journal.ID, now()) }

// now is the wall clock, which goes on while the machine sleeps.
func now() time.Time { return time.Now().Round(0) }

// earliest returns the first of the times that are set.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
