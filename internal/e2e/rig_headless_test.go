package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"goalrun/internal/text"
)

// A run is a program without a terminal.
type run struct {
	*process
	stdout, stderr output
}

// An event is one line of --json.
type event struct {
	Event, Time string

	Kind, Text string // message; Text is a notice's too

	Command, Summary string // check
	Passed           bool

	Done, Blocked bool // verdict
	Reason, Next  string

	Run, Status, Objective string // end, and status --json
	Rounds, Max            int
	Verified, Live         bool
	TokensUsed             int  `json:"tokens_used"`
	TokenBudget            *int `json:"token_budget"`

	Fields map[string]any `json:"-"` // all of them, as written
}

// goal starts goalrun on an agent, headless and with --json.
func (r *rig) goal(a agent, flags ...string) *run {
	r.t.Helper()
	return r.start(r.commandLine(a, slices.Concat([]string{"--json"}, flags)...)...)
}

// start starts any command, with nothing on its stdin. It becomes the one that
// asked and judged wait on.
func (r *rig) start(command ...string) *run {
	r.t.Helper()
	return r.startWith(nil, command...)
}

func (r *rig) startWith(stdin io.Reader, command ...string) *run {
	r.t.Helper()
	run := &run{}
	cmd := r.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &run.stdout, &run.stderr
	run.process = r.launch(cmd, func() {})
	r.latest = run.process
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("%s\nstdout:\n%s\nstderr:\n%s", text.Brief(strings.Join(command, " "), 300),
				text.Clip(run.stdout.String(), 2*shown), text.Clip(run.stderr.String(), shown))
		}
	})
	return run
}

// verb runs `goalrun args` to its end beside the run under test, and requires the exit code.
func (r *rig) verb(code int, args ...string) *run {
	r.t.Helper()
	defer func(latest *process) { r.latest = latest }(r.latest)
	run := r.start(slices.Concat([]string{"goalrun"}, args)...)
	run.exits(code)
	return run
}

// status is what `goalrun status --json` says.
func (r *rig) status(args ...string) event {
	r.t.Helper()
	return r.parse(r.verb(0, slices.Concat([]string{"status", "--json"}, args)...).stdout.String())
}

func (r *rig) parse(line string) (e event) {
	r.t.Helper()
	for _, target := range []any{&e, &e.Fields} {
		if err := json.Unmarshal([]byte(line), target); err != nil {
			r.t.Fatalf("stdout holds something that is no event: %v\n%s", err, line)
		}
	}
	return e
}

// printed is both outputs together.
func (r *run) printed() string { return r.stdout.String() + r.stderr.String() }

// events returns the events so far that have one of the names; all, without names.
func (r *run) events(names ...string) []event {
	r.t.Helper()
	var events []event
	for line := range strings.Lines(r.stdout.String()) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		if e := r.parse(line); len(names) == 0 || slices.Contains(names, e.Event) {
			events = append(events, e)
		}
	}
	return events
}

// event waits for the nth event of that name, counting from 1.
func (r *run) event(name string, n int) event {
	r.t.Helper()
	r.until(fmt.Sprint(name, " event ", n), func() bool { return len(r.events(name)) >= n })
	return r.events(name)[n-1]
}

// reaches waits for a status event with that status.
func (r *run) reaches(status string) {
	r.t.Helper()
	r.until("status "+status, func() bool {
		return slices.ContainsFunc(r.events("status"), func(e event) bool { return e.Status == status })
	})
}

// kinds lists the kinds of the messages that goalrun has sent.
func (r *run) kinds() []string {
	r.t.Helper()
	var kinds []string
	for _, e := range r.events("message") {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

// ends waits for the exit, requires its code and final status, and returns the end event.
func (r *run) ends(code int, status string) event {
	r.t.Helper()
	r.exits(code)
	events := r.events()
	if len(events) == 0 || events[len(events)-1].Event != "end" {
		r.t.Fatal("the last line of stdout is not the end event")
	}
	end := events[len(events)-1]
	if end.Status != status {
		r.t.Fatalf("the goal ended as %s (%s), want %s", end.Status, end.Reason, status)
	}
	return end
}
