package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/*.txtar. There, `agent` is a program that only
// leaves a file named "started", and $URL is the scripted model's address.
func TestScripts(t *testing.T) {
	r := newRig(t)
	r.write(r.Dir+"/bin/agent", "#!/bin/sh\ntouch started\n")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(r.Environ(), "WORK="+env.WorkDir, "URL="+r.Model.BaseURL(),
				"PATH="+r.Dir+"/bin:"+r.Env["PATH"], "GOALRUN_STATE_DIR="+env.WorkDir+"/state")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refused": refused},
	})
}

// refused is the command `refused CAUSE ARG...`. It requires that `goalrun ARG...`
// exits 2, names the cause on stderr, prints nothing else and starts no agent.
func refused(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: refused CAUSE [ARG...]")
	}
	err := ts.Exec("goalrun", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 {
		ts.Fatalf("goalrun ended with %v, want exit status 2", err)
	}
	if !strings.Contains(ts.ReadFile("stderr"), args[0]) {
		ts.Fatalf("stderr does not name %q", args[0])
	}
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("stdout is not empty")
	}
	if _, err := os.Stat(ts.MkAbs("started")); err == nil {
		ts.Fatalf("the agent was started")
	}
}
