package workspace

import (
	"fmt"
	"path/filepath"
	"testing"
)

func newRepository(t testing.TB, setup string) *fixture {
	f := newFixture(t)
	f.sh("git init -q; " + setup + "\n" + commitAll + "start")
	return f
}

func subjects(c Changes) (list []string) {
	for _, commit := range c.Commits {
		list = append(list, commit[len("1234567 "):])
	}
	return list
}

func TestCommits(t *testing.T) {
	f := newRepository(t, "for f in clean dirty kept undone; do echo committed >$f; done; echo '*.o' >.gitignore")
	f.sh("for f in dirty kept undone untracked; do echo draft >$f; done")
	f.begin("")
	f.progress(false, "git add kept; git rm -q --cached clean; echo 1 >a.o")
	f.progress(true, "git checkout -q undone; echo final >dirty; echo final >clean; "+commitAll+"'use "+token+"'")
	f.progress(true, commitAll+"empty")
	c := f.changes("")
	f.lists(Changes{Edited: []string{"clean", "dirty", "undone"}}, c)
	f.holds(c.Diff, "b/clean\n@@ -1 +1 @@\n-committed\n+final", "b/dirty\n@@ -1 +1 @@\n-draft\n+final", "-draft\n+committed")
	f.equal([]string{"empty", "use [masked MY_TOKEN]"}, subjects(c))

	f.sh("echo committed >clean")
	f.lists(Changes{Edited: []string{"dirty", "undone"}}, f.changes(""))
}

func TestMergeConflict(t *testing.T) {
	f := newRepository(t, "echo base >a")
	f.sh("git checkout -qb other; echo theirs >a; " + commitAll + "theirs; git checkout -q -; echo ours >a; " + commitAll + "ours")
	f.begin("")
	f.sh("git merge other || true")
	f.holds(f.changes("").Diff, "+<<<<<<< HEAD\n ours\n")
}

func TestSubfolderSeesOnlyItself(t *testing.T) {
	f := newRepository(t, "mkdir app; echo 1 >app/a; echo 1 >other")
	f.dir = filepath.Join(f.dir, "app")
	f.restart()
	f.begin("")
	f.progress(false, "echo 2 >../other")
	f.progress(false, commitAll+"outside")
	f.progress(true, "echo 2 >a; "+commitAll+"inside")
	c := f.changes("")
	f.lists(Changes{Edited: []string{"a"}}, c)
	f.equal([]string{"inside"}, subjects(c))
}

func TestRepositoryIsLeftAlone(t *testing.T) {
	f := newRepository(t, "echo 1 >a; echo 1 >b; echo 1 >c")
	f.sh(`echo 2 >a; git stash -q; echo 3 >a; git add a
		printf '#!/bin/sh\ntouch "%s/.git/ran"\n' "$PWD" >.git/hook; chmod +x .git/hook`)
	f.begin("a")
	f.sh(commitAll + `next; echo 2 >b; touch -t 200101010000 c; echo 1 >new
		git config core.fsmonitor "$PWD/.git/hook"; git config diff.external "$PWD/.git/hook"`)
	const state = "find .git -type f | sort | xargs cksum"
	before := f.sh(state)
	f.env = append(f.env, "GIT_DIR=/nowhere", "GIT_INDEX_FILE=.git/other")
	f.restart()
	f.equal([]string{"next"}, subjects(f.changes("a")))
	f.begin("a")
	f.equal(before, f.sh(state))
}

func TestGitMissing(t *testing.T) {
	f := newRepository(t, "echo 1 >a")
	t.Setenv("PATH", t.TempDir())
	f.begin("")
	f.progress(true, "echo 2 >a")
	f.holds(f.changes("").Diff, "-1\n+2\n")
}

func TestRepositoryMadeDuringTheGoal(t *testing.T) {
	f := newFixture(t)
	f.sh("echo 1 >same; echo 1 >edited; echo 1 >a.o")
	f.begin("")
	f.sh("git init -q; echo '*.o' >.gitignore; echo 2 >edited; " + commitAll + "first")
	c := f.changes("")
	f.lists(Changes{Added: []string{".gitignore"}, Edited: []string{"edited"}}, c)
	f.equal([]string{"first"}, subjects(c))
}

func TestLostHistoryIsPointedOut(t *testing.T) {
	for _, loss := range []string{"rm -rf .git", "rm -rf .git; git init -q; " + commitAll + "anew", "echo junk >.git/index"} {
		f := newRepository(t, "echo 1 >a")
		f.begin("")
		f.sh(loss + "; echo 1 >b")
		c := f.changes("")
		f.holds(fmt.Sprint(c.Warnings), "can no longer be read")
		f.holds(c.Summary(), "  b")
	}
}

func TestNestedRepositories(t *testing.T) {
	const nested = "mkdir lib; (cd lib; git init -q; echo 1 >a; echo 1 >b; echo '*.o' >.gitignore; " + commitAll + "start);"
	for name, setup := range map[string]string{
		"in a plain folder": nested,
		"untracked":         nested + "git init -q",
		"submodule":         nested + "git init -q; " + commitAll + "start",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.sh(setup)
			f.begin("")
			f.progress(false, "echo 1 >lib/x.o")
			f.progress(true, "echo 2 >lib/a")
			f.progress(true, "echo 3 >lib/a")
			f.holds(f.changes("").Diff, "+++ b/lib/a\n@@ -1 +1 @@\n-1\n+3\n")
			f.progress(true, "cd lib; rm b; "+commitAll+"inner")
			for _, step := range []string{"true", "if test -d .git; then " + commitAll + "outer; fi"} {
				f.sh(step)
				c := f.changes("")
				f.lists(Changes{Edited: []string{"lib/a"}, Deleted: []string{"lib/b"}}, c)
				f.holds(c.Diff, "-1\n+3\n")
				f.holds(c.Summary(), "inner (in lib/)")
			}
			f.progress(true, "rm -rf lib")
			f.lists(Changes{Deleted: []string{"lib/"}}, f.changes(""))
		})
	}
}
