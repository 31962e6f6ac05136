// Package agent runs a coding agent under a PTY: it relays the agent's output,
// tells what the agent is doing, types to it, and ends it.
//
// Four goroutines serve one process: relay reads the PTY, write is the only
// one to write to it, watch asks the profile what the screen means, and reap
// waits for the exit. What they find goes to the Host as events, in order.
package agent

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"goalrun/internal/proc"
	"goalrun/internal/screen"
)

const (
	readSize    = 32 << 10
	queuedInput = 256 // writes that may wait for the agent to read
	drainQuiet  = 50 * time.Millisecond
	drainBytes  = 256 << 10 // more than a PTY holds: the rest is a grandchild's
)

// A Keyboard follows what the person has typed and not yet sent.
type Keyboard interface {
	Drafting() bool
	ForgetDraft()
}

// Config says how to start an agent.
type Config struct {
	Profile    Profile
	Session    string
	Env        []string
	Dir        string // the run's folder, for messages too long to type
	Cols, Rows int
	Output     io.Writer    // gets every byte that the agent prints
	Keyboard   Keyboard     // nil when there is no terminal: its queries are then answered here
	Line       func(string) // gets the screen's history, if not nil
	Post       func(Event)
}

// An Agent is one process of the agent.
type Agent struct {
	Config
	traits Traits
	cmd    *exec.Cmd
	pty    *os.File

	input   chan []byte
	poke    chan struct{}
	exited  chan struct{} // the process is gone
	drained chan struct{} // and so is its output
	closing atomic.Bool

	screenMu sync.Mutex
	screen   *screen.Screen
	reports  []Report

	keyboard sync.Mutex // held while goalrun types, so that the person's keys wait
	typist   sync.Mutex // one message at a time

	mu sync.Mutex // guards sight, and orders the events
	sight
}

// Start starts the agent as the leader of its own session.
func Start(c Config) (*Agent, error) {
	argv, env, err := c.Profile.Command(c.Session)
	if err != nil {
		return nil, err
	}
	a := &Agent{
		Config: c, traits: c.Profile.Traits(), cmd: exec.Command(argv[0], argv[1:]...),
		input: make(chan []byte, queuedInput), poke: make(chan struct{}, 1),
		exited: make(chan struct{}), drained: make(chan struct{}),
	}
	a.moved, a.view.Changed = make(chan struct{}), time.Now()
	hooks := screen.Hooks{OSC: a.osc, Line: c.Line}
	if c.Keyboard == nil {
		hooks.Reply = a.reply
	}
	a.screen = screen.New(c.Cols, c.Rows, hooks)

	master, tty, err := openPTY(c.Cols, c.Rows)
	if err != nil {
		return nil, fmt.Errorf("no pseudo-terminal is to be had: %w", err)
	}
	defer tty.Close()
	a.pty = master
	a.cmd.Env = append(c.Env[:len(c.Env):len(c.Env)], env...)
	a.cmd.Stdin, a.cmd.Stdout, a.cmd.Stderr = tty, tty, tty
	a.cmd.SysProcAttr = &syscall.SysProcAttr{Setctty: true}
	if err := proc.Start(a.cmd); err != nil {
		master.Close()
		return nil, fmt.Errorf("the agent does not start: %w", err)
	}
	go a.relay()
	go a.write()
	go a.watch()
	go a.reap()
	return a, nil
}

// openPTY returns a master on which deadlines and Close work, which creack/pty's own does not allow.
func openPTY(cols, rows int) (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd := -1
	if err = pty.Setsize(blocking, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}); err == nil {
		fd, err = unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		tty.Close()
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), "pty"), tty, nil
}

// relay feeds the screen model first, so that the answer to a status probe is
// on its way before the real terminal can answer anything that follows it.
func (a *Agent) relay() {
	defer close(a.drained)
	buf := make([]byte, readSize)
	for late := 0; late < drainBytes; {
		gone := a.gone()
		if gone {
			_ = a.pty.SetReadDeadline(time.Now().Add(drainQuiet))
		}
		n, err := a.pty.Read(buf)
		if n > 0 {
			a.screenMu.Lock()
			_, _ = a.screen.Write(buf[:n])
			a.screenMu.Unlock()
			_, _ = a.Output.Write(buf[:n]) // a terminal that has gone is noticed by its reader
			a.wake()
		}
		switch {
		case err != nil && (gone || !os.IsTimeout(err)):
			return
		case gone:
			late += n
		}
	}
}

func (a *Agent) write() {
	for {
		select {
		case p := <-a.input:
			_, _ = a.pty.Write(p) // fails only once the agent is gone
		case <-a.exited:
			return
		}
	}
}

func (a *Agent) osc(payload string) {
	if payload == statusProbe {
		a.reply([]byte(probeAnswer))
	} else if r, ok := ParseReport(payload); ok {
		a.reports = append(a.reports[max(0, len(a.reports)-maxReports+1):], r)
	}
}

// reply queues bytes without ever blocking: an agent that does not read them goes without.
func (a *Agent) reply(p []byte) {
	select {
	case a.input <- append([]byte(nil), p...):
	default:
	}
}

func (a *Agent) wake() {
	select {
	case a.poke <- struct{}{}:
	default:
	}
}

func (a *Agent) gone() bool {
	select {
	case <-a.exited:
		return true
	default:
		return false
	}
}

// Resize gives the agent a new size.
func (a *Agent) Resize(cols, rows int) {
	a.screenMu.Lock()
	defer a.screenMu.Unlock()
	a.screen.Resize(cols, rows)
	a.control(func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Modes returns the bytes that undo the terminal modes which the agent has set, and those that set them again.
func (a *Agent) Modes() (restore, reapply []byte) {
	a.screenMu.Lock()
	defer a.screenMu.Unlock()
	return a.screen.Restore(), a.screen.Reapply()
}

// canonical reports whether the agent's terminal is in line mode.
func (a *Agent) canonical() (on bool) {
	a.control(func(fd int) {
		t, err := unix.IoctlGetTermios(fd, getTermios)
		on = err == nil && t.Lflag&unix.ICANON != 0
	})
	return on
}

// control calls f with the master's descriptor, unless it is closed.
func (a *Agent) control(f func(fd int)) {
	if conn, err := a.pty.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}
