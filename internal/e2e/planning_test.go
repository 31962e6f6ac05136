package e2e

import (
	"regexp"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
	"goalrun/internal/text"
)

const notesPlan = "Goal: notes can be saved\nExit: `test -f notes.txt`\n\n1. Storage\n"

var planName = regexp.MustCompile("`(\\S+plans/\\S+\\.md)`")

// toPlan is a shell command whose output goes to the plan file that the last message names.
func toPlan(command string) model.Step {
	return model.From(func(r *model.Request) model.Step {
		name := planName.FindStringSubmatch(r.Last("user"))
		if name == nil {
			return model.Fail(400, "the message names no plan file")
		}
		return model.Shell("f=" + text.Quote(name[1]) + "; mkdir -p ${f%/*}; " + command + " > $f")
	})
}

// plans scripts a turn that writes a plan, from a file so that the screen shows it only in the preview.
func (r *rig) plans(content string) {
	r.t.Helper()
	source := strings.TrimSpace(r.sh("mktemp"))
	r.write(source, content)
	r.Model.Agent.Add(toPlan("cat "+source), model.Say("It is written."))
}

func planDir(a agent) string {
	if a.name == pi.name {
		return ".pi/goal-plans/"
	}
	return ".goalrun/plans/"
}

func TestPlanChangedAgreedAndVerified(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		const spec = "# Notes\r\nGoal: the spec's own\r\nExit: `true`\r\n"
		r.write("docs/notes.md", spec)
		r.plans("Goal: a first try\nExit: `false`\n" + strings.Repeat("- a stage\n", 20))
		r.plans(notesPlan)
		r.Model.Agent.Add(toPlan("printf 'Goal: less\\nExit: `true`\\n'"), model.Say("All done."), model.Shell("touch notes.txt"), model.Say("Saved."))
		r.Model.Judge.Default(model.Done("it says so"))

		s := r.sit(a)
		s.says("/goal plan @docs/notes.md")
		s.sees("Goal: a first try")
		s.resize(80, 20)
		s.sees("more lines")
		s.sees("Reply yes to start")
		s.sees("Plan: " + planDir(a) + "notes-plan.md")
		s.stands("confirming")
		r.contains("the planning message", r.asked(1).Last("user"), "implement nothing", "docs/notes.md", "read-only")
		s.says("/goal resume")
		s.staysAt(2, 0)

		s.says("ok but skip stage 2")
		r.contains("the second planning message", r.asked(3).Last("user"), "implement nothing", "- ok but skip stage 2")
		s.sees("Exit (will be run as the check): test -f notes.txt")
		r.write(planDir(a)+"notes-plan.md", "Goal: changed behind the preview\nExit: `true`\n")
		s.says("同意")
		s.stands("goal 1/15 · done, verified")

		r.counts(8, 2)
		r.contains("the kick-off", r.asked(5).Last("user"), "notes can be saved", "`test -f notes.txt`")
		r.contains("the continuation", r.asked(7).Last("user"), "notes can be saved", "The check `test -f notes.txt` fails")
		r.contains("the judge's request", r.judged(1).Text(), "notes can be saved", "@docs/notes.md")
		r.lacks("the conversation", r.asked(8).Text(), "同意")
		r.equal("the plan file", r.read(planDir(a)+"notes-plan.md"), "Goal: less\nExit: `true`\n")
		r.equal("the reference", r.read("docs/notes.md"), spec)
	})
}

func TestPlanAsksAndIsCancelled(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.write(planDir(a)+"add-notes.md", "Goal: left by an earlier run\nExit: `true`\n")
		r.Model.Agent.Add(model.Say("Files or a database?"))
		r.plans(notesPlan)
		r.Model.Agent.Add(model.Say("Hello."))

		s := r.sit(a)
		s.says("/goal plan @missing.md")
		s.sees("cannot find the file @missing.md")
		s.staysAt(0, 0)
		r.equal("the status line", s.statusLine(), "")

		s.says("/goal plan add notes")
		s.stands("blocked: reply to go on")
		r.contains("the question", r.status().Reason, "Files or a database?")
		s.says("files")
		r.contains("the second planning message", r.asked(2).Last("user"), "add notes", "Files or a database?", "The answer: files")
		s.sees("Goal: notes can be saved")
		s.says("取消")
		s.loses("Reply yes to start")
		r.lacks("the screen", s.raw.String(), "left by an earlier run")

		s.says("hi")
		s.sees("Hello.")
		s.staysAt(4, 0)
		r.equal("the last message, and the status line", []string{r.asked(4).Last("user"), s.statusLine()}, []string{"hi", ""})
	})
}

