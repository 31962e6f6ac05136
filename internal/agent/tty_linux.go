package agent

import "golang.org/x/sys/unix"

const (
	getTermios = unix.TCGETS
	maxLine    = 4000 // bytes; in line mode the kernel silently cuts a line at 4095
)
