package supervisor

import (
	"hash/maphash"
	"os"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"goalrun/internal/agent"
	"goalrun/internal/control"
	"goalrun/internal/journal"
	"goalrun/internal/text"
	"goalrun/transcript"
)

const (
	transcriptFile = "transcript.txt"
	bytesPerToken  = 4       // of an estimate
	maxKnown       = 100_000 // tool calls and lines that are remembered as not new
	echoEdge       = 24      // letters that are enough to know a message's line by
)

// A story is what was said and done: the transcript, and whether it holds anything new.
type story struct {
	screen  *transcript.Window
	shown   atomic.Int64 // bytes that reached the screen's window in this turn
	shownAt atomic.Int64 // Unix nanoseconds

	// The rest is the loop's alone.
	path       string
	fromRecord bool // the agent's own record is the transcript, and not the screen
	record     *transcript.Window
	recordAt   time.Time
	said       string // the agent's last words
	echo       string // the letters of goalrun's last message
	known      map[uint64]bool
	progress   bool
}

// newStory goes on from the transcript that was saved at path, if there is one.
func newStory(path string) *story {
	s := &story{path: path, screen: transcript.New(os.Environ()), record: transcript.New(os.Environ()), known: map[uint64]bool{}}
	saved, _ := os.ReadFile(path)
	s.screen.AddWhole(string(saved))
	s.record.AddWhole(string(saved))
	return s
}

func (s *story) String() string {
	if s.fromRecord {
		return s.record.String()
	}
	return s.screen.String()
}

func (s *story) save() {
	_ = journal.WriteFile(s.path, []byte(s.String())) // a full disk is the journal's to report
}

// seen takes a line of the screen, from any goroutine.
func (s *story) seen(line string) {
	s.screen.Add(line)
	s.shown.Add(int64(len(line)) + 1)
	s.shownAt.Store(time.Now().UnixNano())
}

// add takes an entry of the agent's record.
func (s *story) add(event agent.Event) {
	s.recordAt = now()
	switch e := event.(type) {
	case agent.Said:
		s.record.Add("[" + string(e.Role) + "] " + e.Text)
		if e.Role == agent.Assistant {
			s.said = text.Clean(e.Text)
		}
	case agent.Called:
		s.record.Add("[tool call] " + e.Name + " " + e.Args)
		if !control.IsGoalTool(e.Name, e.Args) {
			s.learn(e.Name + e.Args)
		}
	}
}

// heard is when the transcript last grew.
func (s *story) heard() time.Time {
	if s.fromRecord {
		return s.recordAt
	}
	return time.Unix(0, s.shownAt.Load())
}

// replace puts another conversation's entries in place of the record.
func (s *story) replace(history []agent.Event) {
	s.record.Reset()
	for _, e := range history {
		s.add(e)
	}
	s.progress = false
}

// begin starts to count afresh, for a new goal.
func (s *story) begin() {
	clear(s.known)
	s.progress = false
	s.shown.Store(0)
}

func (s *story) typed(message string) {
	s.said, s.echo = "", letters(message)
	s.shown.Store(0)
}

// endTurn reads the turn off the screen if there is no record, and returns an estimate of its tokens.
func (s *story) endTurn() (tokens int) {
	size := int(s.shown.Swap(0))
	if s.fromRecord {
		return 0
	}
	window := s.screen.String()
	var said strings.Builder
	for line := range strings.Lines(window[max(0, len(window)-size):]) {
		if key := letters(line); !s.echoes(key) {
			said.WriteString(line)
			s.learn(key)
		}
	}
	s.said = strings.TrimSpace(strings.ToValidUTF8(said.String(), ""))
	return size / bytesPerToken
}

// echoes reports whether a line is part of goalrun's message, perhaps behind a prompt.
func (s *story) echoes(line string) bool {
	return strings.Contains(s.echo, line) || s.echo != "" && strings.HasSuffix(line, s.echo) ||
		len(line) > echoEdge && strings.Contains(s.echo, text.Tail(line, echoEdge))
}

var seed = maphash.MakeSeed()

// learn notes a tool call or a line. One that is new is progress.
func (s *story) learn(thing string) {
	if len(s.known) >= maxKnown {
		clear(s.known)
	}
	key := maphash.String(seed, thing)
	s.progress = s.progress || !s.known[key]
	s.known[key] = true
}

func (s *story) takeProgress() (progress bool) {
	progress, s.progress = s.progress, false
	return progress
}

// letters drops all else, so that text compares alike whatever its digits, wrapping or frame.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, s)
}
