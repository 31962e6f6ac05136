package e2e

import (
	"fmt"
	"regexp"
	"strings"

	"goalrun/internal/text"
)

// bothInterfaces has an agent with /goal inside it, and one that gets the panel.
var bothInterfaces = []agent{pi, fullAgent}

// A seat is a terminal at which a person looks before pressing Enter.
type seat struct{ *terminal }

// sit starts goalrun on an agent, and waits only until the agent itself takes input.
func (r *rig) sit(a agent, flags ...string) seat {
	r.t.Helper()
	s := seat{r.attend(a, flags...)}
	s.awaits(a)
	return s
}

func (s seat) awaits(a agent) {
	s.t.Helper()
	if a.name != pi.name {
		s.prompts("> ")
		return
	}
	s.until("pi's title", func() bool { return strings.Contains(s.raw.String(), "\x1b]0;π") })
}

// writes types text, and waits until its end stands before the cursor or on goalrun's own line.
func (s seat) writes(line string) {
	s.t.Helper()
	for _, key := range line {
		s.press(string(key))
	}
	s.holds(text.Tail(line, 20))
}

func (s seat) holds(end string) {
	s.t.Helper()
	s.until(fmt.Sprintf("%q in the input", end), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		before, _ := s.screen.CursorLine()
		return strings.HasSuffix(before, end) || strings.Contains(strings.Join(ownLine.FindAllString(strings.Join(s.screen.Rows(), "\n"), -1), "\n"), end)
	})
}

func (s seat) says(line string) {
	s.t.Helper()
	s.writes(line)
	s.press(enter)
}

var (
	ownLine   = regexp.MustCompile(`(?m)^(/goal|reply>).*(\n.*)?\z`)
	statusRow = regexp.MustCompile(`(?m)^goal \d+/\d+ · .*`)
)

// statusLine is "" if the screen has none.
func (s seat) statusLine() string { return statusRow.FindString(s.text()) }

// stands waits until the status line holds this.
func (s seat) stands(part string) {
	s.t.Helper()
	s.until(fmt.Sprintf("%q in the status line", part), func() bool { return strings.Contains(s.statusLine(), part) })
}

func (s seat) loses(part string) {
	s.t.Helper()
	s.until(fmt.Sprintf("%q to leave the screen", part), func() bool { return !strings.Contains(s.text(), part) })
}

// hasNoGoal asks, and checks that no status line is left.
func (s seat) hasNoGoal() {
	s.t.Helper()
	s.says("/goal")
	s.sees("There is no goal.")
	s.equal("the status line", s.statusLine(), "")
}

// staysAt checks for a while that agent and judge make no more than these requests.
func (s seat) staysAt(agent, judge int) {
	s.t.Helper()
	s.never("a further request", 3*idle, func() bool {
		return len(s.Model.Agent.Requests()) > agent || len(s.Model.Judge.Requests()) > judge
	})
	s.counts(agent, judge)
}

func (s seat) quits() {
	s.t.Helper()
	s.says("/quit")
	s.exits(0)
	s.restored()
}
