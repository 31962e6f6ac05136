package e2e

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

func TestJSONEvents(t *testing.T) {
	r := newRig(t)
	r.twoTurns()

	run := r.goal(pasteAgent, "--goal", "count\nto two", "--check", "echo all fine")
	end := run.ends(0, "done")

	var names []string
	for _, e := range run.events() {
		if _, err := time.Parse(time.RFC3339, e.Time); err != nil {
			t.Errorf("the time of a %s event: %v", e.Event, err)
		}
		if e.Event != "status" && e.Event != "notice" {
			names = append(names, e.Event)
		}
	}
	r.equal("events", names, []string{"start", "message", "check", "verdict", "message", "check", "verdict", "end"})
	has := func(e event, want map[string]any) {
		t.Helper()
		got := map[string]any{}
		for name := range want {
			if value, ok := e.Fields[name]; ok {
				got[name] = value
			}
		}
		r.equal("the "+e.Event+" event", got, want)
	}
	has(run.event("message", 1), map[string]any{"kind": "objective", "text": "count\nto two"})
	has(run.event("check", 1), map[string]any{"command": "echo all fine", "passed": true})
	has(run.event("verdict", 1), map[string]any{"done": false, "blocked": false, "reason": "only one", "next": "say two"})
	has(end, map[string]any{
		"objective": "count\nto two", "rounds": 1.0, "max": 15.0, "verified": true, "reason": "both are said", "token_budget": nil,
	})
	r.contains("the continuation's event", run.event("message", 2).Text, "count\nto two", "say two")
	if _, counted := end.Fields["tokens_used"].(float64); !counted || end.Run == "" || run.event("check", 1).Summary == "" {
		t.Errorf("tokens_used, run or the check's summary is missing")
	}
}

func TestJSONOnATerminalIsHeadless(t *testing.T) {
	r := newRig(t)
	r.oneTurn()
	terminal := r.attend(fullAgent, "--json", "--goal", "work")
	terminal.exits(0)
	r.contains("the output", terminal.raw.String(), `"event":"end"`)
	r.lacks("the output", terminal.raw.String(), "\x1b", "fake agent")
}

func TestHeadlessProgressLines(t *testing.T) {
	script := func(r *rig) []string {
		r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
		r.Model.Judge.Add(model.NotDone("only \x1b]0;title\aone", "say two"), model.Done("both are said"))
		return []string{"--goal", "count", "--check", "echo checked"}
	}
	readable := func(r *rig, printed string) {
		r.contains("the output", printed, "only one", "echo checked", "1/15", "done", "both are said")
		r.lacks("the output", printed, "\x1b", "fake agent", `"event"`)
	}
	t.Run("in a pipe", func(t *testing.T) {
		r := newRig(t)
		run := r.start(r.commandLine(fullAgent, script(r)...)...)
		run.exits(0)
		readable(r, run.printed())
	})
	t.Run("by flag", func(t *testing.T) {
		r := newRig(t)
		terminal := r.attend(fullAgent, append(script(r), "--headless")...)
		terminal.exits(0)
		readable(r, terminal.raw.String())
	})
}

func TestSignalStopsTheGoal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			r := newRig(t)
			r.Model.Agent.Add(model.Shell("touch begun; sleep 600"))

			run := r.goal(pasteAgent, "--goal", "work")
			run.until("the command to begin", func() bool { return r.exists("begun") })
			run.signal(signal)

			run.ends(130, "stopped")
			r.counts(1, 0)
			r.nothingRuns()
		})
	}
}

func TestAgentThatExitsAtOnce(t *testing.T) {
	forEach(t, []agent{program("true"), program("sh", "-c", "echo no-such-option >&2; exit 64")}, func(r *rig, a agent) {
		end := r.goal(a, "--goal", "work", "--retry-base", "10ms").ends(1, "error")
		r.contains("the reason", end.Reason, "interactive")
		if slices.Contains(a.command, "-c") {
			r.contains("the reason", end.Reason, "no-such-option")
		}
	})
}
