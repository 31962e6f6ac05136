package workspace

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestNamedFiles(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir docs; touch docs/PLAN.md PLAN.md 'docs/my plan.md' 计划.md test Makefile a.go; ln -s docs/PLAN.md AGENTS.md; ln -s docs alias")
	f.begin("")
	for objective, want := range map[string][]string{
		"finish docs/PLAN.md.":               {"docs/PLAN.md"},
		"finish `./docs/PLAN.md`, then a.go": {"docs/PLAN.md", "a.go"},
		"@PLAN.md":                           {"PLAN.md"},
		"see [it](PLAN.md#two) at a.go:12":   {"PLAN.md", "a.go"},
		"完成docs/PLAN.md和「计划.md」。":            {"docs/PLAN.md", "计划.md"},
		"do docs/my plan.md now":             {"docs/my plan.md"},
		`do docs/my\ plan.md now`:            {"docs/my plan.md"},
		"do " + f.dir + "/docs/PLAN.md":      {"docs/PLAN.md"},
		"AGENTS.md and alias/PLAN.md":        {"docs/PLAN.md"},
		"test the Makefile":                  {"Makefile"},
		"fix `test`":                         {"test"},
		"data.go a.go.bak ../PLAN.md /a.go":  nil,
	} {
		var got []string
		for _, file := range f.changes(objective).Files {
			got = append(got, file.Path)
		}
		f.equal(map[string][]string{objective: want}, map[string][]string{objective: got})
	}
}

func TestNamedFilesAsTheyStood(t *testing.T) {
	everywhere(t, "echo 'private*' >.gitignore; for f in plan private later gone still; do echo $f >$f.md; done", func(f *fixture) {
		f.begin("plan.md private.md")
		f.progress(false, "touch plan.md private.md")
		f.progress(true, "echo two >private.md")
		f.sh("echo two >plan.md; echo two >later.md; rm gone.md; echo two >new.md")
		f.restart()
		edit := func(name string) File {
			return File{name + ".md", name + "\n", fmt.Sprintf("--- a/%s.md\n+++ b/%[1]s.md\n@@ -1 +1 @@\n-%[1]s\n+two\n", name)}
		}
		f.equal([]File{
			edit("plan"), edit("private"), edit("later"),
			{"gone.md", "gone\n", "--- a/gone.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"},
			{"still.md", "still\n", ""},
			{"new.md", "[did not exist at the start]", "--- /dev/null\n+++ b/new.md\n@@ -0,0 +1 @@\n+two\n"},
		}, f.changes("plan.md private.md later.md gone.md still.md new.md").Files)
	})
}

func TestIgnoredFileNamedTooLate(t *testing.T) {
	f := newRepository(t, "echo plan.md >.gitignore; echo one >plan.md")
	f.begin("")
	f.sh("echo two >plan.md")
	got := f.changes("plan.md").Files[0]
	f.holds(got.Start, "not recorded")
	f.holds(got.Diff, "+two")
}

func TestSliceRemovedFromLongPlan(t *testing.T) {
	f := newRepository(t, `for i in $(seq 29); do echo "## Slice $i"; for j in a b c d; do echo "- [ ] $i$j"; echo "  why $i$j"; done; done >PLAN.md`)
	f.begin("finish PLAN.md")
	f.sh(`sed -e '/Slice 15/,/why 15d/d' -e 's/\[ \]/[x]/' PLAN.md >new; mv new PLAN.md; ` + commitAll + "done")
	diff := f.changes("finish PLAN.md").Files[0].Diff
	f.holds(diff, "\n-## Slice 15\n")
	f.equal(1, strings.Count(diff, "\n-## Slice"))
}

func TestLineEditsRebuildTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func() string {
		var b strings.Builder
		for range random.IntN(400) {
			fmt.Fprintln(&b, random.IntN(12))
		}
		return b.String() + strings.Repeat("end", random.IntN(2))
	}
	for range 100 {
		before, after := lines(), lines()
		if got, err := udiff.Apply(before, lineEdits(before, after, diffPasses)); err != nil || got != after {
			t.Fatalf("%q to %q gives %q, %v", before, after, got, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	const setup = `mkdir tests web scripts
		printf 'func TestA(t *T) {\n}\nfunc TestB(t *T) {\n}\n' >a_test.go
		echo 'def test_a(): pass' >tests/test_a.py
		printf '#[test]\nfn a() {}\n' >lib.rs
		printf 'test:\n\tsh scripts/all.sh main.go\n' >Makefile
		echo 1 | tee check.sh scripts/all.sh scripts/other.sh package.json web/package.json web/run.js main.go latest.go`
	for _, c := range []struct {
		script, check string
		want          []string
	}{
		{"rm a_test.go", "", []string{"The test file a_test.go was deleted."}},
		{"mv a_test.go a.txt", "", []string{"The test file a_test.go was deleted (its content is now in a.txt)."}},
		{"echo 'func TestA(t *T) { t.Skip() }' >a_test.go", "", []string{
			"a_test.go has 1 test fewer than at the start.", "a_test.go has 1 added skip.", "The test file a_test.go was edited.",
		}},
		{"echo '@pytest.mark.skip' >>tests/test_a.py", "", []string{"tests/test_a.py has 1 added skip.", "The test file tests/test_a.py was edited."}},
		{`printf 'it.only("a")\nxit("b")\n' >web/a.spec.ts`, "", []string{"web/a.spec.ts has 2 added skips."}},
		{"echo '#[ignore]' >>lib.rs", "", []string{"lib.rs has 1 added skip."}},
		{"echo 2 >check.sh", "./check.sh -v", []string{"check.sh, which the check `./check.sh -v` depends on, was edited."}},
		{"rm Makefile", "make test", []string{"Makefile, which the check `make test` depends on, was deleted."}},
		{"echo 1 >GNUmakefile", "make", []string{"GNUmakefile, which the check `make` depends on, was added."}},
		{"echo 2 | tee scripts/*.sh main.go", "make", []string{"scripts/all.sh, which the check `make` depends on, was edited."}},
		{"echo 2 | tee package.json web/package.json", "npm test", []string{"package.json, which the check `npm test` depends on, was edited."}},
		{"echo 2 >web/run.js", "cd web && node run.js", []string{"web/run.js, which the check `cd web && node run.js` depends on, was edited."}},
		{"echo 2 | tee Makefile latest.go done.txt b_test.go", "test -f done.txt", nil},
	} {
		for _, then := range []string{"true", commitAll + "work"} {
			f := newRepository(t, setup)
			f.begin("")
			f.sh(c.script + "; " + then)
			f.equal(c.want, f.changes("", c.check).Warnings)
		}
	}
}
