package workspace

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestRunCheck(t *testing.T) {
	f := newFixture(t)
	f.sh("echo here >file")
	for _, want := range []Result{
		{Command: "cat file; cat", Passed: true, Summary: "exit 0", Output: "here\n"},
		{Command: `echo 1; printf '\033[31m2\r\n' >&2; exit 3`, Summary: "exit 3", Output: "1\n2\n"},
		{Command: "kill -TERM $$", Summary: "killed by SIGTERM"},
		{Command: "echo $MY_TOKEN", Passed: true, Summary: "exit 0", Output: "[masked MY_TOKEN]\n"},
		{Command: "sleep 600 & echo on", Passed: true, Summary: "exit 0", Output: "on\n"},
	} {
		got := RunCheck(t.Context(), f.dir, want.Command, time.Minute, f.env)
		got.Took = 0
		f.equal(want, got)
	}
}

func TestUnfinishedCheckFails(t *testing.T) {
	f := newFixture(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, got := range map[string]Result{
		"timed out after 100ms": RunCheck(t.Context(), f.dir, "trap 'exit 0' TERM; sleep 600 & wait", 100*time.Millisecond, f.env),
		"cancelled":             RunCheck(cancelled, f.dir, "true", time.Minute, f.env),

		"could not start: stat /no/such: no such file or directory": RunCheck(t.Context(), "/no/such", "true", time.Minute, f.env),
	} {
		f.equal(Result{Summary: want}, Result{Passed: got.Passed, Summary: got.Summary})
	}
}

func TestLongOutputKeepsItsEnd(t *testing.T) {
	f := newFixture(t)
	got := RunCheck(t.Context(), f.dir, "yes 测试 | head -n 500000; echo last", time.Minute, f.env)
	f.equal("[... earlier output left out ...]\n"+strings.Repeat("测试\n", (outputChars-5)/3)+"last\n", got.Output)
}

func TestNoCutSplitsASecret(t *testing.T) {
	f := newFixture(t)
	for inside := range len(token) {
		// Control characters are dropped, so the place of the cut comes into view.
		for _, after := range []string{strings.Repeat("\x00", outputWindow-inside), strings.Repeat("-", outputChars-inside)} {
			var out tail
			fmt.Fprint(&out, strings.Repeat("x", 2*outputWindow)+token+after)
			f.lacks(out.text(f.env), token[len(token)-3:])
			if len(out.kept) > 2*outputWindow {
				t.Fatalf("%d bytes are kept", len(out.kept))
			}
		}
	}
}
