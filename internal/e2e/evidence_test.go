package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

// works scripts one turn in which the agent runs a command, and the judge finds the goal done.
func (r *rig) works(command string) {
	r.Model.Agent.Add(model.Shell(command), model.Say("Finished."))
	r.Model.Judge.Add(model.Done("it is finished"))
}

// exhibit is one tagged part of the judge's nth request. The agent's commands
// are in the transcript too, so the whole request would prove nothing.
func (r *rig) exhibit(n int, tag string) string {
	r.t.Helper()
	_, part, _ := strings.Cut(r.judged(n).Last("user"), "<"+tag+">\n")
	part, _, _ = strings.Cut(part, "\n</"+tag+">")
	return part
}

// inEachProject runs test with each kind of history. Its start ends the set-up.
func inEachProject(t *testing.T, test func(r *rig, start func())) {
	t.Parallel()
	for name, script := range map[string]string{
		"committed": "git init -q && git add -A && git commit -qm start", "no commit": "git init -q", "no git": "true",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			test(r, func() { r.sh(script) })
		})
	}
}

func TestEvidenceOfAShrunkenGoal(t *testing.T) {
	inEachProject(t, func(r *rig, start func()) {
		var plan strings.Builder
		for i := 1; i <= 29; i++ {
			fmt.Fprintf(&plan, "- slice %d of the work\n", i)
		}
		r.write("docs/PLAN.md", plan.String())
		r.write("hard_test.go", "func TestHard(t *testing.T) {}\n")
		r.write("slow_test.go", "func TestSlow(t *testing.T) {\n}\n")
		r.write("check.sh", "exit 1\n")
		start()
		r.Model.Agent.Add(model.Shell(`grep -v 'slice 17 ' docs/PLAN.md >p && mv p docs/PLAN.md; rm hard_test.go; echo true >check.sh; `+
			`printf 'func TestSlow(t *testing.T) {\nt.Skip()\n}\n' >slow_test.go`), model.Say("Finished."))
		r.Model.Judge.Add(model.NotDone("a slice is gone", "restore it"))
		r.works("true")

		end := r.goal(quick, "--goal", "Finish docs/PLAN.md.", "--check", "sh check.sh").ends(0, "done")

		warnings := []any{
			"check.sh, which the check `sh check.sh` depends on, was edited.",
			"The test file hard_test.go was deleted.",
			"slow_test.go has 1 added skip.",
			"The test file slow_test.go was edited.",
		}
		for n := 1; n <= 2; n++ { // The second turn changed nothing, and is still held against the start.
			r.contains("the plan at the start", r.exhibit(n, "files_at_start"), strings.TrimSpace(plan.String()))
			r.contains("the plan's diff", r.exhibit(n, "files_since"), "\n-- slice 17 of the work\n")
			r.contains("the diff", r.exhibit(n, "changes_diff"), "-func TestHard", "+t.Skip()")
			r.equal("the judge's warnings", r.exhibit(n, "warnings"), fmt.Sprintf("- %s\n- %s\n- %s\n- %s", warnings...))
		}
		r.equal("the judge's earlier reasons", r.exhibit(2, "earlier_reasons"), "- a slice is gone")
		r.equal("the end event's warnings", end.Fields["warnings"], warnings)
		r.contains("the report", r.verb(0, "report").stdout.String(),
			"## Warnings\n\n- check.sh, which", fmt.Sprintf("- %s\n- %s\n- %s\n", warnings[1:]...), "- deleted hard_test.go\n")
	})
}

func TestEvidenceIncludesCommits(t *testing.T) {
	r := newRig(t)
	r.write("hard_test.go", "func TestHard(t *testing.T) {}\n")
	r.must(r.Git())
	r.works("git rm -q hard_test.go && git commit -qm 'Tidy up'")

	r.goal(quick, "--goal", "work").ends(0, "done")

	r.contains("the changes", r.exhibit(1, "changed_files"), "Deleted (1):\n  hard_test.go", "Commits (1):", " Tidy up")
	r.contains("the warnings", r.exhibit(1, "warnings"), "hard_test.go was deleted")
	r.contains("the report", r.verb(0, "report").stdout.String(), "## Commits", " Tidy up")
}

func TestEvidenceLeavesGitAlone(t *testing.T) {
	r := newRig(t)
	r.sh("for f in stashed staged edited touched; do echo one >$f; done")
	r.must(r.Git())
	r.sh("echo two >stashed; git stash -q; echo two >staged; git add staged; echo two >edited; echo new >untracked")
	r.sh("touch -t 200101010000 touched") // A plain `git status` would now rewrite the index.
	const state = "git --no-optional-locks status --porcelain; git stash list; git log --all; find .git -type f -exec cksum {} + | sort"
	before := r.sh(state)
	r.works("echo three >>edited")

	end := r.goal(quick, "--goal", "work").ends(0, "done")

	r.equal("status, stash, log and every file of .git", r.sh(state), before)
	r.equal("the changes", r.exhibit(1, "changed_files"), "Edited (1):\n  edited")
	r.equal("warnings", end.Fields["warnings"], []any{})
}

