// Package agent runs a coding agent under a PTY: it relays the agent's output,
// tells what the agent is doing, types to it, and ends it.
//
// Four goroutines serve one process: relay reads the PTY, write feeds it the
// input that had to wait, watch asks the profile what the screen means, and
// reap waits for the exit. What they find goes to the Host as events, in order.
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

	"golang.org/x/sys/unix"

	"goalrun/internal/proc"
	"goalrun/internal/screen"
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

	inputMu sync.Mutex   // keeps one piece of input whole
	input   chan []byte  // what the PTY did not take at once
	queued  atomic.Int32 // pieces of that which are not yet written
	echoDue atomic.Bool  // a key has gone in, and nothing has come out since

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
	hooks := screen.Hooks{OSC: a.osc, Lines: c.Line}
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

func (a *Agent) osc(payload string) {
	if payload == statusProbe {
		a.reply([]byte(probeAnswer))
	} else if r, ok := ParseReport(payload); ok {
		a.reports = append(a.reports[max(0, len(a.reports)-maxReports+1):], r)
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
