package proc

import (
	"bytes"
	"encoding/binary"
	"os/exec"

	"golang.org/x/sys/unix"
)

// stateZombie is SZOMB in sys/proc.h.
const stateZombie = 5

// Adopt does nothing: macOS has no subreapers.
func Adopt() {}

func describe(k *unix.KinfoProc) process {
	pid := int(k.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return process{
		identity: identity{pid: pid, start: k.Proc.P_starttime.Nano()},
		parent:   int(k.Eproc.Ppid),
		session:  session,
		zombie:   k.Proc.P_stat == stateZombie,
	}
}

func lookup(pid int) (process, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(k), true
}

func all() []process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	found := make([]process, len(table))
	for i := range table {
		found[i] = describe(&table[i])
	}
	return found
}

func below(pid int) []process { return scanBelow(pid) }

func reachable() []process { return all() }

// environment returns the entries that pid started with, separated by NUL. The
// kernel gives argc, the program's path, padding and the arguments before them.
func environment(pid int) []byte {
	const argcSize = 4
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < argcSize {
		return nil
	}
	_, rest, _ := bytes.Cut(raw[argcSize:], []byte{0})
	rest = bytes.TrimLeft(rest, "\x00")
	for argc := binary.NativeEndian.Uint32(raw); argc > 0 && len(rest) > 0; argc-- {
		_, rest, _ = bytes.Cut(rest, []byte{0})
	}
	return rest
}

// macOS shows nothing else that a process inherits, so there are no tags.
func startTagged(cmd *exec.Cmd, _ uint64) error { return Start(cmd) }

func tagged(process, uint64) bool { return false }
