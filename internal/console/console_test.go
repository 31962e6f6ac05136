package console

import (
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func next[T any](t *testing.T, what string, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting for", what)
		panic("unreachable")
	}
}

// open returns a console of 40x10 on a PTY that nobody reads, and a check that it was given back.
func open(t *testing.T) (c *Console, master *os.File, restored func()) {
	master, tty, err := pty.Open()
	must(t, err)
	must(t, pty.Setsize(master, &pty.Winsize{Cols: 40, Rows: 10}))
	cooked, err := term.GetState(int(tty.Fd()))
	must(t, err)
	c, err = Open(tty, tty, true)
	must(t, err)
	t.Cleanup(func() {
		master.Close()
		c.Close(nil)
		tty.Close()
	})
	return c, master, func() {
		if now, err := term.GetState(c.inFd); err != nil || !reflect.DeepEqual(now, cooked) {
			t.Errorf("the terminal's settings are %v (%v), and were %v", now, err, cooked)
		}
	}
}

func TestWithheldKeysGoOnByThemselves(t *testing.T) {
	c, master, _ := open(t)
	sent := make(chan string, 1)
	c.Start(Hooks{Send: func(p []byte) { sent <- string(p) }})
	for _, keys := range []string{"/", "\x1b", "\x03"} {
		_, err := master.WriteString(keys)
		must(t, err)
		if got := next(t, "a key", sent); got != keys {
			t.Errorf("the agent got %q, want %q", got, keys)
		}
	}
}

func TestAgentIsToldTheRowsAboveThePanel(t *testing.T) {
	c, master, _ := open(t)
	sizes := make(chan [2]int, 1)
	c.Start(Hooks{Resize: func(cols, rows int) { sizes <- [2]int{cols, rows} }})
	told := func(cols, rows int) {
		t.Helper()
		if got := next(t, "a size", sizes); got != [2]int{cols, rows} {
			t.Fatalf("the agent is told %v, want %dx%d", got, cols, rows)
		}
	}
	c.Panel([]string{"question", "status"})
	told(40, 8)
	must(t, pty.Setsize(master, &pty.Winsize{Cols: 50, Rows: 20}))
	c.winch <- syscall.SIGWINCH
	told(50, 18)
	c.Panel(nil)
	told(50, 20)
}

func TestTerminalThatStopsReadingHoldsUpOnlyOutput(t *testing.T) {
	c, master, restored := open(t)
	go func() { _, _ = c.Write(make([]byte, 1<<20)) }() // It fails when the test ends.
	_, err := master.Read(make([]byte, 1))
	must(t, err)
	closed := make(chan struct{})
	go func() {
		c.Panel([]string{"status"})
		c.Close([]byte("\x1b[?1049l"))
		close(closed)
	}()
	next(t, "Close", closed)
	restored()
}

func TestHangUpIsNoticed(t *testing.T) {
	c, master, _ := open(t)
	c.Start(Hooks{})
	master.Close()
	next(t, "Gone", c.Gone())
}

func TestAFileIsNoTerminal(t *testing.T) {
	f, err := os.Open(os.DevNull)
	must(t, err)
	defer f.Close()
	if _, err := Open(f, f, true); err == nil || !strings.Contains(err.Error(), "--headless") {
		t.Errorf("got %v, want an error that names --headless", err)
	}
}
