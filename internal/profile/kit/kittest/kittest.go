// Package kittest lets a profile's tests stand in for the run, and replay recordings of a real agent.
package kittest

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/agent"
	"goalrun/internal/screen"
)

// tick is how often a replay looks while nothing is printed.
const tick = 100 * time.Millisecond

// A Host keeps what a profile posts.
type Host struct {
	agent.Host
	Events []agent.Event
}

// Post keeps an event.
func (h *Host) Post(e agent.Event) { h.Events = append(h.Events, e) }

// Look does nothing: a test reads when it chooses.
func (*Host) Look() {}

// Equal fails the test unless got is want.
func Equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Replay shows a profile one of the screen package's recordings, and returns
// the changes in what it makes of it, such as "starting, empty, draft, working".
func Replay(t *testing.T, p agent.Profile, name string) string {
	f, err := os.Open("../../screen/testdata/" + name + ".cast.gz")
	Must(t, err)
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	Must(t, err)

	var story []string
	start := time.Now()
	v := agent.View{Now: start, Changed: start}
	s := screen.New(100, 30, screen.Hooks{OSC: func(payload string) {
		if report, ok := agent.ParseReport(payload); ok {
			v.Reports = append(v.Reports, report)
		}
	}})
	look := func() {
		if step := describe(p.Read(v)); step != "" {
			story = append(story, step)
		}
		v.Reports = nil
	}
	pass := func(until time.Time) {
		for v.Now = v.Now.Add(tick); v.Now.Before(until); v.Now = v.Now.Add(tick) {
			look()
		}
		v.Now = until
	}
	for in := json.NewDecoder(unzipped); in.More(); {
		var line any
		Must(t, in.Decode(&line))
		if event, _ := line.([]any); event != nil && event[1] == "o" {
			pass(start.Add(time.Duration(event[0].(float64) * float64(time.Second))))
			fmt.Fprint(s, event[2])
			if rows := s.Rows(); !slices.Equal(rows, v.Rows) {
				v.Rows, v.Changed = rows, v.Now
			}
			v.Col, v.Row = s.Cursor()
			v.Before, v.After = s.CursorLine()
			v.Title, v.CursorVisible = s.Title(), s.CursorVisible()
			look()
		}
	}
	pass(v.Now.Add(5 * time.Second))
	return strings.Join(slices.Compact(story), ", ")
}

// describe has no word for an idle agent that shows no prompt, as in a frame that is half drawn.
func describe(r agent.Reading) string {
	if r.State != agent.Idle {
		return map[agent.State]string{agent.Starting: "starting", agent.Working: "working", agent.InDialog: "dialog"}[r.State]
	}
	if r.Prompt == agent.Empty && r.Ending.Fault != nil {
		return string(r.Ending.Fault.Kind)
	}
	return map[agent.Prompt]string{agent.Empty: "empty", agent.Draft: "draft"}[r.Prompt]
}
