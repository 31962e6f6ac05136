package supervisor

import (
	"context"
	"slices"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/workspace"
)

// evidence is what is known of the project.
type evidence struct {
	tracker *workspace.Tracker
	begun   *baseline
	mark    string // the project's fingerprint after the last checks; empty before the first
	changes workspace.Changes
	stale   bool   // the agent has worked since changes was taken
	trouble string // the last that the person was told of
}

// A baseline is the project at a goal's start, which takes a while to note.
type baseline struct {
	done   chan struct{}
	cancel context.CancelFunc
	mark   string // once done
}

// wait reports whether the baseline, if there is one, is taken before ctx ends.
func (b *baseline) wait(ctx context.Context) bool {
	if b != nil {
		select {
		case <-b.done:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// begin notes how the project stands. A goal that is not new keeps the baseline that it has.
func (r *run) begin(isNew bool) {
	ctx, cancel := context.WithCancel(context.Background())
	b, before := &baseline{done: make(chan struct{}), cancel: cancel}, r.evidence.begun
	tracker, objective := r.evidence.tracker, r.named()
	r.evidence = evidence{tracker: tracker, begun: b}
	r.story.begin()
	if isNew {
		r.Changes = journal.Changes{}
	}
	r.jobs.Go(func() {
		defer close(b.done)
		defer cancel()
		if before != nil {
			before.cancel()
			<-before.done
		}
		var err error
		if !isNew {
			_, err = tracker.Changes(ctx, objective, nil)
		}
		if isNew || err != nil && ctx.Err() == nil {
			err = tracker.Begin(ctx, objective)
		}
		if err == nil {
			b.mark, err = tracker.Mark(ctx)
		}
		r.complain(ctx, err)
	})
}

// named is all the text that may name files for the judge to see.
func (r *run) named() string { return r.Objective + "\n" + r.Intent + "\n" + r.PlanPath }

// check looks at the project before the checks run, so that what they write is no progress.
func (r *run) check(turn int) {
	ev, objective, commands := r.evidence, r.named(), r.Checks
	dir, timeout, env := r.Dir, r.Options.CheckTimeout, environ(r.runMark())
	r.job(func(ctx context.Context) {
		if !ev.begun.wait(ctx) {
			return
		}
		if ev.mark == "" && ev.begun != nil {
			ev.mark = ev.begun.mark
		}
		mark, changes, err := survey(ctx, ev.tracker, objective, commands)
		r.complain(ctx, err)
		checked := goal.Checked{Turn: turn, Progress: mark != ev.mark, Warnings: changes.Warnings}
		for _, command := range commands {
			result := workspace.RunCheck(ctx, dir, command, timeout, env)
			checked.Results = append(checked.Results, goal.Result{Command: command, Passed: result.Passed, Summary: result.Summary, Output: result.Output})
		}
		if len(commands) > 0 {
			mark, _ = ev.tracker.Mark(ctx) // the next survey complains of what fails here
		}
		r.inbox.post(func() {
			if turn != r.Turn {
				return
			}
			r.evidence.mark = mark
			r.keep(changes)
			checked.Progress = r.story.takeProgress() || checked.Progress
			r.tell(checked)
		})
	})
	r.story.save()
}

func survey(ctx context.Context, t *workspace.Tracker, objective string, checks []string) (mark string, changes workspace.Changes, err error) {
	if mark, err = t.Mark(ctx); err == nil {
		changes, err = t.Changes(ctx, objective, checks)
	}
	return mark, changes, err
}

func (r *run) keep(c workspace.Changes) {
	r.evidence.changes, r.evidence.stale = c, false
	r.Changes = journal.Changes{Added: c.Added, Edited: c.Edited, Deleted: c.Deleted, Commits: c.Commits}
	r.Warnings = slices.Clone(c.Warnings)
}

// complain says, once, that the project cannot be read. The goal goes on with less evidence.
func (r *run) complain(ctx context.Context, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	r.inbox.post(func() {
		if r.evidence.trouble != err.Error() {
			r.evidence.trouble = err.Error()
			r.notice("The judge cannot be shown what has changed: " + err.Error())
		}
	})
}
