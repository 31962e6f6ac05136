package workspace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"goalrun/internal/text"
)

const (
	// gitLimit bounds one git command.
	gitLimit = 2 * time.Minute
	// subjectChars is how much of a commit's subject is kept.
	subjectChars = 120
	// maxCommitsRead is how many commits are counted in one repository.
	maxCommitsRead = 10_000
)

// emptyTree stands in for a missing commit, by the length of a repository's IDs.
var emptyTree = map[int]string{
	40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

// gitEnv drops the variables that would point git at another repository or
// index, as they do inside a hook, and forbids it to refresh the index or fetch.
func gitEnv(environ []string) []string {
	env := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG") && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	return append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
}

// git runs a command in a folder of the project, hands its output to read (or
// nil), and reports whether it succeeded.
func (p *project) git(ctx context.Context, dir, input string, read func(*bufio.Reader), args ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.abs(dir), p.gitEnv, time.Second
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return false
	}
	// A child of git may hold the pipe after git is killed.
	defer context.AfterFunc(ctx, func() { out.Close() })()
	if read != nil {
		read(bufio.NewReader(out))
	}
	_, _ = io.Copy(io.Discard, out)
	return cmd.Wait() == nil
}

// field reads up to the next NUL.
func field(r *bufio.Reader) (string, bool) {
	s, err := r.ReadString(0)
	return strings.TrimSuffix(s, "\x00"), err == nil
}

// locate returns the path of a folder within its repository, if it is in one.
// Only the project itself may lie below a repository's top.
func (p *project) locate(dir string) (prefix string, ok bool) {
	for top := p.abs(dir); ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return prefix, true
		}
		if dir != "" || top == filepath.Dir(top) {
			return "", false
		}
		prefix = filepath.Base(top) + "/" + prefix
	}
}

// status returns a repository's HEAD, and visits what may differ from it.
// An untracked repository is visited as a folder.
func (p *project) status(ctx context.Context, dir string, visit func(name string, committed version, submodule bool)) (head string, ok bool) {
	prefix, ok := p.locate(dir)
	if !ok {
		return "", false
	}
	if prefix != "" {
		// Git sees nothing in a folder that it ignores.
		if _, asked := p.excluded[prefix]; !asked {
			excluded := p.git(ctx, dir, "", nil, "check-ignore", "-q", ".")
			if ctx.Err() == nil {
				p.excluded[prefix] = excluded
			}
		}
		if p.excluded[prefix] {
			return "", false
		}
	}
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=none", "--", "."}
	ok = p.git(ctx, dir, "", func(r *bufio.Reader) {
		for line, more := field(r); more && ctx.Err() == nil; line, more = field(r) {
			if id, found := strings.CutPrefix(line, "# branch.oid "); found && id != "(initial)" {
				head = id
			}
			name, committed, submodule := parseStatus(line)
			if name, found := strings.CutPrefix(name, prefix); found && name != "" {
				visit(dir+name, committed, submodule)
			}
		}
	}, args...)
	return head, ok
}

// parseStatus reads an entry of "git status --porcelain=v2". A header has no name.
func parseStatus(line string) (name string, committed version, submodule bool) {
	if name, ok := strings.CutPrefix(line, "? "); ok {
		return name, version{}, false
	}
	if f := strings.SplitN(line, " ", 9); f[0] == "1" && len(f) == 9 {
		return f[8], versionOf(f[3], f[6]), f[2][0] == 'S'
	}
	// In a conflict, HEAD's side is the second stage.
	if f := strings.SplitN(line, " ", 11); f[0] == "u" && len(f) == 11 {
		return f[10], versionOf(f[4], f[8]), f[2][0] == 'S'
	}
	return "", version{}, false
}

func versionOf(mode, id string) version {
	if mode == "000000" {
		return version{}
	}
	return version{mode, id}
}

// diffCommits visits the files of a folder that differ between two commits,
// either of which may be empty.
func (p *project) diffCommits(ctx context.Context, dir, from, to string, visit func(name string, before, after version)) bool {
	empty := emptyTree[max(len(from), len(to))]
	return p.git(ctx, dir, "", func(r *bufio.Reader) {
		for line, more := field(r); more; line, more = field(r) {
			name, _ := field(r)
			if f := strings.Fields(strings.TrimPrefix(line, ":")); len(f) == 5 {
				visit(dir+name, versionOf(f[0], f[2]), versionOf(f[1], f[3]))
			}
		}
	}, "diff-tree", "-r", "-z", "--raw", "--relative", "--no-renames", "--ignore-submodules=none", cmp.Or(from, empty), cmp.Or(to, empty), "--")
}

// commits lists what to has and from has not, newest first.
func (p *project) commits(ctx context.Context, dir, from, to string) []string {
	args := []string{"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s", "--max-count=" + strconv.Itoa(maxCommitsRead), to}
	if from != "" {
		args = append(args, "^"+from)
	}
	args = append(args, "--")
	if prefix, _ := p.locate(dir); prefix != "" {
		args = append(args, ".")
	}
	var found []string
	p.git(ctx, dir, "", func(r *bufio.Reader) {
		for line, more := field(r); more; line, more = field(r) {
			line = text.Brief(p.masker.Mask(text.Clean(line)), subjectChars)
			if dir != "" {
				line += " (in " + p.show(dir) + ")"
			}
			found = append(found, line)
		}
	}, args...)
	return found
}

// blobs puts the content of a repository's files into found, by ID. It asks for
// sizes first, so that git never unpacks a huge one.
func (p *project) blobs(ctx context.Context, dir string, ids []string, found map[string]content) {
	each := func(ids []string, option string, visit func(r io.Reader, id string, size int64)) {
		if len(ids) == 0 {
			return
		}
		p.git(ctx, dir, strings.Join(ids, "\n")+"\n", func(r *bufio.Reader) {
			for header, err := r.ReadString('\n'); err == nil; header, err = r.ReadString('\n') {
				var id string
				var size int64
				if _, err := fmt.Sscanf(header, "%s blob %d", &id, &size); err == nil {
					visit(r, id, size)
				}
			}
		}, "cat-file", option)
	}
	var small []string
	budget := int64(readBudget)
	each(ids, "--batch-check", func(_ io.Reader, id string, size int64) {
		if size > maxText {
			found[id] = tooLarge
		} else if budget -= size; budget >= 0 {
			small = append(small, id)
		}
	})
	each(small, "--batch", func(r io.Reader, id string, size int64) {
		found[id] = p.decode(io.LimitReader(r, size))
	})
}
