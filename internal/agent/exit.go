package agent

import (
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"goalrun/internal/proc"
)

const (
	quitWithin = 10 * time.Second // from a person's key to the clean exit that it caused
	drainLimit = 2 * time.Second  // for a terminal that does not read the last output
	signalWait = 2 * time.Second  // for the agent to act on one signal
)

func (a *Agent) reap() {
	_ = proc.Wait(a.cmd) // the status is read below
	close(a.exited)
	_ = a.pty.SetReadDeadline(time.Now().Add(drainQuiet))
	a.drain()

	e := Exited{Screen: a.Screen(), Code: a.cmd.ProcessState.ExitCode()}
	e.How = fmt.Sprintf("exited with code %d", e.Code)
	if status, ok := a.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		e.Code, e.How = 128+int(status.Signal()), "was killed by "+unix.SignalName(status.Signal())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	e.Quit = (e.Code == 0 || e.Code == 128+int(syscall.SIGINT)) && time.Since(a.view.Keyed) < quitWithin
	if !a.closing.Load() {
		a.Post(e)
	}
}

func (a *Agent) drain() {
	select {
	case <-a.drained:
	case <-time.After(drainLimit):
	}
}

// Close ends the agent's own process, and returns once its last output is
// relayed. It sends SIGTERM, on which agents restore the terminal and end
// their tools; then SIGHUP, for shells; then SIGKILL. Nothing is posted after it.
func (a *Agent) Close() {
	a.mu.Lock()
	a.closing.Store(true)
	a.mu.Unlock()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		if a.gone() {
			break
		}
		_ = a.cmd.Process.Signal(signal)
		_ = a.cmd.Process.Signal(syscall.SIGCONT)
		select {
		case <-a.exited:
		case <-time.After(signalWait):
		}
	}
	a.drain()
	a.pty.Close()
}
