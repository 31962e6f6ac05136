package proc

import "os"

func openFiles(pids []int) (paths []string) {
	for _, pid := range pids {
		for _, fd := range namesIn(procPath(pid, "fd")) {
			if path, err := os.Readlink(procPath(pid, "fd/"+fd)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
