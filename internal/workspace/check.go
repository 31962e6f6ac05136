package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"goalrun/internal/proc"
	"goalrun/internal/text"
)

const (
	// outputChars is how much of a check's output is kept.
	outputChars = 8000
	// outputWindow is the raw bytes that those are taken from, escapes included.
	outputWindow = 128 << 10
)

// A Result is the outcome of one check.
type Result struct {
	Command string
	Passed  bool
	Summary string // such as "exit 1" or "timed out after 30m0s"
	Output  string // the end of stdout and stderr, cleaned and masked
	Took    time.Duration
}

// RunCheck runs a shell command in dir, and passes it only if it exits 0 in
// time. Nothing that it started is left running. A nil env is this process's
// own, and a timeout of zero is none.
func RunCheck(ctx context.Context, dir, command string, timeout time.Duration, env []string) Result {
	if env == nil {
		env = os.Environ()
	}
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var out tail
	begun := time.Now()
	err := proc.Confined(limited, dir, command, env, &out)
	r := Result{Command: command, Passed: err == nil, Output: out.text(env), Took: time.Since(begun)}

	var exit *exec.ExitError
	switch {
	case err == nil:
		r.Summary = "exit 0"
	case errors.As(err, &exit):
		r.Summary = fmt.Sprint("exit ", exit.ExitCode())
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			r.Summary = "killed by " + signalName(status.Signal())
		}
	case ctx.Err() != nil:
		r.Summary = "cancelled"
	case errors.Is(err, context.DeadlineExceeded):
		r.Summary = "timed out after " + timeout.String()
	default:
		r.Summary = "could not start: " + text.Line(err.Error())
	}
	return r
}

func signalName(s syscall.Signal) string {
	if name := unix.SignalName(s); name != "" {
		return name
	}
	return s.String()
}

// A tail keeps at least the last outputWindow bytes written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*outputWindow {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-outputWindow:]...)
		t.cut = true
	}
	return len(p), nil
}

func (t *tail) text(env []string) string {
	s := text.NewMasker(env).Mask(text.Clean(string(t.kept)))
	if t.cut {
		// The cut may have split a secret. What is left of it is shorter than
		// its variable, and ends with the line at the latest.
		longest := 0
		for _, entry := range env {
			longest = max(longest, len(entry))
		}
		first, _, _ := strings.Cut(s, "\n")
		s = s[len(text.Head(first, longest)):]
	}
	if end := text.Tail(s, outputChars); t.cut || end != s {
		return "[... earlier output left out ...]\n" + end
	}
	return s
}
