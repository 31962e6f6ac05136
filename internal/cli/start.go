package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/term"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/supervisor"
)

// start is goalrun with no verb.
func start(in invocation) (int, error) {
	o, err := in.options()
	if err != nil {
		return 0, err
	}
	if o.Goal == "" && in.headless() {
		return 0, errors.New("with no terminal, nobody can type /goal: give one with --goal, --goal-file or --plan")
	}
	project, err := journal.Here()
	if err != nil {
		return 0, err
	}
	if o.Name != "" {
		return in.named(project, o)
	}
	j, err := project.Create(o)
	if err != nil {
		return 0, err
	}
	return in.supervise(j, opening(o)...)
}

// opening is the goal that the flags give, if any.
func opening(o journal.Options) []goal.Event {
	if o.Goal == "" {
		return nil
	}
	return []goal.Event{goal.Set{ID: rand.Text(), Source: goal.ByFlag, Text: o.Goal, Plan: o.Plan}}
}

func (in invocation) headless() bool {
	return in.Bool("headless") || in.Bool("json") || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd()))
}

// supervise runs a run's agent in the foreground, and closes the journal.
func (in invocation) supervise(j *journal.Journal, events ...goal.Event) (int, error) {
	ctx, stop := untilSignal()
	defer stop()
	out := newProgress(in.Bool("json"), in.headless())
	summary, code, err := supervisor.Run(ctx, supervisor.Config{Journal: j, Opening: events, Headless: in.headless(), Note: out.note})
	if err != nil {
		return 0, err
	}
	stop() // a reader that has stalled must not make goalrun deaf
	out.end(summary)
	return code, nil
}

// heeded is worked out before any signal is caught, which would hide that it was ignored.
var heeded = append(slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)

// untilSignal returns a context that ends on a signal, but for those that
// goalrun was told to ignore, as by nohup. A closed stdout ends nothing.
// What ends nothing is caught all the same: the agent would inherit an ignored
// signal, and then be deaf to Ctrl-C and to the closing of its terminal.
func untilSignal() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGINT, syscall.SIGHUP)
	return signal.NotifyContext(context.Background(), heeded...)
}

// restart starts the agent of a run that has ended, in the run's own folder and with its own flags.
func (in invocation) restart(j *journal.Journal, e goal.Event) (int, error) {
	r := &reader{in: in}
	if wait := r.wait(); wait != nil {
		j.Record.Options.Wait = wait
	}
	if err := errors.Join(os.Chdir(j.Record.Dir), os.Setenv("PWD", j.Record.Dir)); err != nil {
		r.refuse(fmt.Errorf("the run's project is gone (%w): put it back, or start a new run", err))
	}
	if r.err != nil {
		j.Close()
		return 0, r.err
	}
	if _, resumes := e.(goal.Resume); resumes && unbegun(j.Record) {
		return in.supervise(j, opening(j.Record.Options)...)
	}
	return in.supervise(j, e)
}

// unbegun reports whether a run crashed before it could record the goal that its flags gave.
func unbegun(r journal.Record) bool { return r.Status == goal.None && r.Options.Goal != "" }
