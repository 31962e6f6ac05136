package proc

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// shellGrace is how long a command gets to clean up after SIGTERM.
	shellGrace = time.Second
	// pipeCapacity is the most that a pipe can hold unread.
	pipeCapacity = 1 << 20
	// Tags lie between leastTag and twice that, far from any limit that a person sets.
	leastTag = 1 << 61
)

// Shell runs command with /bin/sh in a session of its own, with no terminal, and
// writes its stdout and stderr to out. A nil env, stdin or out means what it
// does to exec.Cmd.
//
// If ctx ends first, the shell and all that it started are ended, and the error
// is ctx's. Otherwise Shell returns when the shell exits, with an
// *exec.ExitError if it failed, and leaves its background jobs running.
func Shell(ctx context.Context, dir, command string, env []string, stdin io.Reader, out io.Writer) error {
	return shell(ctx, dir, command, env, stdin, out, false)
}

// Confined is Shell with no input that also ends the background jobs, so that
// nothing which the command started is running when it returns.
func Confined(ctx context.Context, dir, command string, env []string, out io.Writer) error {
	return shell(ctx, dir, command, env, nil, out, true)
}

func shell(ctx context.Context, dir, command string, env []string, stdin io.Reader, out io.Writer, confined bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// exec would blame a missing folder on /bin/sh.
	if _, err := os.Stat(dir); dir != "" && err != nil {
		return err
	}
	tag := leastTag + rand.Uint64N(leastTag)
	mark := fmt.Sprintf("GOALRUN_SHELL=%x", tag)
	cmd := exec.Command("/bin/sh", "-c", "--", command)
	cmd.Dir, cmd.Env = dir, env
	cmd.Env = append(cmd.Environ(), mark)

	// The pipes are copied here, because Wait would wait for whoever holds them.
	output, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer relay(output, out)()
	cmd.Stdout, cmd.Stderr = w, w
	var input io.WriteCloser
	if stdin != nil {
		input, err = cmd.StdinPipe()
	}
	if err == nil {
		err = startTagged(cmd, tag)
	}
	w.Close()
	if err != nil {
		return err
	}
	if stdin != nil {
		go func() {
			_, _ = io.Copy(input, stdin)
			input.Close()
		}()
	}

	exited := make(chan error, 1)
	go func() { exited <- Wait(cmd) }()
	select {
	case err = <-exited:
		if !confined {
			return err
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	end(reachable, func(p process) bool {
		return p.session == cmd.Process.Pid || tagged(p, tag) || marked(p.pid, mark)
	}, shellGrace)
	return err
}

// relay copies pipe to out. The function that it returns adds what the pipe
// holds by then, and waits for no more. Later output is read and dropped, so
// that a background job neither blocks nor dies of SIGPIPE.
func relay(pipe *os.File, out io.Writer) (finish func()) {
	if out == nil {
		out = io.Discard
	}
	copied := make(chan struct{})
	go func() {
		_, _ = io.Copy(out, pipe)
		close(copied)
	}()
	return func() {
		_ = pipe.SetReadDeadline(time.Now())
		<-copied
		if raw, err := pipe.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = io.CopyN(out, pending(fd), pipeCapacity) })
		}
		_ = pipe.SetReadDeadline(time.Time{})
		go func() {
			_, _ = io.Copy(io.Discard, pipe)
			pipe.Close()
		}()
	}
}

// pending reads a non-blocking descriptor up to the point where it would block.
type pending uintptr

func (fd pending) Read(p []byte) (int, error) {
	if n, _ := syscall.Read(int(fd), p); n > 0 {
		return n, nil
	}
	return 0, io.EOF
}
