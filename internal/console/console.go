// Package console is the person's terminal: raw mode, keys and the panel.
package console

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/term"
)

// Hooks are the calls that a Console makes.
type Hooks struct {
	Send     func(p []byte)
	Key      func(k Key)
	AtPrompt func() bool
	Line     func(line string)
	Resize   func(cols, rows int)
}

// Kind is what a key does.
type Kind int

// The kinds of key.
const (
	Typed Kind = iota
	Moved
	Enter
	Escape
	Interrupt
	Suspend
	Quit
)

// Key is a key press or a paste.
type Key struct {
	Kind Kind
	Text string
}

// Console is a terminal in raw mode.
type Console struct {
	in, out *os.File
	saved   *term.State
	gone    chan struct{}
	closed  sync.Once
}

// Open puts the terminal in raw mode.
func Open(in, out *os.File, ownLine bool) (*Console, error) {
	saved, err := term.MakeRaw(int(in.Fd()))
	return &Console{in: in, out: out, saved: saved, gone: make(chan struct{})}, err
}

// Size returns the agent's size.
func (c *Console) Size() (cols, rows int) {
	cols, rows, _ = term.GetSize(int(c.out.Fd()))
	if cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return cols, rows
}

// Start reads keys and size changes.
func (c *Console) Start(h Hooks) {
	winch := make(chan os.Signal, 1)
	signal.Notify(winch, syscall.SIGWINCH)
	go func() {
		for range winch {
			h.Resize(c.Size())
		}
	}()
	go func() {
		defer close(c.gone)
		for {
			buf := make([]byte, 4096)
			n, err := c.in.Read(buf)
			if err != nil {
				return
			}
			h.Send(buf[:n])
		}
	}()
}

func (c *Console) Gone() <-chan struct{}           { return c.gone }
func (c *Console) Write(p []byte) (int, error)     { return c.out.Write(p) }
func (c *Console) Drafting() bool                  { return false }
func (c *Console) ForgetDraft()                    {}
func (c *Console) Panel(lines []string)            {}
func (c *Console) Ask(on bool)                     {}
func (c *Console) Suspend(restore, reapply []byte) {}

// Close gives the terminal back.
func (c *Console) Close(restore []byte) {
	c.closed.Do(func() {
		_, _ = c.out.Write(restore)
		_ = term.Restore(int(c.in.Fd()), c.saved)
	})
}
