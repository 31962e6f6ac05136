package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const (
	// binVariable tells the second copy of the program where the first has built.
	binVariable = "GOALRUN_SANDBOX_BIN"
	// downVariable tells it that it is in a new namespace, whose loopback is down.
	downVariable = "GOALRUN_SANDBOX_DOWN"
	// exitNoLoopback is its exit code where it may not bring loopback up.
	exitNoLoopback = 97
)

// Run builds programs, with buildArgs for go build, and calls main with their
// folder. It returns main's exit code.
//
// The build may need the network, so it comes first. main then runs in a second
// copy of this program, in a network namespace that has only loopback. Where
// the system allows none, Run says so and calls main directly.
func Run(buildArgs []string, main func(bin string) int) int {
	if bin := os.Getenv(binVariable); bin != "" {
		if os.Getenv(downVariable) != "" {
			os.Unsetenv(downVariable)
			fmt.Fprintln(os.Stderr, "loopback:", raiseLoopback())
			return exitNoLoopback
		}
		os.Unsetenv(binVariable)
		return main(bin)
	}
	bin, err := os.MkdirTemp("", "goalrun-bin-")
	if err == nil {
		defer os.RemoveAll(bin)
		err = build(bin, buildArgs)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	for _, attr := range namespaces() {
		if code := runCopy(bin, attr); code != exitNoLoopback {
			return code
		}
	}
	fmt.Fprintln(os.Stderr, "note: this system allows no private network namespace, so the network is not cut off")
	return main(bin)
}

func runCopy(bin string, attr *syscall.SysProcAttr) int {
	self, err := os.Executable()
	if err != nil {
		return exitNoLoopback
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), binVariable+"="+bin, downVariable+"=1")
	cmd.SysProcAttr = attr
	if cmd.Start() != nil {
		return exitNoLoopback
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // The copy may have ended already.
		}
	}()
	_ = cmd.Wait() // The exit code tells all.
	return cmd.ProcessState.ExitCode()
}
