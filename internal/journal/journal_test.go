package journal

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/goal"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// written returns a closed run, its log, and its record after each line.
func written(t *testing.T) (run Run, log []byte, records []Record) {
	t.Setenv("GOALRUN_STATE_DIR", t.TempDir())
	j := must[*Journal](t)(must[Project](t)(Here()).Create(Options{Command: []string{"pi"}, Name: "api"}))
	defer j.Close()
	r := j.Record
	for _, change := range []func(){
		func() {},
		func() { r.ID, r.Status, r.Objective, r.Checks = "g", goal.Active, "目标\nline two", []string{"make"} },
		func() { r.Rounds, r.Reason, r.Session = 1, "no roof", "s" },
		func() { r.Reason, r.Checks, r.Status = "", nil, goal.Done },
	} {
		change()
		if err := j.Append(r, nil); err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return j.Run, must[[]byte](t)(os.ReadFile(j.Path(logFile))), records
}

func put(t *testing.T, run Run, log []byte) {
	t.Helper()
	if err := os.WriteFile(run.Path(logFile), log, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestCutAtAnyByteOpensAtItsLastWholeLine(t *testing.T) {
	run, log, records := written(t)
	for size := range len(log) + 1 {
		put(t, run, log[:size])
		lines := bytes.Count(log[:size], []byte("\n"))
		j, err := run.Open()
		if lines == 0 {
			if !errors.Is(err, ErrEmpty) {
				t.Fatalf("cut at %d: %v, want ErrEmpty", size, err)
			}
			continue
		}
		want := records[lines-1]
		if diff := cmp.Diff(want, must[*Journal](t)(j, err).Record); diff != "" {
			t.Fatalf("cut at %d:\n%s", size, diff)
		}
		want.Rounds = 9
		err = j.Append(want, nil)
		j.Close()
		if diff := cmp.Diff(want, must[Record](t)(run.Load())); diff != "" || err != nil {
			t.Fatalf("cut at %d, and written to: %v\n%s", size, err, diff)
		}
	}
}

func TestWhatCannotBeReadStaysUntouched(t *testing.T) {
	for name, c := range map[string]struct{ old, new, says string }{
		"newer format":   {`"format":1`, `"format":2`, "upgrade goalrun"},
		"damaged middle": {`"rounds":1`, "\x00\x00", "cut it to its first"},
		"damaged start":  {`{"format"`, `format`, "remove the run's folder"},
		"wrong type":     {`"rounds":1`, `"rounds":"one"`, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			run, log, _ := written(t)
			log = bytes.Replace(log, []byte(c.old), []byte(c.new), 1)
			put(t, run, log)
			if _, err := run.Open(); err == nil || !strings.Contains(err.Error(), c.says) {
				t.Errorf("Open gave %v, want %q", err, c.says)
			}
			if !bytes.Equal(log, must[[]byte](t)(os.ReadFile(run.Path(logFile)))) || run.Live() {
				t.Error("the journal was changed, or is still locked")
			}
		})
	}
}

func TestOnlyOneProcessHasARun(t *testing.T) {
	run, _, _ := written(t)
	j := must[*Journal](t)(run.Open())
	if _, err := run.Open(); !errors.Is(err, ErrLive) || !run.Live() {
		t.Errorf("a second Open gave %v", err)
	}
	if j.Close(); run.Live() {
		t.Error("a closed run is live")
	}
	if mode := must[os.FileInfo](t)(os.Stat(run.Path())).Mode().Perm(); mode != private {
		t.Errorf("the run's folder has mode %v", mode)
	}
}

func TestAGoalClearedElsewhereStaysCleared(t *testing.T) {
	run, _, _ := written(t)
	if err := run.Forget("g"); err != nil {
		t.Fatal(err)
	}
	if r := must[Record](t)(run.Load()); r.Status != goal.Cleared || r.Objective != "" {
		t.Errorf("the goal is %s: %q", r.Status, r.Objective)
	}
}

func TestStateFolder(t *testing.T) {
	for _, c := range []struct{ own, xdg, want string }{{"/a", "/b", "/a"}, {"", "/b", "/b/goalrun"}, {"", "relative", "/h/.local/state/goalrun"}} {
		t.Setenv("GOALRUN_STATE_DIR", c.own)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		t.Setenv("HOME", "/h")
		if got := must[string](t)(stateRoot()); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
