package supervisor

import (
	"context"
	"errors"

	"goalrun/internal/agent"
	"goalrun/internal/goal"
	"goalrun/plan"
)

// work is the job of the turn in hand. It is dropped when the state moves on.
type work struct {
	turn   int
	cancel context.CancelFunc
	due    *goal.Send // a message that has no agent to go to yet
	stamp  string     // of the plan file, before the agent was asked to write it
}

func (r *run) dropWork() {
	if r.cancel != nil {
		r.cancel()
	}
	r.turn, r.cancel, r.due = r.Turn, nil, nil
}

// job runs f beside the loop, until the state moves on.
func (r *run) job(f func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	r.dropWork()
	r.cancel = cancel
	r.jobs.Go(func() { f(ctx) })
}

// report hands a job's result to the state machine, which drops a stale one.
func (r *run) report(e goal.Event) { r.inbox.post(func() { r.tell(e) }) }

func (r *run) send(e goal.Send) {
	if e.Kind == goal.KindPlanning {
		r.stamp = plan.Stamp(r.PlanPath)
	}
	r.due = &e
	r.deliver()
}

// deliver starts to type the message that is due, if there is an agent.
func (r *run) deliver() {
	a := r.agent.Load()
	if a == nil || r.due == nil {
		return
	}
	e, begun := *r.due, r.evidence.begun
	r.job(func(ctx context.Context) {
		if !begun.wait(ctx) {
			return
		}
		err := a.Type(ctx, agent.Letter{
			Text:   e.Text,
			Held:   func(waitingFor string) { r.report(goal.Held{Turn: e.Turn, For: waitingFor}) },
			Commit: func() (ok bool) { return r.inbox.ask(func() { ok = r.commit(e) }) && ok },
		})
		switch {
		case errors.Is(err, agent.ErrStuck):
			r.inbox.post(func() { r.unstick(a, e) })
		case err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, agent.ErrGone):
			r.report(goal.Fail{Turn: e.Turn, Reason: r.masker.Mask(err.Error())})
		}
	})
}

// unstick gets past a dialog that outlasts its turn, without answering it.
func (r *run) unstick(a *agent.Agent, e goal.Send) {
	if r.agent.Load() == a && e.Turn == r.Turn {
		r.due = &e
		r.notice("The agent still shows the dialog of its failed turn, so it is started again on the same conversation.")
		r.restart()
	}
}

// commit decides, at the last moment, whether a message is typed. No turn starts that could not be judged.
func (r *run) commit(e goal.Send) bool {
	if err := r.judgeable(r.State); err != nil {
		r.tell(goal.Fail{Turn: e.Turn, Reason: err.Error()})
		return false
	}
	if r.step(goal.Typing(e)) != nil {
		return false
	}
	r.story.typed(e.Text)
	return true
}

func (r *run) readPlan(turn int) {
	path, stamp, said := r.PlanPath, r.stamp, r.masker.Mask(r.story.said)
	r.job(func(context.Context) {
		p, err := plan.Read(path, stamp)
		r.report(goal.PlanRead{Turn: turn, Plan: p, Err: err, Said: said})
	})
}
