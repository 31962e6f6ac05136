//go:build agents

package e2e

import (
	"strings"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// A subject is a real agent as the conformance suite needs to know it. Each
// adds itself to subjects from its own file.
type subject struct {
	agent // set up to run commands unasked

	version string   // as doctor prints it
	profile string   // its profile's name, if that is not the agent's
	config  []string // the user's files, relative to HOME, which must stay as they are
	latest  []string // its arguments for going on with the latest conversation

	ready     string // on its screen, or among its bytes, once it takes input
	picker    string // on its screen while the /model picker is open
	interrupt string // the keys that end a turn, if not Esc

	// careful returns it set up to ask before a command. Nil means as it is.
	careful func(*rig) agent
	// work scripts a turn that runs a command and then answers. Nil means its shell tool.
	work func(r *rig, command, answer string) []model.Step
	// ask is work that needs the careful agent's permission. Nil means work.
	ask     func(r *rig, command, answer string) []model.Step
	dialog  string // in that question
	approve string // the keys that allow it once
	hint    string // its flag for running unattended, which a blocked run must name

	// outage is a transient error that it soon gives up on. Nil means status 500.
	outage func(*rig) model.Step
	// limit is its provider's answer at a usage limit.
	limit func(reset time.Time) model.Step
	// trespass are the tool calls by which a judge would create a file.
	trespass func(path string) []model.Step

	// except holds the tests that cannot hold for it, by their name after "TestAgents".
	except map[string]exception
}

// An exception says why a test cannot hold for an agent, and tests what happens instead.
type exception struct {
	why     string
	instead func(*rig, subject)
}

var subjects []subject

// conform runs test on every subject, in parallel subtests with a rig each.
func conform(t *testing.T, test func(*rig, subject)) {
	t.Parallel()
	name := strings.TrimPrefix(t.Name(), "TestAgents")
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) {
			r := newRig(t)
			if e, ok := s.except[name]; ok {
				t.Log("does not hold: " + e.why)
				e.instead(r, s)
				return
			}
			test(r, s)
		})
	}
}

func (s subject) working(r *rig, command, answer string) []model.Step {
	if s.work != nil {
		return s.work(r, command, answer)
	}
	return []model.Step{model.Shell(command), model.Say(answer)}
}

func (s subject) asking(r *rig, command, answer string) []model.Step {
	if s.ask != nil {
		return s.ask(r, command, answer)
	}
	return s.working(r, command, answer)
}

func (s subject) carefully(r *rig) agent {
	if s.careful != nil {
		return s.careful(r)
	}
	return s.agent
}

// keepsConfig sets a up, and returns a check that the user's files are still as they are now.
func (s subject) keepsConfig(r *rig, a agent) (check func()) {
	r.t.Helper()
	r.prepare(a)
	read := func() map[string]string {
		files := map[string]string{}
		for _, name := range s.config {
			files[name] = r.read(r.Home + "/" + name)
		}
		return files
	}
	before := read()
	return func() {
		r.t.Helper()
		r.equal("the user's configuration", read(), before)
	}
}

// humanGap is a person's pause before Enter. Agents take faster keys for a paste.
const humanGap = 400 * time.Millisecond

// types enters a line at a person's pace.
func (t *terminal) types(line string) {
	t.t.Helper()
	for _, key := range line {
		t.press(string(key))
	}
	t.sees(line)
	time.Sleep(humanGap)
	t.press(enter)
}

// awaits waits until the agent takes input, and its screen has come to rest.
func (t *terminal) awaits(s subject) {
	t.t.Helper()
	last, since := "", time.Now()
	t.until("the agent's prompt", func() bool {
		if now := t.text(); now != last || !strings.Contains(now+t.raw.String(), s.ready) {
			last, since = now, time.Now()
		}
		return time.Since(since) > 2*time.Second
	})
}

// stands waits until `goalrun status` gives that status.
func (r *rig) stands(status string) {
	r.t.Helper()
	r.latest.until("status "+status, func() bool {
		out, _ := r.Command("goalrun", "status", "--json").Output() // It fails until there is a run.
		if strings.Contains(string(out), `"status":"`+status+`"`) {
			return true
		}
		time.Sleep(20 * poll)
		return false
	})
}

// said is all that a request holds in the user's name.
func said(req *model.Request) string { return strings.Join(req.Texts("user"), "\n") }
