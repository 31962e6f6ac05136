package proc

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds a wait that should end long before.
const patience = 20 * time.Second

// roleVariable makes the test binary play a part, since macOS has no setsid(1).
const roleVariable = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "daemon":
		// It leaves its session and its parent, and on Linux its environment too.
		cmd := exec.Command("/bin/sleep", "600")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if runtime.GOOS == "linux" {
			cmd.Env = []string{}
		}
		if cmd.Start() == nil {
			fmt.Println(cmd.Process.Pid)
		}
	case "ender":
		End(os.Args[1], 0)
	default:
		Adopt()
		code := m.Run()
		EndDescendants(0)
		os.Exit(code)
	}
	// Unlike os.Exit, this skips the race detector's one-second pause.
	syscall.Exit(0)
}

func role(name string) string { return fmt.Sprintf("%s=%s '%s'", roleVariable, name, os.Args[0]) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

func readPids(t *testing.T, r io.Reader, n int) []int {
	t.Helper()
	pids, lines := make([]int, n), bufio.NewReader(r)
	for i := range pids {
		if _, err := fmt.Fscanln(lines, &pids[i]); err != nil {
			t.Fatal(err)
		}
	}
	return pids
}

// start runs a script that prints n pids, and returns them.
func start(t *testing.T, script string, n int, env ...string) []int {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Env, cmd.Stdout, cmd.Dir = append(os.Environ(), env...), w, t.TempDir()
	if err := Start(cmd); err != nil {
		t.Fatal(err)
	}
	w.Close()
	go func() { _ = Wait(cmd) }()
	t.Cleanup(func() {
		EndDescendants(0)
		r.Close()
	})
	return readPids(t, r, n)
}

func alive(pid int) bool {
	p, ok := lookup(pid)
	return ok && !p.zombie
}

func wantAlive(t *testing.T, want bool, pids ...int) {
	t.Helper()
	for i, pid := range pids {
		if alive(pid) != want {
			t.Errorf("process %d of %v: alive is %v", i, pids, !want)
		}
	}
}

func TestDescendants(t *testing.T) {
	self := os.Getpid()
	before := Descendants(self)
	pids := start(t, "echo $$; sleep 600 & echo $!; true & echo $!; exec sleep 600", 3)
	eventually(t, "a zombie is left out", func() bool { return !Descendants(self).Has(pids[2]) })
	now := Descendants(self)
	if !now.Has(pids[0]) || !now.Has(pids[1]) || now.Has(self) || !now.NewSince(before) || now.NewSince(now) || before.NewSince(now) {
		t.Errorf("started %v: before %v, now %v", pids, before, now)
	}
	if reused := (Set{map[int]int64{pids[0]: 1}}); !reused.NewSince(now) {
		t.Error("a reused pid is not new")
	}
	if walked, scanned := below(pids[0]), scanBelow(pids[0]); len(walked) != len(scanned) {
		t.Errorf("walked %v, scanned %v", walked, scanned)
	}
}

func TestEnd(t *testing.T) {
	mark := "PROC_TEST_MARK=" + rand.Text()
	bystander := start(t, "echo $$; exec sleep 600", 1, mark+"x")
	pids := start(t, `echo $$; env -i sh -c 'trap "" TERM; echo $$; exec sleep 600' & wait`, 2, mark)
	End("", 0)
	wantAlive(t, true, pids...)
	End(mark, 50*time.Millisecond)
	wantAlive(t, false, pids...)
	wantAlive(t, true, bystander...)
}

func TestEndSparesItsCallerAndAncestors(t *testing.T) {
	mark := "PROC_TEST_MARK=" + rand.Text()
	pids := start(t, role("ender")+" "+mark+" && echo $$; exec sleep 600", 1, mark)
	wantAlive(t, true, pids...)
}

func TestEndTreeLetsAStoppedProcessCleanUp(t *testing.T) {
	farewell := t.TempDir() + "/farewell"
	bystander := start(t, "echo $$; exec sleep 600", 1)
	pids := start(t, "trap ': >"+farewell+"; exit' TERM; echo $$; (sleep 600 & echo $!); while :; do kill -STOP $$; done", 2)
	EndTree(pids[0], time.Hour)
	wantAlive(t, false, pids...)
	wantAlive(t, true, bystander...)
	if _, err := os.Stat(farewell); err != nil {
		t.Error(err)
	}
}

func TestEndDescendantsOutlastsRespawning(t *testing.T) {
	start(t, `trap "" TERM; echo $$; while :; do sleep 600 & wait; done`, 1)
	EndDescendants(20 * time.Millisecond)
	if left := Descendants(os.Getpid()); left.NewSince(Set{}) {
		t.Errorf("left: %v", left)
	}
}

func TestExitStatusIsNeverStolen(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 25 {
				plain, leader := exec.Command("/bin/sh", "-c", "exit 7"), exec.Command("/bin/sh", "-c", "true & exit 7")
				err := errors.Join(Start(leader), plain.Run(), Wait(leader))
				if plain.ProcessState.ExitCode() != 7 || leader.ProcessState.ExitCode() != 7 {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func TestShell(t *testing.T) {
	var out strings.Builder
	err := Shell(t.Context(), "/", `cat; echo $A $PWD >&2; (: </dev/tty) 2>/dev/null || exit 4`, []string{"A=b"}, strings.NewReader("in "), &out)
	if fmt.Sprint(err) != "exit status 4" || out.String() != "in b /\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestShellLeavesBackgroundJobs(t *testing.T) {
	defer EndDescendants(0)
	endless, w := io.Pipe()
	defer w.Close()
	dir := t.TempDir()
	var out strings.Builder
	if err := Shell(t.Context(), dir, "mkfifo go; (cat go; seq 100000 && : >done) & echo $!", nil, endless, &out); err != nil {
		t.Fatal(err)
	}
	wantAlive(t, true, readPids(t, strings.NewReader(out.String()), 1)...)
	if err := os.WriteFile(dir+"/go", nil, 0); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the job finishes printing", func() bool {
		_, err := os.Stat(dir + "/done")
		return err == nil
	})
}

func TestCancelledShellEndsAllItStarted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, w := io.Pipe()
	result := make(chan error)
	go func() { result <- Shell(ctx, "", role("daemon")+"; echo $$; exec sleep 600", nil, nil, w) }()
	pids := readPids(t, r, 2)
	r.Close()
	bystander := start(t, role("daemon"), 1)
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantAlive(t, false, pids...)
	wantAlive(t, true, bystander...)
	EndTree(bystander[0], 0)
}

func TestConfinedLeavesNothing(t *testing.T) {
	var out strings.Builder
	if err := Confined(t.Context(), "", role("daemon")+"; sleep 600 & echo $!", nil, &out); err != nil {
		t.Fatal(err)
	}
	wantAlive(t, false, readPids(t, strings.NewReader(out.String()), 2)...)
}
