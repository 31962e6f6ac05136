package proc

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const lsofWithin = 5 * time.Second

// openFiles asks lsof, which is part of macOS: libproc would need cgo.
func openFiles(pids []int) (paths []string) {
	args := []string{"-nPlw", "-Fn"}
	for _, pid := range pids {
		args = append(args, "-p", strconv.Itoa(pid))
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofWithin)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", args...).Output() // it fails if any process has gone
	for line := range strings.SplitSeq(string(out), "\n") {
		if path, ok := strings.CutPrefix(line, "n"); ok {
			paths = append(paths, path)
		}
	}
	return paths
}
