package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const token = "tok-0123456789abcdef"

// A fixture is a project with a Tracker on it.
type fixture struct {
	testing.TB
	dir, store string
	env        []string
	tracker    *Tracker
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, dir: t.TempDir(), store: filepath.Join(t.TempDir(), "store"), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "MY_TOKEN=" + token, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}}
	f.restart()
	return f
}

func (f *fixture) restart(ignore ...string) { f.tracker = NewTracker(f.dir, f.store, f.env, ignore) }

const commitAll = "git add -A && git commit -q --allow-empty -m "

// everywhere runs a test on the files that setup makes, in each kind of project.
func everywhere(t *testing.T, setup string, test func(f *fixture)) {
	for name, then := range map[string]string{
		"no git":          "true",
		"no commit":       "git init -q",
		"committed":       "git init -q && " + commitAll + "start",
		"sha256":          "git init -q --object-format=sha256 && " + commitAll + "start",
		"subfolder":       "git init -q .. && " + commitAll + "start",
		"ignored by git":  "git init -q .. && echo '*' >../.gitignore",
		"damaged git dir": "mkdir .git",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.sh("mkdir 'my [project]'")
			f.dir = filepath.Join(f.dir, "my [project]")
			f.restart()
			f.sh(setup + "\n" + then)
			test(f)
		})
	}
}

func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = f.dir, f.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (f *fixture) begin(objective string) {
	f.Helper()
	if err := f.tracker.Begin(f.Context(), objective); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) mark() string {
	f.Helper()
	mark, err := f.tracker.Mark(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	return mark
}

// progress fails unless script moves the mark, or leaves it, as wanted.
func (f *fixture) progress(want bool, script string) {
	f.Helper()
	before := f.mark()
	f.sh(script)
	if got := f.mark() != before; got != want {
		f.Errorf("%s: progress is %v, want %v", script, got, want)
	}
}

func (f *fixture) changes(objective string, checks ...string) Changes {
	f.Helper()
	f.mark()
	c, err := f.tracker.Changes(f.Context(), objective, checks)
	if err != nil {
		f.Fatal(err)
	}
	return c
}

func (f *fixture) equal(want, got any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("(-want +got):\n%s", diff)
	}
}

// lists compares the three lists of c with those of want.
func (f *fixture) lists(want, c Changes) {
	f.Helper()
	f.equal(want, Changes{Added: c.Added, Edited: c.Edited, Deleted: c.Deleted})
}

func (f *fixture) holds(s string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			f.Errorf("%q is missing from:\n%s", part, s)
		}
	}
}

func (f *fixture) lacks(s string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if strings.Contains(s, part) {
			f.Errorf("%q is in:\n%.2000s", part, s)
		}
	}
}

// stored returns all that the Tracker keeps on disk, which is not compressed.
func (f *fixture) stored() string { return f.sh("cat '" + f.store + "'/*") }
