package proc

import (
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

var adopting atomic.Bool

// Adopt makes this process the parent of every orphan below it, so that what a
// child starts stays a descendant, and reaps those orphans as they exit.
func Adopt() {
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil || adopting.Swap(true) {
		return
	}
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	go func() {
		for range exits {
			reap()
		}
	}()
}

// reap collects dead orphans. It leaves alone what os/exec may be waiting for:
// children in this process's session, and those that Start started.
func reap() {
	// Most exits are collected by then, and this spares reading /proc for them.
	var dead unix.Siginfo
	if unix.Waitid(unix.P_ALL, 0, &dead, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil && dead.Signo == 0 {
		return
	}
	self, session := os.Getpid(), ownSession()
	candidates := children(self)
	if !listsChildren() {
		candidates = all()
	}
	for _, p := range candidates {
		if p.parent != self || !p.zombie || p.session == session {
			continue
		}
		started.Lock()
		if !slices.Contains(slices.Collect(maps.Values(started.cmds)), p.pid) {
			_, _ = unix.Wait4(p.pid, nil, unix.WNOHANG, nil)
		}
		started.Unlock()
	}
}

func ownSession() int {
	session, _ := unix.Getsid(0)
	return session
}

// reachable returns the processes among which all that this one started are found.
func reachable() []process {
	if adopting.Load() {
		return below(os.Getpid())
	}
	return all()
}

// startTagged is Start, with a tag that all of cmd's offspring inherit.
//
// A daemon leaves its session and its parent, and may overwrite its environment
// (nginx and redis do). It keeps its limits, and Linux has not enforced the one
// on file locks since 2.4, so that carries the tag.
func startTagged(cmd *exec.Cmd, tag uint64) error {
	started.Lock()
	defer started.Unlock()
	var usual unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &usual) == nil &&
		unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: usual.Max}) == nil {
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &usual) }()
	}
	return startLocked(cmd)
}

// tagged leaves out this process's own session, where a child that another
// goroutine forked during startTagged may have caught the tag.
func tagged(p process, tag uint64) bool {
	var limit unix.Rlimit
	return unix.Prlimit(p.pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == tag && p.session != ownSession()
}
