package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"goalrun/internal/e2e/model"
)

// twoTurns scripts a goal that is done after one continuation.
func (r *rig) twoTurns() {
	r.Model.Agent.Add(model.Say("One. Shall I continue?"), model.Say("Two."))
	r.Model.Judge.Add(model.NotDone("only one", "say two"), model.Done("both are said"))
}

// oneTurn scripts a goal that is done at once.
func (r *rig) oneTurn() {
	r.Model.Agent.Add(model.Say("Finished."))
	r.Model.Judge.Add(model.Done("it is finished"))
}

func TestStatusReportsEndATurnWithoutIdleTime(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.twoTurns()
		r.goal(a.with("-status"), "--goal", "count", "--idle", "1h").ends(0, "done")
		r.counts(2, 2)
	})
}

func TestStatusProbeIsAnswered(t *testing.T) {
	r := newRig(t)
	r.twoTurns()
	r.goal(pasteAgent.with("-probe"), "--goal", "count", "--idle", "1h").ends(0, "done")
	r.contains("the first answer", r.did("answer")[0], "\x1b]7501;")
}

func TestReportedWorkOutlastsSilence(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Say("I thought long.").After(release))
	r.Model.Judge.Default(model.Done("fine"))

	run := r.goal(pasteAgent.with("-status", "-quiet"), "--goal", "think", "--idle", "50ms")
	r.asked(1)
	r.never("a verdict while the agent reports work", 5*idle, func() bool { return len(r.Model.Judge.Requests()) > 0 })
	close(release)
	run.ends(0, "done")
}

func TestReportedDialogBlocks(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(confirm("Push to main?"))

	end := r.goal(fullAgent.with("-status"), "--goal", "ship", "--idle", "1h").ends(3, "blocked")

	r.contains("the reason", end.Reason, "Push to main?")
	r.equal("answers", r.did("confirm"), []string(nil))
}

func TestSettlePromptEndsATurnWithoutIdleTime(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.twoTurns()
		r.goal(a.with("-prompt", "ready% "), "--goal", "count", "--idle", "1h", "--settle-prompt", `^ready% ?$`).ends(0, "done")
		r.counts(2, 2)
	})
}

func TestProgramWithoutAPrompt(t *testing.T) {
	r := newRig(t)
	r.twoTurns()
	r.goal(lineAgent.with("-prompt", ""), "--goal", "count", "--idle", "200ms").ends(0, "done")
	r.counts(2, 2)
}

func TestHeadlessRunAnswersTerminalQueries(t *testing.T) {
	r := newRig(t)
	r.oneTurn()

	r.goal(pasteAgent.with("-query"), "--goal", "work").ends(0, "done")

	answers := r.did("answer")
	r.equal("number of answers", len(answers), 2)
	r.equal("the cursor's position", answers[0], "\x1b[3;5R")
}

func TestProfileFlagOutranksTheCommandsName(t *testing.T) {
	t.Run("pi under another name", func(t *testing.T) {
		r := newRig(t)
		r.prepare(pi)
		r.write(r.Dir+"/wrapper", "#!/bin/sh\nexec pi \"$@\"\n")
		r.oneTurn()
		r.start("goalrun", "--json", "--profile", "pi", "--goal", "work", "--", r.Dir+"/wrapper").ends(0, "done")
	})
	t.Run("another program named pi", func(t *testing.T) {
		r := newRig(t)
		r.write(r.Dir+"/pi", "#!/bin/sh\nexec fake \"$@\"\n")
		r.oneTurn()
		r.goal(program(r.Dir+"/pi"), "--profile", "generic", "--goal", "work").ends(0, "done")
	})
}

func TestJudgeGetsTheEndOfAFlood(t *testing.T) {
	const (
		lines  = 60_000
		window = 40_000
		plain  = "第%05d行：测试全部通过，一切正常"
		shown  = "\x1b[1;32m第%05d行：\x1b[38;5;208m测试全部通过，\x1b[m一切正常"
	)
	forEach(t, []agent{lineAgent, pasteAgent}, func(r *rig, a agent) {
		r.Model.Agent.Add(flood(lines, shown), model.Say("打印完了。"))
		r.Model.Judge.Add(model.Done("printed"))

		r.goal(a, "--goal", "print a lot", "--idle", "1s").ends(0, "done")

		seen := r.judged(1).Text()
		kept := len(regexp.MustCompile(`第\d{5}行`).FindAllString(seen, -1))
		var tail strings.Builder
		for line := lines - kept + 1; line <= lines; line++ {
			fmt.Fprintf(&tail, plain+"\n", line)
		}
		r.contains("the judge's request", seen, tail.String(), "打印完了。")
		r.lacks("the judge's request", seen, "\x1b", "[38;5", "\r", "\uFFFD", "Thinking", "⠋", "⠙", "⠹")
		if size := utf8.RuneCountInString(tail.String()); size > window || size < window-200 {
			r.t.Errorf("the judge got %d characters of the flood, want just under %d", size, window)
		}
	})
}

func TestJudgeGetsWhatLeftAFullScreen(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(flood(300, "result number %03d is in"), model.Say("That was all."))
	r.Model.Judge.Add(model.Done("printed"))

	r.goal(fullAgent, "--goal", "print").ends(0, "done")

	seen := r.judged(1).Text()
	r.equal("the lines that the judge saw", regexp.MustCompile(`result number \d+ is in`).FindAllString(seen, -1),
		strings.Split(strings.TrimSpace(r.sh(`seq -f 'result number %03g is in' 300`)), "\n"))
	r.lacks("the judge's request", seen, "Thinking")
}
