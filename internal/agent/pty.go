package agent

import (
	"bytes"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	readSize    = 32 << 10
	queuedInput = 256 // writes that may wait for the agent to read
	drainQuiet  = 50 * time.Millisecond
	echoRest    = 2 * time.Millisecond // before watch is woken, whose thread would compete with a key's echo
	drainBytes  = 256 << 10            // more than a PTY holds: the rest is a grandchild's
)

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
	afterEcho := time.AfterFunc(0, a.wake)
	defer afterEcho.Stop()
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
			if a.echoDue.Swap(false) {
				afterEcho.Reset(echoRest)
			} else {
				a.wake()
			}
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
			a.queued.Add(-1)
		case <-a.exited:
			return
		}
	}
}

// offer writes or queues p without blocking, and reports false if the queue is
// full. It writes by itself when it can: waking write would slow a key's echo.
func (a *Agent) offer(p []byte) bool {
	a.inputMu.Lock()
	defer a.inputMu.Unlock()
	if a.queued.Load() == 0 {
		a.control(func(fd int) {
			if n, err := unix.Write(fd, p); err == nil {
				p = p[n:]
			}
		})
	}
	if len(p) == 0 {
		return true
	}
	a.queued.Add(1)
	select {
	case a.input <- bytes.Clone(p):
		return true
	default:
		a.queued.Add(-1)
		return false
	}
}

// feed passes on the person's keys, and waits for room in the queue.
func (a *Agent) feed(p []byte) {
	a.echoDue.Store(true)
	if a.offer(p) {
		return
	}
	a.queued.Add(1)
	select {
	case a.input <- bytes.Clone(p):
	case <-a.exited:
	}
}

// reply never blocks: an agent that does not read its input goes without.
func (a *Agent) reply(p []byte) { a.offer(p) }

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
