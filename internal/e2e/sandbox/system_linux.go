package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespaces lists the ways into a new network namespace: root's, then anyone's.
func namespaces() []*syscall.SysProcAttr {
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return []*syscall.SysProcAttr{
		{Cloneflags: unix.CLONE_NEWNET},
		{
			Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
			UidMappings: same(os.Getuid()),
			GidMappings: same(os.Getgid()),
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		},
	}
}

// raiseLoopback brings lo up and starts the program afresh, without the
// capability that it was lent for this. It returns only on an error.
func raiseLoopback() error {
	runtime.LockOSThread() // Capabilities belong to a thread.
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return err
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
}

// processesWith finds the processes whose environment holds the entry.
func processesWith(entry string) map[int]string {
	// Reading fails for a process that has ended or is another user's: neither counts.
	fields := func(path string) []string {
		data, _ := os.ReadFile(path)
		return strings.Split(string(data), "\x00")
	}
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if slices.Contains(fields(dir+"/environ"), entry) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			found[pid] = strings.TrimSpace(strings.Join(fields(dir+"/cmdline"), " "))
		}
	}
	return found
}
