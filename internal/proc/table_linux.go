package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
)

// The fields of /proc/PID/stat, counted from the one after the command's name.
const (
	statState   = 0
	statParent  = 1
	statSession = 3
	statThreads = 17
	statStart   = 19
)

// listsChildren reports whether the kernel was built with CONFIG_PROC_CHILDREN.
var listsChildren = sync.OnceValue(func() bool {
	self := os.Getpid()
	_, err := os.Stat(procPath(self, "task/"+strconv.Itoa(self)+"/children"))
	return err == nil
})

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}

func lookup(pid int) (process, bool) {
	stat, err := os.ReadFile(procPath(pid, "stat"))
	// The name before the fields may hold spaces and parentheses itself.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= statStart {
		return process{}, false
	}
	p := process{identity: identity{pid: pid}}
	p.parent, _ = strconv.Atoi(fields[statParent])
	p.session, _ = strconv.Atoi(fields[statSession])
	p.start, _ = strconv.ParseInt(fields[statStart], 10, 64)
	// A process whose first thread has exited shows Z while the others run on.
	p.zombie = fields[statState] == "X" || fields[statState] == "Z" && fields[statThreads] == "1"
	return p, true
}

// lookupAll returns the processes that names give the pids of.
func lookupAll(names []string) []process {
	var found []process
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if p, ok := lookup(pid); ok {
				found = append(found, p)
			}
		}
	}
	return found
}

func namesIn(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(0)
	return names
}

func all() []process { return lookupAll(namesIn("/proc")) }

func children(pid int) []process {
	var pids []string
	for _, thread := range namesIn(procPath(pid, "task")) {
		list, _ := os.ReadFile(procPath(pid, "task/"+thread+"/children"))
		pids = append(pids, strings.Fields(string(list))...)
	}
	return lookupAll(pids)
}

func below(pid int) []process {
	if !listsChildren() {
		return scanBelow(pid)
	}
	found := children(pid)
	for i := 0; i < len(found); i++ {
		found = append(found, children(found[i].pid)...)
	}
	return found
}

// environment returns the entries that pid started with, separated by NUL.
func environment(pid int) []byte {
	entries, _ := os.ReadFile(procPath(pid, "environ"))
	return entries
}
