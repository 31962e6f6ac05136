package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// idle is the --idle that the fake agent is read with.
const idle = 400 * time.Millisecond

// An agent is something to put after "--".
type agent struct {
	name     string
	command  []string
	prepare  func(*rig) error // run once in each rig, before the agent first starts
	flags    []string         // goalrun's flags for it
	endpoint bool             // the judge is reached with --base-url, not through the agent
}

var (
	pi = agent{name: "pi", command: []string{"pi"}, prepare: func(r *rig) error { return r.UsePi() }}

	// The fake agent; fake/main.go lists its further options.
	lineAgent  = fake("line")
	pasteAgent = fake("paste")
	fullAgent  = fake("full")
	fakes      = []agent{lineAgent, pasteAgent, fullAgent}
)

func fake(mode string) agent {
	return agent{name: mode, command: []string{"fake", "-mode", mode}, flags: []string{"--idle", idle.String()}, endpoint: true}
}

// program is any other command, read and judged as the fake agent is.
func program(command ...string) agent {
	return agent{name: command[0], command: command, flags: lineAgent.flags, endpoint: true}
}

// with adds arguments to the agent's own command line.
func (a agent) with(args ...string) agent {
	a.command = slices.Concat(a.command, args)
	return a
}

// withoutEndpoint leaves the choice of judge to the test.
func (a agent) withoutEndpoint() agent {
	a.endpoint = false
	return a
}

// forEach runs test on each agent, in parallel subtests with a rig each.
func forEach(t *testing.T, agents []agent, test func(*rig, agent)) {
	t.Parallel()
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) { test(newRig(t), a) })
	}
}

// prepare sets an agent up. Call it early only to change that set-up afterwards.
func (r *rig) prepare(a agent) {
	r.t.Helper()
	if a.prepare != nil && !r.prepared[a.name] {
		r.prepared[a.name] = true
		r.must(a.prepare(r))
	}
}

// commandLine prepares the agent and returns the whole goalrun command for it.
// The test's flags come last, and so win.
func (r *rig) commandLine(a agent, flags ...string) []string {
	r.t.Helper()
	r.prepare(a)
	var judge []string
	if a.endpoint {
		judge = []string{"--base-url", r.Model.BaseURL(), "--model", "scripted-judge"}
	}
	return slices.Concat([]string{"goalrun"}, a.flags, judge, flags, []string{"--"}, a.command)
}

// confirm makes the fake agent ask a yes/no question and wait.
func confirm(question string) model.Step {
	return model.Call("confirm", map[string]any{"text": question})
}

// flood makes the fake agent print lines between spinner frames. format takes the line's number.
func flood(lines int, format string) model.Step {
	return model.Call("flood", map[string]any{"lines": lines, "text": format})
}

// die makes the fake agent exit without restoring its terminal. A negative code is a signal.
func die(code int) model.Step { return model.Call("die", map[string]any{"code": code}) }

// received is every byte that the fake agent has read.
func (r *rig) received() string { return r.read(r.Dir + "/input") }

// did returns the details of each event of one kind that the fake agent logged:
// start, size, submit, command, dialog, confirm, picker, picked, dismissed,
// answer, interrupted, suspend, continue or signal.
func (r *rig) did(kind string) []string {
	var details []string
	for line := range strings.Lines(r.read(r.Dir + "/events")) {
		if name, detail, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); name == kind {
			if unquoted, err := strconv.Unquote(detail); err == nil {
				detail = unquoted
			}
			details = append(details, detail)
		}
	}
	return details
}