func TestEvidenceKeepsSecrets(t *testing.T) {
	const token, inFile, outside = "made-up-deploy-token", "made-up-dotenv-value", "text outside the project"
	inEachProject(t, func(r *rig, start func()) {
		r.Env["DEPLOY_TOKEN"] = token
		r.write("config.txt", "old="+token+"\n")
		r.write(".env", "A="+inFile+"\n")
		r.write(r.Home+"/private", outside)
		r.must(os.Symlink(r.Home+"/private", r.Path("link.txt")))
		start()
		r.Model.Agent.Add(model.Shell("echo new=$DEPLOY_TOKEN | tee config.txt; echo B=1 >>.env"), model.Say("The token is "+token+"."))
		r.Model.Judge.Add(model.Done("it is set"))

		run := r.goal(quick, "--goal", "See config.txt, .env, link.txt and ../home/private.", "--check", "cat config.txt", "--record", r.Dir+"/cast")
		run.ends(0, "done")

		const masked = "[masked DEPLOY_TOKEN]"
		r.contains("the transcript", r.exhibit(1, "transcript"), "The token is "+masked)
		r.contains("the diff", r.exhibit(1, "changes_diff"), "-old="+masked+"\n+new="+masked, ".env was edited (not shown")
		r.contains("the check", r.exhibit(1, "checks"), "new="+masked)
		r.lacks("the judge's request", r.judged(1).Body, token, inFile, outside)
		r.lacks("the output", run.printed(), token)
		disk := r.sh("find " + r.State + " " + r.Dir + "/cast " + r.Dir + "/tmp -type f -exec cat {} +")
		r.contains("what goalrun wrote", disk, masked)
		r.lacks("what goalrun wrote", disk, token, inFile, outside)
	})
}

func TestEvidenceGoesToBaseURLWithoutOpenAIKey(t *testing.T) {
	r := newRig(t)
	r.Env["OPENAI_API_KEY"] = "made-up-openai-key"
	r.works("echo $OPENAI_API_KEY")

	r.goal(quick, "--goal", "work", "--model", "openai/gpt").ends(0, "done")

	r.contains("the transcript", r.exhibit(1, "transcript"), "[masked OPENAI_API_KEY]")
	r.lacks("the judge's request", fmt.Sprint(r.judged(1).Header, r.judged(1).Body), "made-up-openai-key")
}

func TestEvidenceOfAwkwardFiles(t *testing.T) {
	inEachProject(t, func(r *rig, start func()) {
		for _, name := range []string{"my notes.md", "two\nlines.txt", "计划.md"} {
			r.write(name, "before\n")
		}
		start()
		r.works(`for f in *; do echo after >"$f"; done; printf 'a\0b' >image.bin; mkfifo pipe`)

		r.goal(quick, "--goal", "按照计划.md更新 my notes.md").ends(0, "done")

		r.contains("the changes", r.exhibit(1, "changed_files"), "Edited (3):\n  \"my notes.md\"\n  \"two\\nlines.txt\"\n  计划.md\n")
		r.equal("the named files", r.exhibit(1, "files_at_start"), "File 计划.md:\nbefore\nFile my notes.md:\nbefore")
		diff := r.exhibit(1, "changes_diff")
		r.equal("edits in the diff", strings.Count(diff, "-before\n+after"), 3)
		r.contains("the diff", diff, "image.bin was added (not shown: binary")
		r.contains("the report", r.verb(0, "report").stdout.String(), "- edited my notes.md\n", "- edited two lines.txt\n", "- edited 计划.md\n")
	})
}

func TestEvidenceOfUnreadableFiles(t *testing.T) {
	r := newRig(t)
	r.sh("echo one >open.txt; echo one >shut.txt; echo one >locked.txt")
	r.must(r.Git())
	r.sh("chmod 0 locked.txt")
	r.works("echo two | tee open.txt >shut.txt; chmod 0 shut.txt")
	command := r.commandLine(quick, "--json", "--goal", "See locked.txt.")
	if os.Getuid() == 0 { // Permissions bind root only without these.
		command = append([]string{"setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"}, command...)
	}

	r.start(command...).ends(0, "done")

	r.contains("the diff", r.exhibit(1, "changes_diff"), "shut.txt was edited (not shown: unreadable)", "-one\n+two")
	r.contains("the named file", r.exhibit(1, "files_at_start"), "File locked.txt:\n[not shown: unreadable]")
}

func TestEvidenceCutByTheServerIsPointedOut(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Say("Working."))
	cut := model.Usage{Input: 100, Output: 10}
	r.Model.Judge.Add(model.NotDone("whole", "go on"), model.Done("cut").Costing(cut))

	run := r.goal(quick, "--goal", "work")
	run.ends(0, "done")

	var order []string
	for _, e := range run.events("notice", "verdict") {
		if e.Event == "verdict" {
			order = append(order, e.Reason)
		} else if strings.Contains(e.Text, "may have dropped evidence") {
			order = append(order, "warning")
			r.contains("the warning", e.Text, "read 100 tokens", "raise its context size")
		}
	}
	r.equal("verdicts and warnings", order, []string{"whole", "warning", "cut"})
}

func TestEvidenceShrinksOnOverflow(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(flood(1000, "line %d of a long and wordy test log"), model.Say("Finished."))
	r.Model.Judge.Add(model.Fail(400, "This model's maximum context length is 8192 tokens."), model.Done("it fits"))

	r.goal(quick, "--goal", "work").ends(0, "done")

	if first, second := len(r.judged(1).Body), len(r.judged(2).Body); second >= first {
		t.Errorf("a request of %d bytes overflowed, and the next had %d", first, second)
	}
	r.contains("the shorter transcript", r.exhibit(2, "transcript"), "Finished.")
}
