package supervisor

import (
	"context"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/proc"
)

const (
	defaultWait  = 30 * time.Minute // for a person, when there is a terminal
	leastForText = time.Minute      // for a person to finish a draft, whatever --wait says
	endGrace     = 2 * time.Second  // between SIGTERM and SIGKILL
	lastSurvey   = 5 * time.Second
)

// ending is what decides when and how the process ends.
type ending struct {
	scripted  bool // it was started with a goal or a verb, so its exit code is the goal's
	hadGoal   bool
	bound     bool      // the goal in hand, or the last one, ends the process
	needSince time.Time // since when a person has been needed
	over      bool
	cutShort  bool
	agentCode int
}

// finished reports whether the process should end now.
func (r *run) finished() bool {
	if r.Exists() {
		r.bound = r.Headless || r.Source == goal.ByFlag
	}
	switch needed := r.bound && (!r.Running() || r.Dialog != "" || r.Held != ""); {
	case !needed:
		r.needSince = time.Time{}
	case r.needSince.IsZero():
		r.needSince = now()
	}
	switch end := r.waitEnds(); {
	case r.over:
	case r.bound && r.Over() && r.Proposed == nil, r.Headless && !r.Exists():
		r.over = true
	case !end.IsZero() && !now().Before(end):
		r.tell(goal.Unanswered{})
		r.over = true
	}
	return r.over
}

// waitEnds is when goalrun stops waiting for a person; zero if it is not waiting, or has no limit.
func (r *run) waitEnds() time.Time {
	if r.needSince.IsZero() {
		return time.Time{}
	}
	wait := defaultWait
	if r.Options.Wait != nil {
		wait = *r.Options.Wait
	} else if r.Headless {
		wait = 0
	}
	if r.Held != "" {
		wait = max(wait, leastForText)
	}
	if key := time.Unix(0, r.lastKey.Load()); key.After(r.needSince) {
		return key.Add(wait)
	}
	return r.needSince.Add(wait)
}

func (r *run) interrupted(why string) {
	r.over, r.cutShort, r.agentCode = true, r.Unfinished(), goal.ExitStopped
	r.tell(goal.Leave{Reason: why})
}

func (r *run) exitCode() int {
	if r.scripted {
		return r.Status.ExitCode()
	}
	return r.agentCode
}

// shutDown is the only way out of a run whose agent was started. It ends the
// jobs and the agent, and gives the terminal back. If the goal was cut short
// by a signal, a limit or an error, it also ends all that the agent started.
func (r *run) shutDown() {
	close(r.inbox.closed)
	r.dropWork()
	if b := r.evidence.begun; b != nil {
		b.cancel()
	}
	var restore []byte
	if a := r.agent.Load(); a != nil {
		a.Close()
		restore, _ = a.Modes()
	}
	r.jobs.Wait()
	if r.console != nil {
		r.console.Close(restore)
	}
	code := r.Status.ExitCode()
	cutShort := r.cutShort || (r.bound || r.scripted) && (code == goal.ExitLimit || code == goal.ExitError)
	if cutShort {
		proc.End(r.runMark(), endGrace)
	}
	r.lastLook()
	if r.hooks.Wait(); cutShort {
		proc.EndDescendants(endGrace)
	}
	r.noteHookFailure()
	if err := r.output.close(); err != nil {
		r.notice("The recording is not whole: " + err.Error())
	}
	_ = r.Journal.SetSocket("") // if it stays, the next resume only sweeps once more
	r.release()
}

// lastLook records what a turn that was never weighed has changed, for the report.
func (r *run) lastLook() {
	if !r.evidence.stale || !r.Unfinished() || r.evidence.begun == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastSurvey)
	defer cancel()
	if _, changes, err := survey(ctx, r.evidence.tracker, r.named(), r.Checks); err == nil {
		r.keep(changes)
		r.announce()
	}
	r.story.save()
}

// release lets go of the terminal, the socket and the journal. A run that never had a goal leaves nothing behind.
func (r *run) release() {
	if r.console != nil {
		r.console.Close(nil)
	}
	if r.server != nil {
		r.server.Close()
	}
	if r.hadGoal {
		r.Journal.Close()
	} else {
		r.Journal.Discard()
	}
}
