package e2e

import (
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"goalrun/internal/screen"
)

const (
	enter = "\r"
	esc   = "\x1b"

	terminalCols, terminalRows = 100, 30
)

// A terminal is a program on a PTY, with the test as the person and as the
// terminal emulator, which answers queries as a real one does.
type terminal struct {
	*process
	master *os.File
	raw    output      // every byte that it was sent
	cooked *term.State // its settings before the program started

	mu     sync.Mutex
	screen *screen.Screen
}

// attend starts goalrun on an agent, on a terminal.
func (r *rig) attend(a agent, flags ...string) *terminal {
	r.t.Helper()
	return r.terminal(r.commandLine(a, flags...)...)
}

// shell starts an interactive shell with job control, and waits for its prompt.
func (r *rig) shell() *terminal {
	r.t.Helper()
	t := r.terminal("PS1="+shellPrompt+" ", "sh", "-i")
	r.t.Cleanup(func() { _ = t.cmd.Process.Signal(syscall.SIGHUP) }) // It ignores SIGTERM.
	t.sees(shellPrompt)
	return t
}

// terminal starts any command on a terminal. It becomes the one that asked and judged wait on.
func (r *rig) terminal(command ...string) *terminal {
	r.t.Helper()
	master, slave, err := pty.Open()
	r.must(err)
	t := &terminal{master: master}
	t.screen = screen.New(terminalCols, terminalRows, screen.Hooks{Reply: func(answer []byte) {
		_, _ = master.Write(answer) // The program may have gone.
	}})
	r.must(pty.Setsize(master, &pty.Winsize{Cols: terminalCols, Rows: terminalRows}))
	t.cooked, err = term.GetState(int(master.Fd()))
	r.must(err)
	r.t.Cleanup(func() { master.Close() })

	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = io.Copy(t, master) // It ends with EIO on Linux.
	}()
	cmd := r.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.process = r.launch(cmd, func() {
		slave.Close()
		select {
		case <-read:
		case <-time.After(grace):
		}
	})
	r.latest = t.process
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("the terminal shows:\n%s", t.text())
		}
	})
	return t
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return io.MultiWriter(&t.raw, t.screen).Write(data)
}

// press sends keys as they are.
func (t *terminal) press(keys string) {
	t.t.Helper()
	_, err := t.master.WriteString(keys)
	t.must(err)
}

// enter types a line, one character a write, and then Enter.
func (t *terminal) enter(line string) {
	t.t.Helper()
	for _, key := range line + enter {
		t.press(string(key))
	}
}

func (t *terminal) paste(text string) {
	t.t.Helper()
	t.press("\x1b[200~" + text + "\x1b[201~")
}

func (t *terminal) resize(cols, rows int) {
	t.t.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(cols, rows)
	t.must(pty.Setsize(t.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (t *terminal) rows() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Rows()
}

// text is the screen, one row a line.
func (t *terminal) text() string { return strings.Join(t.rows(), "\n") }

func (t *terminal) sees(text string) {
	t.t.Helper()
	t.until(fmt.Sprintf("%q on the screen", text), func() bool { return strings.Contains(t.text(), text) })
}

// prompts waits until exactly this text stands before the cursor.
func (t *terminal) prompts(prompt string) {
	t.t.Helper()
	t.until(fmt.Sprintf("the cursor behind %q", prompt), func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		before, _ := t.screen.CursorLine()
		return before == prompt
	})
}

// restored checks that the terminal's settings and modes are as they were at the start.
func (t *terminal) restored() {
	t.t.Helper()
	now, err := term.GetState(int(t.master.Fd()))
	t.must(err)
	if !reflect.DeepEqual(now, t.cooked) {
		t.t.Errorf("the terminal's settings are %+v, and were %+v", now, t.cooked)
	}
	t.equal("modes left changed", t.modes(), []string(nil))
}

var modeSwitch = regexp.MustCompile(`\x1b\[(?:\?([\d;]+)([hl])|([<>])\d*u|>4(;\d)?m)`)

// modes lists the modes that differ from a fresh terminal's. It reads the bytes
// itself, because goalrun's screen model must not be the judge of its own work.
func (t *terminal) modes() []string {
	changed, pushed := map[string]bool{}, 0
	for _, m := range modeSwitch.FindAllStringSubmatch(t.raw.String(), -1) {
		switch {
		case m[1] != "":
			for mode := range strings.SplitSeq(m[1], ";") {
				onByDefault := mode == "7" || mode == "25"
				changed[mode] = (m[2] == "h") != onByDefault
			}
		case m[3] == ">":
			pushed++
		case m[3] == "<":
			pushed = max(0, pushed-1)
		default:
			changed["modifyOtherKeys"] = m[4] != "" && m[4] != ";0"
		}
	}
	changed["kitty"] = pushed > 0
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	return slices.Sorted(maps.Keys(changed))
}
