package sandbox

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// macOS has no network namespaces.
func namespaces() []*syscall.SysProcAttr { return nil }
func raiseLoopback() error               { return errors.ErrUnsupported }

// processesWith finds the processes whose environment holds the entry.
func processesWith(entry string) map[int]string {
	found := map[int]string{}
	out, _ := exec.Command("/bin/ps", "-xEww", "-o", "pid=,command=").Output()
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); slices.Contains(fields, entry) {
			pid, _ := strconv.Atoi(fields[0])
			found[pid] = strings.Join(fields[1:], " ")
		}
	}
	return found
}
