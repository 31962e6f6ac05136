package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"goalrun/internal/goal"
)

// queuedLines may wait for a reader of stdout that has stalled. Further ones are in the journal only.
const queuedLines = 4096

// progress prints a run's steps without ever holding the run up.
type progress struct {
	json     bool
	headless bool
	lines    chan string
	printed  chan struct{}
}

// newProgress begins to print at once if the run is headless, and else when it has ended.
func newProgress(asJSON, headless bool) *progress {
	p := &progress{json: asJSON, headless: headless, lines: make(chan string, queuedLines), printed: make(chan struct{})}
	if headless {
		go p.print()
	}
	return p
}

func (p *progress) print() {
	defer close(p.printed)
	for line := range p.lines {
		fmt.Println(line)
	}
}

func (p *progress) note(n goal.Note) {
	if !p.headless && n.Event != "notice" {
		return
	}
	select {
	case p.lines <- eventLine(time.Now(), n, p.json):
	default:
	}
}

// flush prints all that is left. No note may follow.
func (p *progress) flush() {
	close(p.lines)
	if !p.headless {
		p.print()
	}
	<-p.printed
}

// end prints how the goal stands, if there is one.
func (p *progress) end(s goal.Summary) {
	p.flush()
	switch {
	case p.json:
		printJSON(goal.Outcome{Event: "end", Time: time.Now(), Summary: s})
	case s.Objective != "":
		fmt.Println()
		printStatus(status{Summary: s})
	}
}

// eventLine is a step as a line of progress or of the log.
func eventLine(at time.Time, n goal.Note, asJSON bool) string {
	if !asJSON {
		return at.Local().Format(time.TimeOnly) + " " + strings.ReplaceAll(n.String(), "\n", "\n         ")
	}
	return encode(struct {
		goal.Note
		Time time.Time `json:"time"`
	}{n, at})
}

func encode(v any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it holds only text, numbers and times
	return strings.TrimSpace(line.String())
}

func printJSON(v any) { fmt.Println(encode(v)) }

// A status is the answer to `goalrun status`. Its JSON fields are public.
type status struct {
	goal.Summary
	Live bool   `json:"live"`
	Name string `json:"name,omitzero"`
}

func printStatus(s status) {
	lines := append(s.Lines(), "run:     "+s.Run+s.liveness())
	if next := s.next(); next != "" {
		lines = append(lines, "next:    "+next)
	}
	fmt.Fprintln(os.Stdout, strings.Join(lines, "\n"))
}

func (s status) liveness() string {
	switch {
	case s.Live:
		return " (live)"
	case s.crashed():
		return " (not live: goalrun ended in mid-run)"
	default:
		return ""
	}
}

func (s status) crashed() bool {
	return !s.Live && (s.Status == goal.Active || s.Status == goal.Planning)
}

// next is the command that carries on, if one is needed.
func (s status) next() string {
	switch {
	case s.Objective == "" || s.Status == goal.Done || s.Activity != "":
		return ""
	case s.Status == goal.Confirming:
		return "goalrun reply yes (or no, or a change)"
	case s.Status == goal.Blocked:
		return "goalrun reply TEXT, or goalrun resume"
	case s.Status == goal.Budget:
		return "goalrun budget N, then goalrun resume"
	default:
		return "goalrun resume"
	}
}
