package e2e

import (
	"net/http"
	"slices"
	"testing"

	"goalrun/internal/e2e/model"
)

// doctor runs `goalrun doctor` on an agent.
func (r *rig) doctor(a agent, flags ...string) *run {
	r.t.Helper()
	return r.start(slices.Insert(r.commandLine(a, flags...), 1, "doctor")...)
}

func TestDoctorFindings(t *testing.T) {
	t.Parallel()
	hello, fine := model.Say("ready"), model.Done("fine")
	for name, c := range map[string]struct {
		agent         agent
		flags         []string
		answer, judge model.Step
		code          int
		says          []string
		silent        string // the first step that it must not report on
	}{
		"all is well": {agent: pasteAgent, answer: hello, judge: model.NotDone("any verdict will do", "go on"),
			says: []string{"profile: generic", "ready:   ok", "turn:    ok", "the screen is the transcript", "judge:   ok"}},
		"no judge": {agent: pasteAgent.withoutEndpoint(), flags: []string{"--model", "none"}, answer: hello,
			says: []string{"judge:   none"}},
		"a dialog": {agent: pasteAgent.with("-dialog", "Trust this folder?"), code: 1,
			says: []string{"ready:   FAILED", "Trust this folder?", "To run unattended"}, silent: "turn:"},
		"no prompt": {agent: program("sh", "-c", "echo no such flag; exit 2"), code: 1,
			says: []string{"version unknown", "ready:   FAILED", "no such flag"}, silent: "turn:"},
		"a dialog in the turn": {agent: pasteAgent, answer: confirm("Run it?"), judge: fine, code: 1,
			says: []string{"ready:   ok", "turn:    FAILED", "Run it?"}, silent: "judge:"},
		"a refused login": {agent: pi, answer: model.Fail(http.StatusUnauthorized, "invalid api key"), judge: fine, code: 1,
			says: []string{"1.10.0", "profile: pi", "turn:    FAILED", "invalid api key"}, silent: "judge:"},
		"a refused judge": {agent: pasteAgent, answer: hello, judge: model.Fail(http.StatusUnauthorized, "invalid api key"), code: 1,
			says: []string{"turn:    ok", "judge:   FAILED", "invalid api key"}},
		"a judge that is down": {agent: pasteAgent, answer: hello, judge: model.Fail(http.StatusBadGateway, "no upstream"), code: 1,
			says: []string{"judge:   FAILED", "no upstream"}},
		"a judge at its limit": {agent: pasteAgent, answer: hello, judge: model.Fail(http.StatusTooManyRequests, "usage limit reached"), code: 1,
			says: []string{"judge:   FAILED", "usage limit reached"}},
		"a judge without a verdict": {agent: pasteAgent, answer: hello, judge: model.Say("Looks good to me."), code: 1,
			says: []string{"judge:   FAILED"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Model.Agent.Default(c.answer)
			r.Model.Judge.Default(c.judge)

			run := r.doctor(c.agent, c.flags...)
			run.exits(c.code)

			r.contains("the report", run.stdout.String(), c.says...)
			if c.silent != "" {
				r.lacks("the report", run.stdout.String(), c.silent)
			}
			r.equal("answers to a dialog", r.did("answer"), []string(nil))
			r.equal("runs that are kept", r.sh("find "+r.State+" -name 'journal*'"), "")
			r.nothingRuns()
		})
	}
}

func TestDoctorFindsTheVersionBehindALauncher(t *testing.T) {
	r := newRig(t)
	r.write("agent", `#!/bin/sh
[ "$1" = --version ] || exec fake
echo "(node:1) DeprecationWarning: this module was deprecated in 21.0, and will be removed one day" >&2
echo "agent 4.5.6"`)
	r.Model.Agent.Add(model.Say("ready"))
	r.Model.Judge.Add(model.Done("fine"))

	run := r.doctor(program("env", "A=b c", "./agent"))
	run.exits(0)

	r.contains("the report", run.stdout.String(), ", agent 4.5.6\n")
}
