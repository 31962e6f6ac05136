package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"goalrun/internal/text"
)

// What each mode sends to set the terminal up, and to put it back.
var switches = map[string][2]string{
	"paste": {"\x1b[?2004h", "\x1b[?2004l"},
	"full": {
		"\x1b[?1049h\x1b[?2004h\x1b[?1000h\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[>1u",
		"\x1b[<u\x1b[?1004l\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[?2004l\x1b[?1049l",
	},
}

// historyLines is how much of the conversation the full screen remembers.
const historyLines = 200

// A view shows finished lines and, below them, one live line with the cursor:
// the prompt, a spinner or a question. It scrolls, or repaints the full screen.
type view struct {
	mu         sync.Mutex
	saved      *term.State
	cols, rows int
	history    []string
	live       string
}

func newView() *view {
	v := &view{}
	v.resize()
	return v
}

func (v *view) open() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if *mode != "line" {
		var err error
		v.saved, err = term.MakeRaw(0)
		check(err)
	}
	fmt.Print(switches[*mode][0])
}

// restore puts the terminal back. The caller holds mu.
func (v *view) restore() {
	fmt.Print(switches[*mode][1])
	if v.saved != nil {
		_ = term.Restore(0, v.saved) // After a hang-up there is no terminal to restore.
	}
}

func (v *view) exit(code int) {
	v.mu.Lock()
	v.restore()
	os.Exit(code)
}

func (v *view) resize() {
	v.mu.Lock()
	defer v.mu.Unlock()
	var err error
	v.cols, v.rows, err = term.GetSize(1)
	check(err)
	note("size %dx%d", v.cols, v.rows)
	if *mode == "full" && v.saved != nil {
		v.paint()
	}
}

// print adds finished lines in place of the live one.
func (v *view) print(lines string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.live = ""
	for line := range strings.SplitSeq(strings.TrimSuffix(lines, "\n"), "\n") {
		if *mode != "full" {
			fmt.Print("\r\x1b[K" + line + "\r\n")
			continue
		}
		v.history = append(v.history[max(0, len(v.history)-historyLines):], text.Clean(line))
		v.paint()
	}
}

// show replaces the live line. It keeps to one row: the head, then the end of the rest.
func (v *view) show(head, rest string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	rest = strings.NewReplacer("\n", " ", "\t", " ").Replace(rest)
	v.live = head + runewidth.TruncateLeft(rest, max(0, runewidth.StringWidth(head+rest)-v.cols+2), "")
	if *mode == "full" {
		v.paint()
	} else {
		fmt.Print("\r\x1b[K" + v.live)
	}
}

// paint draws a title, the end of the history, the live line and a footer.
func (v *view) paint() {
	var body []string
	for _, line := range v.history {
		body = append(body, strings.Split(runewidth.Wrap(line, v.cols), "\n")...)
	}
	frame := "\x1b[?2026h\x1b[H\x1b[2J\x1b[1mfake agent\x1b[m"
	for i, line := range body[max(0, len(body)-max(0, v.rows-3)):] {
		frame += fmt.Sprintf("\x1b[%dH%s", i+2, line)
	}
	fmt.Printf("%s\x1b[%dH\x1b[2msize %dx%d\x1b[m\x1b[%dH%s\x1b[?2026l", frame, v.rows, v.cols, v.rows, v.rows-1, v.live)
}

// report states the agent's state with OSC 7501, if it is to do so.
func report(state, message string) {
	if !*reports {
		return
	}
	if message != "" {
		message = ":msg=" + base64.StdEncoding.EncodeToString([]byte(message))
	}
	fmt.Printf("\x1b]7501;state=%s:app=fake%s\x1b\\", state, message)
}
