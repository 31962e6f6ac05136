// Package proc starts child processes, finds all that they start in turn, and
// ends them.
//
// On Linux, after Adopt, no descendant can get away. macOS hands an orphan to
// launchd, so there one is found only by its session or its environment.
package proc

import (
	"os/exec"
	"sync"
	"syscall"
)

// An identity tells a process from a later one that reuses its pid.
type identity struct {
	pid   int
	start int64
}

type process struct {
	identity
	parent, session int
	zombie          bool
}

// started holds the children whose exit status belongs to a caller of Wait. Its
// lock is held from fork to entry, so the reaper never meets an unlisted one.
var started = struct {
	sync.Mutex
	cmds map[*exec.Cmd]int
}{cmds: map[*exec.Cmd]int{}}

// Start starts cmd as the leader of a new session. The caller must call Wait.
// After Adopt, every child that gets a session of its own must start here, or
// it is taken for an orphan and its exit status is lost.
func Start(cmd *exec.Cmd) error {
	started.Lock()
	defer started.Unlock()
	return startLocked(cmd)
}

func startLocked(cmd *exec.Cmd) error {
	var attr syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attr = *cmd.SysProcAttr
	}
	// A session leader leads its group already, and may not ask to.
	attr.Setsid, attr.Setpgid = true, false
	cmd.SysProcAttr = &attr
	if err := cmd.Start(); err != nil {
		return err
	}
	started.cmds[cmd] = cmd.Process.Pid
	return nil
}

// Wait is cmd.Wait for a command that Start started.
func Wait(cmd *exec.Cmd) error {
	err := cmd.Wait()
	started.Lock()
	defer started.Unlock()
	delete(started.cmds, cmd)
	return err
}

// A Set holds the processes that were alive at one moment. The zero Set is empty.
type Set struct{ starts map[int]int64 }

// Descendants returns the live processes below pid, without pid itself.
func Descendants(pid int) Set {
	s := Set{starts: map[int]int64{}}
	for _, p := range below(pid) {
		if !p.zombie {
			s.starts[p.pid] = p.start
		}
	}
	return s
}

// Has reports whether the set holds a process with this pid.
func (s Set) Has(pid int) bool {
	_, ok := s.starts[pid]
	return ok
}

// NewSince reports whether the set holds a process that the earlier one does not.
func (s Set) NewSince(earlier Set) bool {
	for pid, start := range s.starts {
		if then, ok := earlier.starts[pid]; !ok || then != start {
			return true
		}
	}
	return false
}

// family returns the processes of table that pick chooses, and their descendants.
func family(table []process, pick func(process) bool) []process {
	var found []process
	others := map[int][]process{}
	for _, p := range table {
		if pick(p) {
			found = append(found, p)
		} else {
			others[p.parent] = append(others[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, others[found[i].pid]...)
		delete(others, found[i].pid)
	}
	return found
}

// scanBelow finds the descendants of pid in the whole process table.
func scanBelow(pid int) []process {
	return family(all(), func(p process) bool { return p.parent == pid })
}
