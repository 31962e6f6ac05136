package proc

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// killLimit bounds the wait after SIGKILL: a process stuck in the kernel outlives it.
	killLimit = 2 * time.Second
	// The pause between two looks doubles from firstPause to longestPause.
	firstPause   = time.Millisecond
	longestPause = 25 * time.Millisecond
)

// End ends every process whose environment holds the entry mark ("NAME=value"),
// whoever started it, and their descendants.
//
// Each gets SIGTERM, and SIGKILL once grace has passed. End returns as soon as
// none is left, or two seconds after grace. It spares this process and its
// ancestors.
func End(mark string, grace time.Duration) {
	if strings.Contains(mark, "=") {
		end(all, func(p process) bool { return marked(p.pid, mark) }, grace)
	}
}

// EndDescendants is End for every descendant of this process.
func EndDescendants(grace time.Duration) {
	self := os.Getpid()
	end(func() []process { return below(self) }, func(process) bool { return true }, grace)
}

// EndTree is End for pid, the session that it leads, and their descendants.
func EndTree(pid int, grace time.Duration) {
	if pid > 1 && !lineage()[pid] {
		end(all, func(p process) bool { return p.pid == pid || p.session == pid }, grace)
	}
}

func marked(pid int, mark string) bool {
	for entry := range bytes.SplitSeq(environment(pid), []byte{0}) {
		if string(entry) == mark {
			return true
		}
	}
	return false
}

// lineage returns this process and its ancestors.
func lineage() map[int]bool {
	pids := map[int]bool{0: true, 1: true}
	for pid := os.Getpid(); !pids[pid]; {
		pids[pid] = true
		p, _ := lookup(pid)
		pid = p.parent
	}
	return pids
}

// end is the one place that signals. A process stays chosen once it has been,
// because the death of its parent hides where it came from.
func end(table func() []process, pick func(process) bool, grace time.Duration) {
	spared := lineage()
	asked, refused := map[identity]bool{}, map[identity]bool{}
	look := func() []process {
		others := slices.DeleteFunc(table(), func(p process) bool { return spared[p.pid] })
		chosen := family(others, func(p process) bool { return asked[p.identity] || pick(p) })
		return slices.DeleteFunc(chosen, func(p process) bool { return p.zombie || refused[p.identity] })
	}
	killAt := time.Now().Add(grace)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		left := look()
		if len(left) == 0 {
			// One look can miss a child whose parent forked and exited during it.
			if left = look(); len(left) == 0 {
				return
			}
		}
		late := time.Since(killAt)
		for _, p := range left {
			var err error
			switch {
			case late >= 0:
				err = syscall.Kill(p.pid, syscall.SIGKILL)
			case !asked[p.identity]:
				// A stopped process handles SIGTERM only once it runs again.
				err = errors.Join(syscall.Kill(p.pid, syscall.SIGTERM), syscall.Kill(p.pid, syscall.SIGCONT))
			}
			asked[p.identity] = true
			refused[p.identity] = errors.Is(err, syscall.EPERM)
		}
		if late > killLimit {
			return
		}
		time.Sleep(pause)
	}
}
