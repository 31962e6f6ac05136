package e2e

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"goalrun/internal/e2e/model"
)

// daemon starts a process that ignores signals, in a session of its own, and whose parent is gone.
const daemon = `perl -MPOSIX -e 'fork and exit; setsid; $SIG{TERM} = $SIG{HUP} = "IGNORE"; open F, ">", "detached"; sleep 600' </dev/null >/dev/null 2>&1
until [ -e detached ]; do sleep 0.05; done`

func TestGoalCutShortLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*rig, agent){
		"a signal": func(r *rig, a agent) {
			r.Model.Agent.Add(model.Hang())
			run := r.goal(a, "--goal", "work")
			r.asked(2)
			run.signal(syscall.SIGTERM)
			run.ends(130, "stopped")
		},
		"a limit": func(r *rig, a agent) {
			r.Model.Agent.Default(model.Say("More to do."))
			r.Model.Judge.Default(model.NotDone("not yet", "go on"))
			r.goal(a, "--goal", "work", "--max", "1").ends(4, "max_rounds")
		},
		"an error": func(r *rig, a agent) {
			r.Model.Agent.Add(model.Fail(http.StatusUnauthorized, "bad key"))
			r.goal(a, "--goal", "work").ends(1, "error")
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, []agent{quick, pi}, func(r *rig, a agent) {
				r.Model.Agent.Add(model.Shell(daemon))
				cut(r, a)
				r.equal("the daemon had started", r.exists("detached"), true)
				r.equal("what still runs", r.Processes(), map[int]string{})
			})
		})
	}
}

func TestSignalEndsACheckAndAllThatItStarted(t *testing.T) {
	r := newRig(t)
	r.oneTurn()
	run := r.goal(quick, "--goal", "work", "--check", daemon+"; sleep 600")
	run.until("the check to detach a process", func() bool { return r.exists("detached") })
	run.signal(syscall.SIGINT)
	run.ends(130, "stopped")
	r.equal("what still runs", r.Processes(), map[int]string{})
}

func TestTimeoutEndsARunningTurn(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("sleep 600"))
	r.contains("the reason", r.goal(quick, "--goal", "work", "--timeout", "2s").ends(4, "timeout").Reason, "2s")
	r.equal("what still runs", r.Processes(), map[int]string{})
}

func TestDoneLeavesWhatTheAgentDetached(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell(daemon))
	r.oneTurn()
	r.goal(quick, "--goal", "start the server").ends(0, "done")
	r.equal("processes left", len(r.Processes()), 1)
}

func TestUnderNohupAHangUpChangesNothing(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Say("Finished.").After(release))
	r.Model.Judge.Add(model.Done("fine"))
	run := r.start(append([]string{"nohup"}, r.commandLine(quick, "--json", "--goal", "work")...)...)
	r.asked(1)
	run.signal(syscall.SIGHUP)
	r.equal("the status", r.status().Status, "active")
	close(release)
	run.ends(0, "done")
}

func TestClosedStdoutEndsNothing(t *testing.T) {
	r := newRig(t)
	r.twoTurns()
	r.sh(quote(r.commandLine(quick, "--goal", "count")) + " | head -n 1")
	r.equal("the status", r.status().Status, "done")
}

func TestSocketIsRemoved(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("echo $GOALRUN_SOCKET > socket; test -S $GOALRUN_SOCKET && echo listening"))
	r.oneTurn()
	r.goal(quick, "--goal", "work").ends(0, "done")
	r.contains("the tool's result", r.asked(2).Last("tool"), "listening")
	if _, err := os.Stat(strings.TrimSuffix(r.read("socket"), "/socket\n")); !os.IsNotExist(err) {
		t.Errorf("the socket's folder is still there: %v", err)
	}
}
