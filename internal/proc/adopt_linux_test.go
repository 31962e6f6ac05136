package proc

import (
	"os"
	"testing"
)

func TestOrphansAreAdoptedAndReaped(t *testing.T) {
	daemon := start(t, role("daemon")+"; echo $$", 2)[0]
	eventually(t, "the daemon is a child", func() bool {
		p, _ := lookup(daemon)
		return p.parent == os.Getpid()
	})
	EndDescendants(patience)
	eventually(t, "the daemon is reaped", func() bool {
		_, found := lookup(daemon)
		return !found
	})
}
