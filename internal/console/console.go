// Package console is the person's terminal: raw mode, keys, goalrun's own
// input line, and the panel in the bottom rows.
//
//	keys -> decoder -> router -> Hooks
//	                     | own line
//	Panel, Ask ------> compose -> painter -+
//	                                       v
//	Write -----------------------------> stream -> terminal
//
// Two locks keep a terminal that has stopped reading from stalling the caller:
// mu guards state and is never held across I/O or a hook, and writing is held
// for each write.
package console

import (
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

const (
	// writeWait is how long Close and Suspend wait for the terminal to take their bytes.
	writeWait = time.Second
	// stopWait is how long Suspend waits to be stopped. With no shell above
	// to continue the process, the system ignores the request.
	stopWait = 250 * time.Millisecond

	defaultCols, defaultRows = 80, 24
)

// Hooks are the calls that a Console makes. None is made with a lock held, and any may be nil.
type Hooks struct {
	// Send takes bytes for the agent, unchanged and in order. It may block.
	Send func(p []byte)
	// Key is called just before Send for each key press and paste that goes to
	// the agent: never for mouse, focus, key releases or replies to queries.
	Key func(k Key)
	// AtPrompt says whether a /goal line or a reply may start here. It is asked
	// when one might, and the person has no draft.
	AtPrompt func() bool
	// Line takes what was entered on goalrun's own line: "/goal", "/goal ..." or a reply.
	Line func(line string)
	// Resize gives the size that the agent should have.
	Resize func(cols, rows int)
}

// Console is a terminal in raw mode. Its methods are safe for concurrent use,
// and only Write blocks on a terminal that has stopped reading.
type Console struct {
	in, out     *os.File
	inFd, outFd int
	changed     chan struct{} // wakes the painter
	winch       chan os.Signal
	done, gone  chan struct{}
	hangUp      func()
	stopInput   *os.File // closing it wakes the input goroutine
	stopped     *os.File // the other end of stopInput
	closing     sync.Once

	mu         sync.Mutex
	cooked     *term.State // nil while the terminal is not in raw mode
	resize     func(cols, rows int)
	cols, rows int    // the terminal's size
	told       [2]int // the size that the agent was last given
	panel      panel
	router     router
	queue      chan struct{} // closed when the latest call of soon has run

	writing sync.Mutex
	stream  stream
	away    bool // suspended or closed: the terminal is the shell's
	closed  bool
}

// Open puts the terminal in raw mode. With ownLine, a /goal line, Ctrl-] and
// replies are taken from the input; without it every byte goes to the agent.
func Open(in, out *os.File, ownLine bool) (*Console, error) {
	c := &Console{
		in: in, out: out, inFd: int(in.Fd()), outFd: int(out.Fd()),
		changed: make(chan struct{}, 1), winch: make(chan os.Signal, 1),
		done: make(chan struct{}), gone: make(chan struct{}),
		router: router{ownLine: ownLine},
	}
	c.hangUp = sync.OnceFunc(func() { close(c.gone) })
	var err error
	if c.stopped, c.stopInput, err = os.Pipe(); err != nil {
		return nil, err
	}
	if c.cooked, err = term.MakeRaw(c.inFd); err != nil {
		c.stopped.Close()
		c.stopInput.Close()
		return nil, fmt.Errorf("%s is not a usable terminal (%w); use --headless", in.Name(), err)
	}
	signal.Notify(c.winch, syscall.SIGWINCH)
	c.cols, c.rows = c.measure()
	c.told = [2]int{c.cols, c.rows}
	c.stream = newStream(c.cols, c.rows)
	go c.paintLoop()
	return c, nil
}

// Start begins to read keys and to report size changes. Call it once.
func (c *Console) Start(h Hooks) {
	c.update(func() { c.resize = h.Resize })
	go c.readLoop(h)
}

// Size returns the size that the agent should have: the terminal's, less the panel.
func (c *Console) Size() (cols, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cols, c.rows - len(c.compose())
}

// Gone is closed when the terminal hangs up.
func (c *Console) Gone() <-chan struct{} { return c.gone }

// Write shows the agent's output. With no panel the bytes go out unchanged, in
// one write. After Close they are dropped.
func (c *Console) Write(p []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.closed {
		return len(p), nil
	}
	if err := c.write(c.stream.filter(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *Console) write(p []byte) error {
	if len(p) == 0 {
		return nil
	}
	_, err := c.out.Write(p)
	if err != nil {
		c.hangUp()
	}
	return err
}

// Drafting says whether the person has typed text that is not yet sent or
// erased, in the agent or on goalrun's own line.
func (c *Console) Drafting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.router.drafting()
}

// ForgetDraft says that the agent's prompt was seen empty.
func (c *Console) ForgetDraft() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.router.draft = editor{}
}

// Panel shows lines below the agent, the last as the status row. No lines removes the panel.
func (c *Console) Panel(lines []string) {
	p := newPanel(lines)
	c.update(func() { c.panel = p })
}

// Ask turns on or off the reading of a reply: while it is on, typing at the
// agent's empty prompt goes to goalrun's own line. A reply that has been begun
// can still be finished.
func (c *Console) Ask(on bool) {
	c.update(func() { c.router.asking = on && c.router.ownLine })
}

// Suspend gives the terminal back, with restore as its last bytes, and stops
// the process group as Ctrl-Z would. After fg it takes the terminal again,
// writes reapply and repaints; Hooks.Resize follows.
func (c *Console) Suspend(restore, reapply []byte) {
	if c.isDone() {
		return
	}
	c.leave(restore, false)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(stopWait):
		}
	}
	c.mu.Lock()
	if c.cooked == nil && !c.isDone() {
		c.cooked, _ = term.MakeRaw(c.inFd) // on a dead terminal, the next read reports the hang-up
	}
	c.mu.Unlock()
	c.soon(func() {
		if !c.closed {
			c.away = false
			c.stream.lose()
			_ = c.write(c.stream.filter(reapply))
			c.paint(true)
		}
	})
	c.update(func() { c.told = [2]int{} })
}

// Close gives the terminal back for good, with restore as its last bytes.
// Later calls do nothing.
func (c *Console) Close(restore []byte) {
	c.closing.Do(func() {
		close(c.done)
		signal.Stop(c.winch)
		c.stopInput.Close()
		c.leave(restore, true)
	})
}

func (c *Console) isDone() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// leave removes the panel, writes restore and ends raw mode.
func (c *Console) leave(restore []byte, forGood bool) {
	c.soon(func() {
		if !c.away {
			_ = c.write(c.stream.finish())
			_ = c.write(c.stream.filter(restore))
		}
		c.away, c.closed = true, c.closed || forGood
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cooked != nil {
		_ = term.Restore(c.inFd, c.cooked) // fails only if the terminal is gone
		c.cooked = nil
	}
}

// soon runs f with the writing lock, and waits at most writeWait for it. Calls
// that were given up on still run, in order, if the terminal comes back.
func (c *Console) soon(f func()) {
	ran := make(chan struct{})
	c.mu.Lock()
	before := c.queue
	c.queue = ran
	c.mu.Unlock()
	go func() {
		defer close(ran)
		if before != nil {
			<-before
		}
		c.writing.Lock()
		defer c.writing.Unlock()
		f()
	}()
	select {
	case <-ran:
	case <-time.After(writeWait):
	}
}
