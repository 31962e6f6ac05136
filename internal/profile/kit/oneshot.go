package kit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goalrun/internal/fault"
	"goalrun/internal/proc"
	"goalrun/internal/text"
	"goalrun/judge"
)

const (
	maxOutput = 4 << 20 // bytes that are kept of each output, from its end
	maxCause  = 2000    // characters of the error output that explain a failure
	endGrace  = time.Second
)

// ErrNoAnswer is Parse's error for output that holds neither an answer nor the
// agent's account of a failure. The exit status and the error output then explain it.
var ErrNoAnswer = errors.New("no answer")

// A Call is one run of an agent's one-shot mode.
type Call struct {
	Argv  []string
	Env   []string // added to goalrun's own
	Stdin string
	// InProject is for an agent that may have its login from the project's
	// settings, and can be told to keep no conversation and offer no tool.
	InProject bool
}

// A OneShot asks a model through the agent's one-shot mode, and so with its
// login. The call runs in a scratch folder: it is no conversation of the
// project's, and cannot reach the run.
type OneShot struct {
	Dir   string // the run's folder, which holds the scratch folder
	Call  func(scratch, system, prompt string) (Call, error)
	Parse func(stdout, stderr string) (judge.Reply, error) // whatever the exit status
}

// Complete is a judge.Complete. Its error is a fault.Fault, or the context's.
func (o OneShot) Complete(ctx context.Context, system, prompt string) (judge.Reply, error) {
	cmd, err := o.command(system, prompt)
	var stdout, stderr ending
	if err == nil {
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		err = proc.Start(cmd)
	}
	if err != nil {
		return judge.Reply{}, fault.Fault{Kind: fault.Fatal, Text: "the agent does not start as a judge: " + err.Error()}
	}
	end := func() { proc.EndTree(cmd.Process.Pid, endGrace) }
	stop := context.AfterFunc(ctx, end)
	_ = proc.Wait(cmd) // the status is read below
	stop()
	end() // whatever it left behind
	if ctx.Err() != nil {
		return judge.Reply{}, ctx.Err()
	}

	reply, err := o.Parse(string(stdout), string(stderr))
	if errors.Is(err, ErrNoAnswer) {
		said := text.Tail(text.Line(string(stdout)+" "+string(stderr)), maxCause)
		err = fmt.Errorf("the agent gave no answer as a judge (%s): %s", cmd.ProcessState, said)
	}
	if _, classified := errors.AsType[fault.Fault](err); err != nil && !classified {
		err = fault.Classify(0, err.Error(), time.Now())
	}
	return reply, err
}

func (o OneShot) command(system, prompt string) (*exec.Cmd, error) {
	scratch := filepath.Join(o.Dir, "scratch")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	call, err := o.Call(scratch, system, prompt)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(call.Argv[0], call.Argv[1:]...)
	if cmd.Path, err = filepath.Abs(cmd.Path); err != nil {
		return nil, err
	}
	if !call.InProject {
		cmd.Dir = scratch
	}
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(call.Stdin), endGrace
	cmd.Env = slices.DeleteFunc(append(cmd.Environ(), call.Env...), func(entry string) bool {
		return strings.HasPrefix(entry, "GOALRUN_SOCKET=") || strings.HasPrefix(entry, "GOALRUN_RUN=")
	})
	return cmd, nil
}

// An ending keeps the end of what is written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	if *e = append(*e, p...); len(*e) > 2*maxOutput {
		*e = append((*e)[:0], (*e)[len(*e)-maxOutput:]...)
	}
	return len(p), nil
}
