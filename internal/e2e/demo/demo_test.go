package main

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"goalrun/internal/text"
)

func TestMakeDemo(t *testing.T) {
	onTerminal := func(cmd *exec.Cmd) ([]byte, error) {
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 30})
		if err != nil {
			return nil, err
		}
		defer terminal.Close()
		out, _ := io.ReadAll(terminal) // It ends with EIO on Linux.
		return out, cmd.Wait()
	}
	for _, c := range []struct {
		name  string
		run   func(*exec.Cmd) ([]byte, error)
		shown string
	}{
		{"headless", (*exec.Cmd).CombinedOutput, "two tests still fail"},
		{"attended", onTerminal, "I was wrong"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "make", "-C", "../../..", "demo")
			cmd.WaitDelay = time.Second
			raw, err := c.run(cmd)
			out := text.Clean(string(raw))
			if err != nil {
				t.Fatalf("%v\n%s", err, text.Tail(out, 5000))
			}
			// The diff holds the third turn's edit only if the check overruled the second verdict.
			for _, want := range []string{"The model is scripted", c.shown, "+    .toLowerCase()", `+    .replace(/^-|-$/g, "");`} {
				if !strings.Contains(out, want) {
					t.Errorf("the demo did not show %q:\n%s", want, text.Tail(out, 5000))
				}
			}
		})
	}
}
