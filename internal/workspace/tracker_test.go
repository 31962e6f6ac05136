package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"unicode/utf8"
)

func TestMarkFollowsContent(t *testing.T) {
	everywhere(t, "echo one >a; echo b >b", func(f *fixture) {
		f.begin("")
		f.progress(false, "touch a b")
		f.progress(true, "echo two >a")
		f.progress(true, "echo six >a")
		f.progress(true, "cp -p a ../was; echo ten >a; touch -r ../was a")
		f.progress(false, "cp a new; mv new a")
		f.progress(true, "chmod +x a")
		f.progress(true, "mkdir -p x/y; echo c >x/y/c")
		f.progress(true, "mv x z")
		f.progress(true, "rm b")
		f.progress(true, "ln -s a link")
		f.progress(false, "mkdir -p node_modules/p z/__pycache__; echo 1 >node_modules/p/i.js; echo 1 >z/__pycache__/c.pyc")
		before := f.mark()
		f.restart()
		f.equal(before, f.mark())
	})
}

func TestChanges(t *testing.T) {
	const odd = `'with space' 计划.md "$(printf 'new\nline')" ./-dash`
	everywhere(t, "echo gone >gone; echo same >same; for f in "+odd+`; do echo old >"$f"; done`, func(f *fixture) {
		f.begin("")
		f.equal(Changes{}, f.changes(""))
		f.sh("rm gone; touch same; mkdir d; echo fresh >d/new; for f in " + odd + `; do echo new >"$f"; done`)
		for range 2 {
			c := f.changes("")
			f.lists(Changes{Added: []string{"d/new"}, Edited: []string{"-dash", "new\nline", "with space", "计划.md"}, Deleted: []string{"gone"}}, c)
			f.holds(c.Diff, "--- a/计划.md\n+++ b/计划.md\n@@ -1 +1 @@\n-old\n+new\n", `+++ "b/new\nline"`, "-gone\n", "+fresh\n")
			f.equal("Deleted (1):\n  gone\nEdited (4):\n  -dash\n  \"new\\nline\"\n  \"with space\"\n  计划.md\nAdded (1):\n  d/new", c.Summary())
			f.restart()
		}
		f.begin("")
		f.equal(Changes{}, f.changes(""))
	})
}

