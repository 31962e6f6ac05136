package proc

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestOpenFilesLooksBehindALauncher(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", `: > closed; sh -c 'exec 3> held; echo; sleep 600'; :`)
	cmd.Dir = dir
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = Start(cmd)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { EndTree(cmd.Process.Pid, 0); _ = Wait(cmd) }()
	if _, err := bufio.NewReader(out).ReadByte(); err != nil {
		t.Fatal(err)
	}
	if paths := OpenFiles(cmd.Process.Pid); !slices.Contains(paths, dir+"/held") || slices.Contains(paths, dir+"/closed") {
		t.Errorf("got %q, want held and not closed", paths)
	}
}
