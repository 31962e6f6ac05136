package console

import (
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// holdWait is the pause after which keys that might have become "/goal" go to the agent.
	holdWait = 300 * time.Millisecond
	readSize = 4096
)

// readLoop reads keys until the console closes or the terminal hangs up. It
// sleeps without a timer unless a sequence is unfinished or keys are withheld.
func (c *Console) readLoop(h Hooks) {
	defer c.stopped.Close()
	stopFd := int(c.stopped.Fd())
	buf := make([]byte, readSize)
	var d decoder
	var releaseAt time.Time
	for {
		wait, expire := d.patience(), true
		if wait == 0 && !releaseAt.IsZero() {
			wait, expire = max(time.Until(releaseAt), time.Microsecond), false
		}
		n, err := c.read(buf, stopFd, wait)
		var events []event
		switch {
		case c.isDone():
			return
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
			continue
		case err != nil:
			c.hangUp()
			return
		case n > 0:
			events = d.feed(buf[:n])
		case expire:
			events = d.expire()
		}
		before := c.withheld()
		c.dispatch(h, events, n == 0 && !expire)
		if now := c.withheld(); now < 0 {
			releaseAt = time.Time{}
		} else if now != before {
			releaseAt = time.Now().Add(holdWait)
		}
	}
}

// withheld returns the length of the withheld text, or -1 if no event is withheld.
func (c *Console) withheld() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.router.held) == 0 {
		return -1
	}
	return len(c.router.heldText)
}

// read waits for input, at most wait if that is not 0. It uses select, because
// poll does not work on macOS terminals, and Go's own deadlines need O_NONBLOCK,
// which the shell shares and a crash would leave behind.
func (c *Console) read(buf []byte, stopFd int, wait time.Duration) (int, error) {
	var timeout *unix.Timeval
	if wait > 0 {
		tv := unix.NsecToTimeval(wait.Nanoseconds())
		timeout = &tv
	}
	var ready unix.FdSet
	ready.Set(c.inFd)
	ready.Set(stopFd)
	if _, err := unix.Select(max(c.inFd, stopFd)+1, &ready, nil, nil, timeout); err != nil || ready.IsSet(stopFd) || !ready.IsSet(c.inFd) {
		return 0, err
	}
	n, err := unix.Read(c.inFd, buf)
	if n == 0 {
		err = io.EOF
	}
	return n, err
}

// dispatch routes events, or releases withheld keys, and calls the hooks.
func (c *Console) dispatch(h Hooks, events []event, release bool) {
	r := &c.router
	c.mu.Lock()
	visible := func() bool { return r.line != nil || r.heldText != "" }
	repaint := visible()
	// run makes the calls decided so far. Every hook runs without the lock.
	run := func(then func()) {
		steps := r.steps
		r.steps = nil
		c.mu.Unlock()
		if repaint {
			c.wake()
		}
		h.run(steps)
		then()
		c.mu.Lock()
	}
	if release {
		r.release()
	}
	for _, e := range events {
		if r.starts(e) {
			var atPrompt bool
			run(func() { atPrompt = h.AtPrompt == nil || h.AtPrompt() })
			r.mayTake = atPrompt
		}
		r.route(e)
		repaint = repaint || visible()
	}
	run(func() {})
	c.mu.Unlock()
}

// run calls the hooks. Bytes that arrived together are sent together, since
// agents tell pastes from typing, and Esc from Alt, by that.
func (h Hooks) run(steps []step) {
	var pending []byte
	flush := func() {
		if len(pending) > 0 && h.Send != nil {
			h.Send(pending)
		}
		pending = nil
	}
	for _, s := range steps {
		if s.key != nil && h.Key != nil {
			h.Key(*s.key)
		}
		pending = append(pending, s.send...)
		if s.alone || s.line != "" {
			flush()
		}
		if s.line != "" && h.Line != nil {
			h.Line(s.line)
		}
	}
	flush()
}