func TestSecrets(t *testing.T) {
	const key = "printf -- '-----BEGIN RSA PRIVATE KEY-----\\nkeymatter\\n' >"
	everywhere(t, "echo old "+token+" >a.txt; echo P=hunter-one >.env; ln -s .env notes.md; "+key+"deploy", func(f *fixture) {
		const objective = "see a.txt, .env, notes.md and `deploy`"
		f.begin(objective)
		f.sh("echo new " + token + " >a.txt; echo P=hunter-two >.env; echo hunter >tls.key; echo A=1 >.env.example; : >deploy")
		c := f.changes(objective)
		f.lists(Changes{Added: []string{".env.example", "tls.key"}, Edited: []string{".env", "a.txt", "deploy"}}, c)
		f.holds(c.Diff, "-old [masked MY_TOKEN]\n+new [masked MY_TOKEN]", ".env was edited (not shown: may hold secrets)", "+A=1")
		f.holds(f.stored(), "old [masked MY_TOKEN]")
		f.lacks(fmt.Sprint(c)+f.stored(), token, "hunter", "keymatter")
		f.equal(os.FileMode(0o700), must(os.Stat(f.store)).Mode().Perm())
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestNothingOutsideIsRead(t *testing.T) {
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "f.md"), []byte("private words"), 0o600); err != nil {
		t.Fatal(err)
	}
	everywhere(t, "mkdir d; echo in >d/f.md; echo x >pipe.txt; ln -s "+outside+" out; ln -s out/f.md link.md; echo private words >../up.md", func(f *fixture) {
		objective := "read link.md out/f.md ../up.md d/f.md pipe.txt fifo.txt .git/config " + outside + "/f.md"
		f.sh("mkfifo fifo.txt")
		f.begin(objective)
		f.sh("rm -r d pipe.txt; mkfifo pipe.txt; ln -s " + outside + " d; ln -s " + outside + "/f.md new.md; ln -s loop loop")
		c := f.changes(objective + " new.md loop/x")
		f.lacks(fmt.Sprint(c)+f.stored(), "private words", "repositoryformatversion")
		f.lists(Changes{Added: []string{"d", "loop", "new.md"}, Edited: []string{"pipe.txt"}, Deleted: []string{"d/f.md"}}, c)
	})
}

func TestBinaryAndHugeFilesAreOnlyNamed(t *testing.T) {
	everywhere(t, `printf 'a\0b' >bin; seq 200000 >long; seq 200000 >shrunk`, func(f *fixture) {
		f.begin("")
		f.sh(`printf 'a\0c' >bin; echo more >>long; echo 1 >shrunk; dd if=/dev/zero of=huge bs=1 count=1 seek=9999999999`)
		f.equal("bin was edited (not shown: binary)\nlong was edited (not shown: too large)\n"+
			"shrunk was edited (not shown: too large)\nhuge was added (not shown: too large)\n", f.changes("").Diff)
		f.progress(true, "echo x >>huge")
		f.progress(false, "touch long")
	})
}

func TestUnreadableFiles(t *testing.T) {
	if os.Getuid() == 0 {
		runAsNobody(t)
		return
	}
	everywhere(t, "echo a >a; echo b >b; mkdir d; echo c >d/c", func(f *fixture) {
		f.sh("echo x >locked; chmod 0 locked")
		f.begin("see `locked`")
		f.sh("echo more >>a; echo more >>b; chmod 0 a; mkdir shut; chmod 0 shut")
		c := f.changes("see `locked`")
		f.lists(Changes{Edited: []string{"a", "b"}}, c)
		f.holds(c.Diff, "a was edited (not shown: unreadable)", "+more")
		f.equal([]File{{Path: "locked", Start: "[not shown: unreadable]"}}, c.Files)
		f.progress(false, "true")
	})
}

// runAsNobody repeats a test as a user whom permissions bind.
func runAsNobody(t *testing.T) {
	dir := must(os.MkdirTemp("", "nobody"))
	defer os.RemoveAll(dir)
	self := filepath.Join(dir, "test")
	if err := errors.Join(os.Chmod(dir, 0o777), os.WriteFile(self, must(os.ReadFile(must(os.Executable()))), 0o755)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestOwnFilesNeverCount(t *testing.T) {
	for _, setup := range []string{"true", "git init -q"} {
		f := newFixture(t)
		f.sh(setup)
		stdout := os.Stdout
		os.Stdout = must(os.Create(filepath.Join(f.dir, "out.log")))
		link := filepath.Join(t.TempDir(), "link")
		f.sh("ln -s \"$PWD\" " + link)
		f.store = filepath.Join(f.dir, "store")
		f.restart(filepath.Join(link, "state"), filepath.Join(f.dir, "run.cast"), filepath.Dir(f.dir))
		f.begin("")
		f.progress(false, "mkdir state; echo 1 >state/journal; echo 1 >run.cast; echo 1 >>out.log")
		f.progress(true, "echo 1 >state2; git init -q; "+commitAll+"all")
		c := f.changes("")
		os.Stdout.Close()
		os.Stdout = stdout
		f.lists(Changes{Added: []string{"state2"}}, c)
	}
}

func TestCaps(t *testing.T) {
	f := newFixture(t)
	f.sh("seq 50000 >plan.md; echo 'func TestA() {}' >z_test.go")
	f.begin("plan.md")
	f.sh("for i in $(seq 500); do seq 300 >a$i; done; seq 9 50000 | sed s/7/x/ >plan.md; echo 't.Skip()' >>z_test.go")
	c := f.changes("plan.md")
	f.equal([]string{"... and 300 more"}, c.Added[maxEntries:])
	f.holds(c.Summary(), "Added (500):")
	f.holds(c.Diff, "+t.Skip()", "more changed files left out")
	f.holds(fmt.Sprint(c.Warnings), "1 added skip")
	for _, part := range []struct {
		text string
		most int
	}{{c.Diff, diffChars}, {c.Files[0].Start, startChars}, {c.Files[0].Diff, namedDiffChars}, {c.Summary(), 2 * summaryChars}} {
		if n := utf8.RuneCountInString(part.text); n > part.most || n < part.most/2 {
			t.Errorf("%.20q has %d characters, want nearly %d", part.text, n, part.most)
		}
	}
}

func TestProgressPastTheCaps(t *testing.T) {
	f := newFixture(t)
	f.sh(fmt.Sprintf("mkdir -p a/deep; cd a; echo 1 >deep/edited; echo 1 >deep/gone; seq %d | xargs touch", maxRecords))
	f.begin("")
	f.progress(false, "true")
	f.progress(true, "rm a/deep/gone")
	f.progress(true, "echo 2 >a/deep/edited")
	c := f.changes("")
	f.holds(c.Summary(), "a/deep/edited")
	f.holds(fmt.Sprint(c.Warnings), "too many files")
}

func TestHomeFolder(t *testing.T) {
	f := newFixture(t)
	t.Setenv("HOME", f.dir)
	f.sh("mkdir -p .pi work/target; echo 1 >work/target/CACHEDIR.TAG")
	f.begin("")
	f.progress(false, "echo 1 >.pi/session.jsonl; echo 1 >work/target/out")
	f.progress(true, "echo 1 >work/main.rs")
}

func TestMissingOrDamagedBaseline(t *testing.T) {
	f := newFixture(t)
	f.progress(true, "echo 1 >a")
	_, err := f.tracker.Changes(t.Context(), "", nil)
	f.holds(fmt.Sprint(err), "was not recorded")

	f.begin("")
	name := filepath.Join(f.store, baselineFile)
	if err := os.WriteFile(name, []byte(strings.Replace(f.stored(), "Begun", "Bogus", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	f.restart()
	f.progress(true, "echo 2 >a")
	_, err = f.tracker.Changes(t.Context(), "", nil)
	f.holds(fmt.Sprint(err), "is unreadable")
}

func TestCancelledCallsSpoilNothing(t *testing.T) {
	everywhere(t, "echo 1 >a", func(f *fixture) {
		f.begin("")
		f.sh("echo 2 >a")
		var calls sync.WaitGroup
		for range 8 {
			ctx, cancel := context.WithCancel(f.Context())
			calls.Go(func() { _, _ = f.tracker.Mark(ctx) })
			calls.Go(func() { _, _ = f.tracker.Changes(ctx, "", nil) })
			calls.Go(cancel)
		}
		f.holds(f.changes("").Diff, "-1\n+2\n")
		calls.Wait()
	})
}
