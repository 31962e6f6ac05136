package agent

import "golang.org/x/sys/unix"

const (
	getTermios = unix.TIOCGETA
	maxLine    = 1000 // bytes; in line mode the kernel takes no more than 1024
)
