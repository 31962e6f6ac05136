package supervisor

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/proc"
)

const notifyWithin = 30 * time.Second

// notify runs --notify if the goal has just ended, or needs a person.
func (r *run) notify() {
	s := r.summary()
	state := r.ID + string(s.Status) + s.Reason
	if r.Running() && r.Dialog == "" || s.Status == goal.None {
		state = ""
	}
	again := state == r.told
	if r.told = state; again || state == "" || r.Options.Notify == "" {
		return
	}
	event, _ := json.Marshal(goal.Outcome{Event: "status", Time: time.Now(), Summary: s}) // it holds only text and numbers
	dir, command := r.Dir, r.Options.Notify
	r.hooks.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), notifyWithin)
		defer cancel()
		if err := proc.Shell(ctx, dir, command, environ(), bytes.NewReader(append(event, '\n')), nil); err != nil {
			r.hookErr.Store(&err)
			r.inbox.post(r.noteHookFailure)
		}
	})
}

func (r *run) noteHookFailure() {
	if err := r.hookErr.Swap(nil); err != nil {
		r.notice("The --notify command failed: " + (*err).Error())
	}
}
