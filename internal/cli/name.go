package cli

import (
	"errors"
	"fmt"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/workspace"
)

// named starts a run that has a --name, so that the same line is safe to run again.
func (in invocation) named(project journal.Project, o journal.Options) (int, error) {
	j, err := claim(project, o, nil)
	if err != nil {
		return 0, err
	}
	was := j.Record.Options
	s, _, _ := goal.Step(j.Record.State, time.Now(), goal.Recovered{})
	same := s.Exists() && s.Source == goal.ByFlag && was.Goal == o.Goal && was.Plan == o.Plan
	if same {
		s, _, _ = goal.Step(s, time.Now(), goal.Reflagged{Was: was.Settings, Now: o.Settings})
	}
	switch {
	case s.Status == goal.None:
		j.Record.Options, j.Record.State = o, goal.New(o.Settings)
		return in.supervise(j, opening(o)...)
	case same && s.Status == goal.Done:
		if code, settled := in.stillDone(j, s, o.CheckTimeout); settled {
			j.Close()
			return code, nil
		}
	case same && s.Status == goal.Budget && s.Exhausted():
		j.Close()
		newProgress(in.Bool("json"), true).end(s.Summary(j.ID, time.Now()))
		return goal.ExitLimit, nil
	case same:
		if was.Profile != o.Profile {
			j.Record.Session = ""
		}
		j.Record.Options, j.Record.State = o, s
		return in.supervise(j, goal.Resume{})
	}
	if j, err = claim(project, o, j); err != nil {
		return 0, err
	}
	return in.supervise(j, opening(o)...)
}

// claim takes the newest run of a name. If there is none, or it is outdated, it makes one.
func claim(project journal.Project, o journal.Options, outdated *journal.Journal) (*journal.Journal, error) {
	unlock, err := project.LockNames()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if outdated != nil {
		defer outdated.Close()
		return project.Create(o)
	}
	run, found, err := project.Named(o.Name)
	if err != nil {
		return nil, err
	} else if !found {
		return project.Create(o)
	}
	j, err := run.Open()
	if errors.Is(err, journal.ErrLive) {
		err = fmt.Errorf("the run named %q is live: follow it with `goalrun log -f --run %s`, or stop it first", o.Name, run.ID)
	}
	return j, err
}

// stillDone runs a done goal's checks again. Unless one fails, that settles the exit code.
func (in invocation) stillDone(j *journal.Journal, s goal.State, timeout time.Duration) (code int, settled bool) {
	ctx, stop := untilSignal()
	defer stop()
	out := newProgress(in.Bool("json"), true)
	for _, command := range s.Checks {
		result := workspace.RunCheck(ctx, j.Record.Dir, command, timeout, nil)
		if ctx.Err() != nil {
			s.Status, s.Reason, s.Verified = goal.Stopped, "its checks were interrupted", false
			break
		}
		out.note(goal.Note{Event: "check", Command: command, Passed: &result.Passed, Summary: result.Summary})
		if !result.Passed {
			out.note(goal.Note{Event: "notice", Text: "Run " + j.ID + " was done, but its check fails now, so a new run starts."})
			out.flush()
			return 0, false
		}
		s.Verified = true
	}
	out.end(s.Summary(j.ID, time.Now()))
	return s.Status.ExitCode(), true
}
