package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Root finds the checkout that holds the current folder.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(err, errors.New("the current folder is not in goalrun's checkout"))
}

// build runs go build with args in the checkout, and puts the programs in bin.
// Links to the machine's git and tmux join them, since a box's PATH is short.
func build(bin string, args []string) error {
	root, err := Root()
	if err != nil {
		return err
	}
	cmd := exec.Command("go", append([]string{"build", "-o", bin + "/"}, args...)...)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	for _, tool := range []string{"git", "tmux"} {
		if path, missing := exec.LookPath(tool); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(bin, tool)))
		}
	}
	return err
}

// UsePinned puts the programs of internal/e2e/pins/<name> first on the PATH.
func (b *Box) UsePinned(name string) error {
	root, err := Root()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, ".tools", name)
	if _, err := os.Stat(dir + "/installed"); err != nil {
		return fmt.Errorf("the pinned %s is not installed: run make .tools/%[1]s/installed", name)
	}
	b.Env["PATH"] = dir + "/node_modules/.bin:" + b.Env["PATH"]
	return nil
}
