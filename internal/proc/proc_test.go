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

	"github.com/google/go-cmp/cmp"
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
	case "parent":
		// Unlike a shell, it never collects a dead child, so that one stays a zombie.
		fmt.Println(os.Getpid())
		for _, script := range []string{"exec sleep 600", "exit"} {
			if cmd := exec.Command("/bin/sh", "-c", script); cmd.Start() == nil {
				fmt.Println(cmd.Process.Pid)
			}
		}
		time.Sleep(600 * time.Second)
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
	pids := start(t, "exec env "+role("parent"), 3)
	eventually(t, "a child is a zombie", func() bool {
		p, _ := lookup(pids[2])
		return p.zombie
	})
	now := Descendants(self)
	if !now.Has(pids[0]) || !now.Has(pids[1]) || now.Has(pids[2]) || now.Has(self) || !now.NewSince(before) || now.NewSince(now) || before.NewSince(now) {
		t.Errorf("started %v: before %v, now %v", pids, before, now)
	}
	if reused := (Set{map[int]int64{pids[0]: 1}}); !reused.NewSince(now) {
		t.Error("a reused pid is not new")
	}
	for name, found := range map[string][]process{"walked": below(pids[0]), "scanned": scanBelow(pids[0])} {
		zombie := map[int]bool{}
		for _, p := range found {
			zombie[p.pid] = p.zombie
		}
		if diff := cmp.Diff(map[int]bool{pids[1]: false, pids[2]: true}, zombie); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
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
