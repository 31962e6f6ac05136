package e2e

import (
	"os"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

func TestVeryLongStatePath(t *testing.T) {
	r := newRig(t)
	r.Env["GOALRUN_STATE_DIR"] = r.State + strings.Repeat("/a long 目录 name", 30)
	r.crashed(pi)
	r.start("goalrun", "resume", "--json").ends(0, "done")
}

// unprivileged runs a command without root's right to write anywhere.
func unprivileged(command []string) []string {
	if os.Getuid() != 0 {
		return command
	}
	return append([]string{"setpriv", "--bounding-set=-all", "--inh-caps=-all"}, command...)
}

func TestReadOnlyStateFolder(t *testing.T) {
	r := newRig(t)
	r.crashed(quick)
	before := r.read(r.journal())
	r.sh("chmod -R a-w " + r.State)
	t.Cleanup(func() { r.sh("chmod -R u+w " + r.State) })

	for _, command := range [][]string{r.commandLine(quick, "--goal", "work"), {"goalrun", "resume"}, {"goalrun", "max", "3"}} {
		run := r.start(unprivileged(command)...)
		run.exits(2)
		r.contains("the error", run.stderr.String(), "permission denied", "GOALRUN_STATE_DIR")
	}
	r.start(unprivileged([]string{"goalrun", "report"})...).exits(0)
	r.equal("the journal, and starts of the agent", []any{r.read(r.journal()), len(r.did("start"))}, []any{before, 1})
}

// A limit on the size of files makes writes fail part of the way, as a full disk does.
func TestFullDiskEndsTheGoalAndLosesNothing(t *testing.T) {
	r := newRig(t)
	r.Env["FAKE_LOG"] = t.TempDir()
	r.must(os.Symlink(os.DevNull, r.Env["FAKE_LOG"]+"/input"))
	r.must(os.Symlink(os.DevNull, r.Env["FAKE_LOG"]+"/events"))
	r.Model.Agent.Default(model.Say("More to do."))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	line := quote(r.commandLine(quick, "--json", "--goal", "work", "--stall", "0", "--max", "99"))

	full := r.start("sh", "-c", "trap '' XFSZ; ulimit -f 0; exec "+line)
	full.exits(2)
	r.contains("the error", full.stderr.String(), "make room")

	end := r.start("sh", "-c", "trap '' XFSZ; ulimit -f 16; exec "+line).ends(1, "error")
	r.contains("the reason", end.Reason, "journal", "make room")
	rounds := r.status().Rounds
	r.equal("continuations sent, against those recorded", len(r.Model.Agent.Requests())-1, rounds)
	r.equal("continuations in the end event", end.Rounds, rounds)

	r.Model.Judge.Default(model.Done("fine"))
	r.equal("rounds after the resume", r.start("goalrun", "resume", "--json").ends(0, "done").Rounds, rounds)
}

func TestJournalThatCannotBeRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ old, new, says string }{
		"damaged": {`"rounds":1`, `"rou`, "damaged at byte"},
		"newer":   {`"format":1`, `"format":99`, "upgrade goalrun"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.crashed(quick, "--name", "house")
			r.write(r.journal(), strings.Replace(r.read(r.journal()), c.old, c.new, 1)+"{\"time\":\"2026-01-01T00:00:00Z\"}\n")
			before := r.read(r.journal())

			for _, verb := range []string{"status", "resume", "clear", "report"} {
				r.contains("the error of "+verb, r.verb(2, verb).stderr.String(), c.says, r.journal())
			}
			r.contains("the error of the same line", r.verb(2, r.commandLine(quick, "--name", "house", "--goal", "build a house")[1:]...).printed(), c.says)
			r.contains("the list", r.verb(0, "list").printed(), "unreadable")
			r.equal("the journal", r.read(r.journal()), before)
		})
	}
}

func TestEveryReleasedJournalOpens(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("The roof is on."))
	r.Model.Judge.Add(model.Done("it stands"))
	stored, err := os.ReadFile("testdata/format-1.jsonl")
	r.must(err)
	r.write(r.State+"/project/old/journal.jsonl", strings.NewReplacer("$PROJECT", r.Project, "$URL", r.Model.BaseURL()).Replace(string(stored)))

	end := r.start("goalrun", "resume", "--run", "old", "--json").ends(0, "done")

	r.equal("the goal", []any{end.Objective, end.Rounds, end.Max, end.Verified, *end.TokenBudget}, []any{"build a house", 1, 4, true, 9000})
	r.contains("the report", r.verb(0, "report", "--run", "old").printed(), "no roof", "it stands")
}