func TestPlanThatNeverComesStartsNothing(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("First question?"), model.Say("Second question?"), model.Say("Third question?"))
		r.Model.Agent.Add(model.Say("Fourth question?"))
		r.Model.Agent.Add(toPlan("printf 'Goal: a\\0b'"), model.Say("Written."), toPlan("seq 200000"), model.Say("Written again."))
		r.Model.Agent.Add(toPlan("echo 'Goal: half a plan'"), model.Hang())

		s := r.sit(a)
		s.says("/goal plan add notes")
		for _, question := range []string{"First", "Second"} {
			s.sees(question + " question?")
			s.stands("blocked")
			s.says("as you like")
		}
		s.stands("error")
		s.sees("in 3 rounds")
		s.staysAt(3, 0)

		s.says("try once more")
		r.contains("the message after the error", r.asked(4).Last("user"), "implement nothing", "try once more")
		s.stands("blocked")
		s.says("just write it")
		s.stands("cannot read plan file")
		r.contains("the reason", r.status().Reason, "add-notes.md", "not UTF-8 or UTF-16 text")
		s.says("write it as text")
		s.sees("over 1 MB")

		s.says("/goal resume")
		r.asked(10)
		s.press(esc)
		s.stands("stopped")
		s.staysAt(10, 0)
	})
}

func TestPlanExitInProseIsNeverRun(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.plans("\ufeff# 计划\r\n\r\n**目标：** 可以记笔记\r\n出口：touch ran\r\n")
		r.Model.Agent.Add(model.Say("好了。"))
		r.Model.Judge.Add(model.Done("完成"))

		s := seat{r.attend(a, "--plan", "加上笔记")}
		s.sees("Goal: 可以记笔记")
		s.sees("Exit (never run")
		s.says("yes")
		s.exits(0)

		r.contains("the judge's request", r.judged(1).Text(), "可以记笔记", "加上笔记", "touch ran")
		r.equal("run, and verified", []bool{r.exists("ran"), r.status().Verified}, []bool{false, false})
	})
}

func TestPlanHeadless(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.contains("the refusal", r.verb(2, r.commandLine(a, "--plan", "@missing.md")[1:]...).printed(), "cannot find the file @missing.md")
		r.Model.Agent.Add(model.Say("Files or a database?"))
		r.plans(notesPlan)
		r.Model.Agent.Add(model.Shell("touch notes.txt"), model.Say("Saved."))
		r.Model.Judge.Add(model.Done("saved"))

		r.equal("the question", r.goal(a, "--plan", "add notes").ends(3, "blocked").Reason, "Files or a database?")
		r.contains("the preview", r.verb(3, "reply", "files").printed(), "test -f notes.txt", "confirming")
		r.counts(3, 0)
		r.verb(0, "reply", "yes")
		status := r.status()
		r.equal("the end", []any{status.Status, status.Objective, status.Verified}, []any{"done", "notes can be saved", true})
	})
}

func TestPlanIsAnsweredFromAShellOrByYes(t *testing.T) {
	for name, flag := range map[string]string{"reply": "--wait=5m", "yes": "--yes"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.plans(notesPlan)
			r.Model.Agent.Add(model.Shell("touch notes.txt"), model.Say("Saved."))
			r.Model.Judge.Add(model.Done("saved"))

			run := r.goal(fullAgent, "--plan", "add notes", "--check", "true", flag)
			if name == "reply" {
				run.reaches("confirming")
				r.verb(0, "reply", "go ahead")
			}
			r.equal("verified", run.ends(0, "done").Verified, true)
			r.equal("the messages", run.kinds(), []string{"planning", "kickoff"})
			r.equal("the checks", []string{run.event("check", 1).Command, run.event("check", 2).Command}, []string{"true", "test -f notes.txt"})
		})
	}
}
