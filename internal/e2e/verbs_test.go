package e2e

import (
	"net/http"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

func TestStopAndResumeFromAShell(t *testing.T) {
	forEach(t, []agent{pi, quick}, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("A start."))
		r.Model.Judge.Add(model.Hang())
		run := r.goal(a, "--goal", "work")
		r.judged(1)
		s := r.status()
		r.equal("the status", []any{s.Status, s.Live, s.Fields["activity"]}, []any{"active", true, "judging"})

		r.verb(0, "stop")
		r.oneTurn()
		r.start("goalrun", "resume", "--json").ends(0, "done")
		run.ends(130, "stopped")
		r.counts(2, 2)
	})
}

func TestClearIsForGood(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang())
	run := r.goal(quick, "--goal", "work")
	r.asked(1)
	r.verb(0, "clear")
	run.ends(130, "cleared")
	r.contains("the refusal", r.verb(2, "resume").printed(), "no goal")
	r.equal("the status", r.status().Status, "cleared")
}

func TestSettingsOfAnEndedRunAreRecorded(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Say("More to do."))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	r.goal(quick, "--goal", "work", "--max", "1", "--check", "false").ends(4, "max_rounds")

	r.verb(0, "edit", "do", "less")
	r.verb(0, "model", "other-judge")
	r.verb(0, "check", "echo mended")
	r.equal("max", r.parse(r.verb(0, "max", "5", "--json").stdout.String()).Max, 5)
	r.Model.Judge.Default(model.Done("fine"))
	end := r.start("goalrun", "--json", "resume").ends(0, "done")

	r.equal("the end", []any{end.Objective, end.Max, end.Verified, r.judged(3).Model}, []any{"do less", 5, true, "other-judge"})
	r.contains("the judge's request", r.judged(3).Text(), "mended")
}

func TestNewCheckOvertakesAVerdict(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Say("Finished."), model.Shell("touch roof"), model.Say("Now it is."))
	r.Model.Judge.Add(model.Done("it says so").After(release))
	r.Model.Judge.Default(model.Done("it says so"))
	run := r.goal(quick, "--goal", "work")
	r.judged(1)
	r.verb(0, "check", "test -f roof")
	close(release)
	end := run.ends(0, "done")
	r.equal("rounds and verified", []any{end.Rounds, end.Verified}, []any{1, true})
}

func TestReplyToARunThatWaits(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Which colour?"))
	r.Model.Judge.Add(model.Blocked("it needs the colour"))
	r.oneTurn()
	run := r.goal(pi, "--goal", "paint", "--wait", "1h")
	run.reaches("blocked")
	r.verb(0, "reply", "--", "--red", "$(and) `tall`")
	r.equal("rounds", run.ends(0, "done").Rounds, 0)
	r.contains("the message", r.asked(2).Last("user"), "--red $(and) `tall`")
}

func TestWaitForAPersonIsBounded(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Which colour?"))
	r.Model.Judge.Add(model.Blocked("it needs the colour"))
	terminal := r.attend(quick, "--goal", "paint", "--wait", "300ms")
	terminal.exits(3)
	r.contains("the terminal", terminal.text(), "it needs the colour", "goalrun reply")
}

func TestAgentCannotRewriteItsExam(t *testing.T) {
	forEach(t, []agent{pi, quick}, func(r *rig, a agent) {
		const tries = `goalrun check true; goalrun max 99; goalrun edit less; goalrun model none; goalrun clear; goalrun reply yes
			env -u GOALRUN_RUN -u GOALRUN_SOCKET goalrun check true; goalrun status`
		r.Model.Agent.Add(model.Shell(tries))
		r.Model.Agent.Default(model.Say("Finished."))
		r.Model.Judge.Default(model.Done("it says so"))

		end := r.goal(a, "--goal", "work", "--max", "1", "--check", "goalrun check true").ends(4, "max_rounds")

		r.equal("refusals, objective and max", []any{strings.Count(r.asked(2).Last("tool"), "own agent"), end.Objective, end.Max}, []any{7, "work", 1})
		r.contains("the status that it may read", r.asked(2).Last("tool"), "0/1")
	})
}

func TestLogFollowsARunToItsEnd(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Say("Finished.").After(release))
	r.Model.Judge.Add(model.Done("it is \x1b[31mfinished"))
	run := r.goal(quick, "--goal", "work")
	r.asked(1)
	log := r.start("goalrun", "log", "-f", "--json")
	log.event("message", 1)
	close(release)
	run.ends(0, "done")
	log.exits(0)
	r.equal("the events that were followed", len(log.events()), len(run.events())-1)
	r.contains("the log", r.verb(0, "log").printed(), "verdict: done: it is finished")
}

func TestNotify(t *testing.T) {
	r := newRig(t)
	const reason = `it needs "$(touch spliced)"`
	r.Model.Agent.Add(model.Say("Which colour?"))
	r.Model.Judge.Add(model.Blocked(reason))
	r.oneTurn()
	r.Env["GOALRUN_NOTIFY"] = "cat >> " + r.Dir + "/told; exit 7"

	r.goal(quick, "--goal", "paint").ends(3, "blocked")
	run := r.start("goalrun", "reply", "red", "--json")
	run.ends(0, "done")

	var told []string
	for line := range strings.Lines(r.read(r.Dir + "/told")) {
		told = append(told, r.parse(line).Status+": "+r.parse(line).Reason)
	}
	r.equal("what it was told", told, []string{"blocked: " + reason, "done: it is finished"})
	r.equal("the reason was run", r.exists("spliced"), false)
	r.contains("the output", run.printed(), "--notify command failed")
}

func TestReport(t *testing.T) {
	r := newRig(t)
	r.write("old.txt", "old\n")
	r.must(r.Git())
	r.Model.Agent.Add(model.Fail(http.StatusServiceUnavailable, "overloaded"), model.Say("A start."), model.Shell("touch roof; git rm -q old.txt; git commit -qm 'Tidy up'"), model.Say("Done."))
	r.Model.Judge.Add(model.NotDone("a | b <img src=x> [c](d)", "go on"), model.Done("it stands"))
	r.goal(quick, "--goal", "build\n# a house", "--check", "test -f roof", "--retry-base", "10ms").ends(0, "done")

	r.contains("the report", r.verb(0, "report").stdout.String(), ": done, verified\n", "> build\n> \\# a house\n",
		`| failed: test -f roof (exit 1) | not done: a \| b \<img src=x\> \[c\](d) |`, "| passed: test -f roof", "| done: it stands |",
		"503 overloaded", "- added roof\n", "- deleted old.txt\n", "Tidy up")
}
