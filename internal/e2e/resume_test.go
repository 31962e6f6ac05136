package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"goalrun/internal/e2e/model"
)

// crashed starts a goal, and kills goalrun while the second turn waits for the model.
func (r *rig) crashed(a agent, flags ...string) {
	r.Model.Agent.Add(model.Say("The walls stand."), model.Hang(), model.Say("The roof is on."))
	r.Model.Judge.Add(model.NotDone("no roof", "build it"), model.Done("it stands"))
	run := r.goal(a, append(flags, "--goal", "build a house")...)
	r.asked(2)
	run.signal(syscall.SIGKILL)
	run.wait()
}

// journal is the path of the only run's journal.
func (r *rig) journal() string {
	r.t.Helper()
	paths, _ := filepath.Glob(r.Env["GOALRUN_STATE_DIR"] + "/*/*/journal.jsonl")
	if len(paths) != 1 {
		r.t.Fatalf("there are %d journals, want 1", len(paths))
	}
	return paths[0]
}

func TestResumeAfterKill(t *testing.T) {
	r := newRig(t)
	r.crashed(pi, "--check", "test -d .", "--max", "4")
	s := r.status()
	r.equal("the crashed run", []any{s.Status, s.Live, s.Rounds}, []any{"active", false, 1})
	r.contains("its status", r.verb(0, "status").printed(), "not live", "goalrun resume")

	end := r.start("sh", "-c", "cd / && goalrun resume --json --run "+s.Run).ends(0, "done")

	r.equal("run, rounds, max, verified and tokens", []any{end.Run, end.Rounds, end.Max, end.Verified, end.TokensUsed}, []any{s.Run, 1, 4, true, 220})
	r.equal("the conversation", r.asked(3).Texts("assistant"), []string{"The walls stand."})
	r.equal("times that the judge saw the first answer", strings.Count(r.judged(2).Text(), "The walls stand."), 1)
	r.contains("a second resume", r.verb(2, "resume").printed(), "done")
	r.nothingRuns()
}

func TestResumeKeepsWhatTheJudgeKnew(t *testing.T) {
	r := newRig(t)
	r.write("walls_test.go", "package house\n")
	r.crashed(quick)
	r.sh("rm walls_test.go")
	r.start("goalrun", "resume", "--json").ends(0, "done")
	r.contains("the new agent's message", r.asked(3).Last("user"), "build a house")
	r.contains("the judge's request", r.judged(2).Text(), "The walls stand.", "no roof", "walls_test.go")
}

func TestNameMakesALineSafeToRunAgain(t *testing.T) {
	r := newRig(t)
	line := func(flags ...string) *run {
		return r.goal(quick, append([]string{"--name", "house", "--goal", "build a house", "--check", "test -f roof"}, flags...)...)
	}
	r.crashed(quick, "--name", "house", "--check", "test -f roof")
	r.write("roof", "")
	first := line("--max", "9").ends(0, "done")
	r.equal("the resumed run", []any{first.Rounds, first.Max}, []any{1, 9})

	again := line().ends(0, "done")
	r.equal("the done run", []any{again.Run, again.Verified}, []any{first.Run, true})
	r.counts(3, 2)

	r.sh("rm roof")
	release := make(chan struct{})
	r.Model.Agent.Add(model.Shell("touch roof").After(release))
	r.oneTurn()
	mending := line()
	r.asked(4)
	second := line()
	second.exits(2)
	r.contains("the refusal", second.stderr.String(), "live")
	close(release)
	if mending.ends(0, "done").Run == first.Run {
		t.Error("a done run whose check fails was not run anew")
	}

	r.oneTurn()
	r.equal("another objective", line("--goal", "paint it").ends(0, "done").Objective, "paint it")
	r.equal("the run by its name", r.status("--run", "house").Objective, "paint it")
}

func TestNameIsTakenOnceByLinesThatStartTogether(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Hang())
	var runs []*run
	for range 4 {
		runs = append(runs, r.goal(quick, "--name", "one", "--goal", "work"))
	}
	r.until("three to be refused", func() bool {
		refused := 0
		for _, run := range runs {
			if run.exited() && run.wait() == 2 {
				refused++
			}
		}
		return refused == 3
	})
	r.journal()
}

func TestOvernightScript(t *testing.T) {
	r := newRig(t)
	r.write("night.sh", docBlock(r, "overnight.md", "#!/bin/sh"))
	r.write("api.md", "write the api")
	r.write("docs.md", "write the docs")
	r.write("Makefile", "test:\n\ttest -f api\ndocs:\n\ttest -f manual\n")
	r.prepare(pi)
	r.Model.Agent.Add(model.Shell("touch api"), model.Say("Done."), model.Say("In which language?"), model.Shell("touch manual"), model.Say("Done."))
	r.Model.Judge.Add(model.Done("the api is there"), model.Blocked("it needs the language"), model.Done("the docs are there"))

	r.start("./night.sh").exits(3)
	r.contains("the morning's report", r.verb(0, "report").printed(), "blocked", "it needs the language")
	r.verb(0, "reply", "English")
	r.start("./night.sh").exits(0)
	r.counts(5, 3)
}

func TestTwoRunsInOneFolderShareNothing(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Default(model.From(func(req *model.Request) model.Step { return model.Say("I did " + req.Last("user")).After(release) }))
	r.Model.Judge.Default(model.Done("fine"))
	one, two := r.goal(pi, "--goal", "the-first"), r.goal(pi, "--goal", "the-second")
	r.asked(2)
	ids := []string{one.event("start", 1).Run, two.event("start", 1).Run}

	r.contains("the refusal", r.verb(2, "stop").printed(), append(ids, "--run", "the-first", "the-second")...)
	r.verb(0, "max", "3", "--run", ids[0])
	r.verb(0, "stop", "--run", ids[0])
	r.equal("the first's max", one.ends(130, "stopped").Max, 3)
	close(release)
	r.equal("the second's max", two.ends(0, "done").Max, 15)
	r.lacks("the judge's request", r.judged(1).Text(), "the-first")
	r.equal("the list", len(r.verb(0, "list", "--json").events()), 2)
}
