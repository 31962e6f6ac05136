package proc

// OpenFiles returns the paths of the files that pid holds open, and of those
// that its descendants do within the session that it leads.
func OpenFiles(pid int) []string {
	pids := []int{pid}
	for _, p := range below(pid) {
		if p.session == pid {
			pids = append(pids, p.pid)
		}
	}
	return openFiles(pids)
}
