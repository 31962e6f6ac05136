// Package sandbox keeps the tests and the demo away from the machine they run
// on: a throwaway home and project, an environment built from scratch, pinned
// agents, a scripted model, and a network that has only loopback.
package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"goalrun/internal/e2e/model"
)

// A Box is one throwaway world. Its folders all lie under Dir.
type Box struct {
	Dir     string
	Home    string
	State   string // goalrun's state folder, which goalrun itself creates
	Project string // where commands start
	Env     map[string]string
	Model   *model.Server
}

// New makes a box whose PATH begins with bin, and starts its model server.
func New(bin string) (*Box, error) {
	// Not $TMPDIR: on macOS it is long enough to push socket paths past their limit.
	parent, err := filepath.EvalSymlinks("/tmp")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "goalrun-box-")
	if err != nil {
		return nil, err
	}
	b := &Box{Dir: dir, Home: dir + "/home", State: dir + "/state", Project: dir + "/project"}
	b.Env = map[string]string{
		"HOME":                b.Home,
		"PATH":                bin + ":/usr/bin:/bin",
		"TMPDIR":              dir + "/tmp",
		"SHELL":               "/bin/sh",
		"TERM":                "xterm-256color",
		"LANG":                "C.UTF-8",
		"GOALRUN_STATE_DIR":   b.State,
		"GIT_CONFIG_NOSYSTEM": "1",
	}
	b.Model, err = model.Start()
	return b, errors.Join(err,
		os.Mkdir(b.Project, 0o755),
		os.Mkdir(b.Env["TMPDIR"], 0o755),
		b.Write(b.Home+"/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"))
}

// Close ends whatever still runs in the box, and removes it.
func (b *Box) Close() error {
	b.Model.Close()
	for pid := range b.Processes() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // It may have just ended by itself.
		}
	}
	return os.RemoveAll(b.Dir)
}

// Processes lists, by process id, the command lines of all that was started in
// the box. They are known by their HOME, which a detached process keeps too.
func (b *Box) Processes() map[int]string { return processesWith("HOME=" + b.Home) }

// Path resolves a name against the project.
func (b *Box) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.Project, name)
}

// Write creates a file, with the folders above it. A script is made executable.
func (b *Box) Write(name, content string) error {
	path, mode := b.Path(name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode))
}

// Environ is Env in the form of os.Environ.
func (b *Box) Environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		environ = append(environ, name+"="+b.Env[name])
	}
	return environ
}

// Command prepares a program from the box's PATH to run in the project.
func (b *Box) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command("/usr/bin/env", append([]string{name}, args...)...)
	cmd.Dir, cmd.Env = b.Project, b.Environ()
	return cmd
}

// Sh runs a shell script in the project and returns what it printed.
func (b *Box) Sh(script string) (string, error) {
	out, err := b.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return string(out), err
}

// Git makes the project a repository, with all its files in a first commit.
func (b *Box) Git() error {
	_, err := b.Sh("git init -q && git add -A && git commit -q --allow-empty -m start")
	return err
}
