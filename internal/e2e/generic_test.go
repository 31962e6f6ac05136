package e2e

import (
	"regexp"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
	"goalrun/internal/text"
)

func TestGenericDone(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("Half is built. Shall I continue?"), model.Say("All is built."))
		r.Model.Judge.Add(model.NotDone("the roof is missing", "build the roof"), model.Done("the house stands"))

		end := r.goal(a, "--goal", "build a house").ends(0, "done")

		r.counts(2, 2)
		r.equal("the first message", r.asked(1).Last("user"), "build a house")
		r.contains("the continuation", r.asked(2).Last("user"), "build a house", "the roof is missing", "build the roof")
		r.contains("the judge's request", r.judged(2).Text(), "build a house", "All is built.")
		r.equal("times that the judge saw the first answer", strings.Count(r.judged(2).Text(), "Half is built."), 1)
		r.equal("rounds and verified", []any{end.Rounds, end.Verified}, []any{1, false})
		r.equal("pasted", strings.Contains(r.received(), "\x1b[200~"), a.name != "line")
		r.nothingRuns()
	})
}

func TestGenericBlocked(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("I have no key for the server."))
		r.Model.Judge.Add(model.Blocked("it needs the server's key"))

		end := r.goal(a, "--goal", "deploy").ends(3, "blocked")

		r.counts(1, 1)
		r.contains("the reason", end.Reason, "it needs the server's key")
		r.nothingRuns()
	})
}

func TestGenericCap(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("I dug."), model.Say("I poured."), model.Say("I framed."))
		r.Model.Judge.Default(model.NotDone("more is left", "go on"))

		run := r.goal(a, "--goal", "build a house", "--max", "2")
		end := run.ends(4, "max_rounds")

		r.counts(3, 3)
		r.equal("messages", run.kinds(), []string{"objective", "continuation", "continuation"})
		r.equal("verdicts, rounds and max", []int{len(run.events("verdict")), end.Rounds, end.Max}, []int{3, 2, 2})
		r.contains("the last continuation", r.asked(3).Last("user"), "2/2")
	})
}

func TestGenericDoneInTheLastAllowedTurn(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("I dug."), model.Say("I built."))
	r.Model.Judge.Add(model.NotDone("more is left", "go on"), model.Done("it stands"))
	r.goal(pasteAgent, "--goal", "build a house", "--max", "1").ends(0, "done")
}

func TestGenericFailingCheckOverrulesDone(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.write("check.sh", "#!/bin/sh\ntest -f roof || { echo 'rain gets in' >&2; exit 7; }\n")
		r.Model.Agent.Add(model.Say("All done!"), model.Shell("touch roof"), model.Say("Now it is."))
		r.Model.Judge.Default(model.Done("the agent says so"))

		run := r.goal(a, "--goal", "build a house", "--check", "./check.sh")
		end := run.ends(0, "done")

		r.counts(3, 2)
		r.contains("the judge's request", r.judged(1).Text(), "./check.sh", "rain gets in")
		r.contains("the continuation", r.asked(2).Last("user"), "rain gets in")
		r.equal("the checks passed", []bool{run.event("check", 1).Passed, run.event("check", 2).Passed}, []bool{false, true})
		r.equal("verified", end.Verified, true)
	})
}

func TestGenericSilentChildIsStillWork(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		// Six seconds is past ten times --idle, when any other silence counts as the end.
		r.Model.Agent.Add(model.Shell("sleep 6"), model.Say("Awake again."))
		r.Model.Judge.Default(model.Done("it slept"))

		r.goal(a, "--goal", "sleep a while").ends(0, "done")

		r.counts(2, 1)
		r.contains("the judge's request", r.judged(1).Text(), "Awake again.")
	})
}

