package e2e

import (
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// grace is how long a program has to end by itself when its test is over.
const grace = 15 * time.Second

// A process is a program that a test has started and that ends with the test.
type process struct {
	*rig
	cmd  *exec.Cmd
	done chan struct{} // closed when it has exited and its output has been read
}

// launch starts cmd in a session of its own, away from the tester's terminal.
// drain runs once it has exited.
func (r *rig) launch(cmd *exec.Cmd, drain func()) *process {
	r.t.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	cmd.WaitDelay = grace
	r.must(cmd.Start())
	p := &process{rig: r, cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // The exit code tells all.
		drain()
	}()
	r.t.Cleanup(func() {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			_ = cmd.Process.Signal(signal) // It has usually ended already.
			select {
			case <-p.done:
			case <-time.After(grace):
			}
		}
	})
	return p
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// until is the rig's, but gives up at once when the process has exited.
func (p *process) until(what string, condition func() bool) {
	p.t.Helper()
	over, met := false, false
	p.rig.until(what, func() bool {
		over = p.exited()
		met = condition()
		return met || over
	})
	if !met {
		p.t.Fatalf("the program ended (%v) while the test was waiting for %s", p.cmd.ProcessState, what)
	}
}

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	p.must(p.cmd.Process.Signal(signal))
}

// wait returns the exit code, which is -1 after death by a signal.
func (p *process) wait() int {
	p.t.Helper()
	p.rig.until("the program to exit", p.exited)
	return p.cmd.ProcessState.ExitCode()
}

// exits waits for the end, and stops the test unless the exit code is code.
func (p *process) exits(code int) {
	p.t.Helper()
	if p.wait() != code {
		p.t.Fatalf("the program ended with %v, want exit status %d", p.cmd.ProcessState, code)
	}
}

// An output can be read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
