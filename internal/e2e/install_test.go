//go:build install

package e2e

import (
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
	"goalrun/internal/e2e/sandbox"
)

// host runs a command in the tester's own environment, which has Go and its modules.
func (r *rig) host(dir string, command ...string) string {
	r.t.Helper()
	cmd := exec.Command("env", command...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) checkout() string {
	root, err := sandbox.Root()
	r.must(err)
	return root
}

// built returns the one file of make dist whose name ends so.
func (r *rig) built(ending string) string {
	r.t.Helper()
	files, _ := filepath.Glob(r.checkout() + "/dist/*" + ending)
	if len(files) != 1 {
		r.t.Fatalf("dist holds %d files that end in %s, want 1: run make test-install", len(files), ending)
	}
	return files[0]
}

// installed requires that the goalrun in dir names its commit and finishes a goal on the real pi.
func (r *rig) installed(dir string) {
	r.t.Helper()
	r.Env["PATH"] = dir + ":/usr/bin:/bin"
	r.equal("the goalrun on PATH", r.sh("command -v goalrun"), dir+"/goalrun\n")
	r.contains("the version", r.sh("goalrun version"), r.host(r.checkout(), "git", "rev-parse", "--short=7", "HEAD"))

	r.Model.Agent.Add(model.Say("Shall I continue?"), model.Shell("touch made"), model.Say("It is made."))
	r.Model.Judge.Add(model.NotDone("nothing is made", "make it"), model.Done("it is there"))
	end := r.goal(pi, "--goal", "make the file", "--check", "test -e made").ends(0, "done")
	r.equal("rounds, and verified", []any{end.Rounds, end.Verified}, []any{1, true})
}

func (r *rig) static(program string) {
	r.t.Helper()
	file, err := elf.Open(program)
	r.must(err)
	defer file.Close()
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		r.t.Errorf("%s is linked dynamically", program)
	}
}

func TestInstallChecksumsCoverEveryFile(t *testing.T) {
	r := newRig(t)
	files, _ := filepath.Glob(r.checkout() + "/dist/goalrun_*")
	var want []string
	for _, file := range files {
		want = append(want, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(r.read(file))), filepath.Base(file)))
	}
	got := strings.Split(strings.TrimSpace(r.read(r.built("checksums.txt"))), "\n")
	r.equal("archives and packages", len(files), 6)
	r.equal("checksums", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestInstallFromTheArchives(t *testing.T) {
	t.Parallel()
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		t.Run(platform, func(t *testing.T) {
			r := newRig(t)
			system, arch, _ := strings.Cut(platform, "_")
			dir := r.Home + "/bin"
			r.must(os.Mkdir(dir, 0o755))
			r.host(dir, "tar", "-xzf", r.built(platform+".tar.gz"), "--strip-components=1")
			info, err := buildinfo.ReadFile(dir + "/goalrun")
			r.must(err)
			r.contains("the build", info.String(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
			r.contains("the archive", r.host(dir, "ls", ".", "completions", "docs"), "goalrun.1.gz", "goalrun.bash", "goalrun.zsh", "goalrun.fish", "install.md")
			if system == "linux" {
				r.static(dir + "/goalrun")
			}
			if system == runtime.GOOS && arch == runtime.GOARCH {
				r.installed(dir)
			}
		})
	}
}

func TestInstallFromThePackage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the package is for Linux")
	}
	r := newRig(t)
	for _, arch := range []string{"amd64", "arm64"} {
		r.equal("the architecture", r.host(r.Dir, "dpkg-deb", "--field", r.built(arch+".deb"), "Architecture"), arch)
	}
	r.host(r.Dir, "dpkg-deb", "-x", r.built(runtime.GOARCH+".deb"), "root")
	usr := r.Dir + "/root/usr"
	r.static(usr + "/bin/goalrun")
	r.installed(usr + "/bin")

	r.contains("the man page", r.host(usr, "gzip", "-dc", "share/man/man1/goalrun.1.gz"), ".TH", `\-\-goal\-file PATH`, "resume", "[$GOALRUN_MAX] (default: 15)")
	r.contains("zsh's completion", r.read(usr+"/share/zsh/vendor-completions/_goalrun"), "#compdef goalrun")
	r.contains("fish's completion", r.read(usr+"/share/fish/vendor_completions.d/goalrun.fish"), "complete -c goalrun")

	bash := r.terminal("PS1="+shellPrompt, "bash", "--norc")
	bash.enter(". " + usr + "/share/bash-completion/completions/goalrun; PS1=ready:")
	bash.prompts("ready:")
	bash.press("goalrun resu\t")
	bash.prompts("ready:goalrun resume ")
	bash.press("\x15goalrun --goal-f\t")
	bash.prompts("ready:goalrun --goal-file ")
	bash.press("\x15goalrun --goal stop --hea\t") // A value is no verb.
	bash.prompts("ready:goalrun --goal stop --headless ")
	bash.enter("\x15exit")
	bash.wait()
}

// fromClone runs an install command in a clone, removes that, and returns the folder of the program.
func (r *rig) fromClone(command ...string) string {
	r.t.Helper()
	clone, dir := r.Dir+"/clone", r.Home+"/go/bin"
	r.host(r.Dir, "git", "clone", "--quiet", "file://"+r.checkout(), clone)
	r.host(clone, append([]string{"GOFLAGS=-buildvcs=auto", "GOBIN=" + dir}, command...)...)
	r.must(os.RemoveAll(clone))
	return dir
}

func TestInstallFromAClone(t *testing.T) {
	r := newRig(t)
	dir := r.fromClone("make", "install")
	if runtime.GOOS == "linux" {
		r.static(dir + "/goalrun")
	}
	r.installed(dir)
}

// Beside a C compiler, Go's own net package links the C library. Nothing may add to that.
func TestInstallWithPlainGo(t *testing.T) {
	r := newRig(t)
	dir := r.fromClone("go", "install", ".")
	withC := r.host(r.checkout(), "go", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", ".")
	r.equal("packages with C code, outside Go's own", withC, "")
	r.installed(dir)
}