func TestGenericSilenceAwayFromThePromptIsNotTheEnd(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		release := make(chan struct{})
		r.Model.Agent.Add(model.Say("I thought long.").After(release))
		r.Model.Judge.Default(model.Done("fine"))

		run := r.goal(a.with("-quiet"), "--goal", "think")
		r.asked(1)
		r.never("a verdict while the agent thinks", 4*idle, func() bool { return len(r.Model.Judge.Requests()) > 0 })
		close(release)
		run.ends(0, "done")

		r.contains("the judge's request", r.judged(1).Text(), "I thought long.")
		r.equal("lines submitted", r.did("submit"), []string{"think"})
	})
}

func TestGenericDialogIsNeverAnswered(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(confirm("Delete the database?"))

		end := r.goal(a, "--goal", "tidy up").ends(3, "blocked")

		r.counts(1, 0)
		r.contains("the reason", end.Reason, "Delete the database?")
		r.equal("answers", r.did("confirm"), []string(nil))
		r.equal("Enters", strings.Count(r.received(), "\r")+strings.Count(r.received(), "\n"), 1)
	})
}

func TestGenericDialogAtStartIsNoPrompt(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		end := r.goal(a.with("-dialog", "Trust this folder?"), "--goal", "tidy up").ends(3, "blocked")

		r.contains("the reason", end.Reason, "Trust this folder?")
		r.equal("bytes typed", r.received(), "")
	})
}

func TestGenericGoesOnOnceThePersonAnswersADialog(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(confirm("Delete the cache?"), model.Say("Deleted."))
		r.Model.Judge.Add(model.Done("tidy"))

		terminal := r.attend(a, "--goal", "tidy up")
		terminal.sees("Delete the cache?")
		r.never("an answer or a verdict", 4*idle, func() bool { return len(r.did("confirm"))+len(r.Model.Judge.Requests()) > 0 })
		terminal.enter("y")
		terminal.exits(0)

		r.equal("answers", r.did("confirm"), []string{"y"})
		r.counts(2, 1)
	})
}

func TestGenericVerdictStaysText(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		next := "first\x1b[201~\r!touch ran\r/quit\r\x03\x04\x1a\x15\x7f\x1b]0;title\a\u009b2J\x1b[31mlast"
		r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
		r.Model.Judge.Add(model.NotDone("why\r\x1b[2Jnot", next), model.Done("fine"))

		r.goal(a, "--goal", "count").ends(0, "done")

		r.counts(2, 2)
		r.equal("lines submitted", len(r.did("submit")), 2)
		r.equal("commands run", r.did("command"), []string(nil))
		r.contains("the continuation", r.asked(2).Last("user"), "first", "!touch ran", "last")
		typed := regexp.MustCompile(`(?s)\x1b\[200~([^\r]*?)\x1b\[201~\r`).ReplaceAllString(r.received(), "$1")
		r.equal("what was typed, less the paste marks and Enter", typed, text.Clean(typed))
	})
}

func TestGenericGoalIsNeverACommand(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("Noted."))
		r.Model.Judge.Add(model.Done("fine"))

		r.goal(a, "--goal", "!touch ran\n/quit").ends(0, "done")

		r.contains("the first message", r.asked(1).Last("user"), "!touch ran", "/quit")
		r.equal("lines submitted and commands run", []int{len(r.did("submit")), len(r.did("command"))}, []int{1, 0})
	})
}

func TestMessageTooLongForALineGoesIntoAFile(t *testing.T) {
	r := newRig(t)
	objective := "Start.\n" + strings.Repeat("一行很长的要求。", 600) + "\nEnd."
	r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
	r.Model.Judge.Add(model.NotDone("a part is missing", "add it"), model.Done("fine"))

	r.goal(lineAgent, "--goal", objective).ends(0, "done")

	named := func(n int) string {
		path := regexp.MustCompile(regexp.QuoteMeta(r.State) + `/[\w./-]*\w`).FindString(r.asked(n).Last("user"))
		if path == "" {
			t.Fatalf("message %d names no file in the state folder", n)
		}
		return r.read(path)
	}
	r.contains("the continuation's file", named(2), objective, "a part is missing")
	r.contains("the objective's file", named(1), objective)
	r.equal("lines submitted", len(r.did("submit")), 2)
}
