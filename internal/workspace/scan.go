package workspace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// The caps of one scan. Git's own work is not counted.
const (
	maxRecords = 20_000    // files recorded, besides those of the baseline
	maxVisited = 100_000   // files and folders looked at
	maxRepos   = 32        // repositories asked; any more are walked
	hashBudget = 128 << 20 // bytes read
)

// bulk holds the folders that tools fill. They count only where git tracks them.
var bulk = map[string]bool{
	".git": true, ".hg": true, ".svn": true, ".jj": true,
	"node_modules": true, "bower_components": true, ".pnpm-store": true, ".npm": true,
	".next": true, ".nuxt": true, ".svelte-kit": true, ".turbo": true, ".parcel-cache": true,
	"__pycache__": true, ".venv": true, "venv": true, "site-packages": true, ".tox": true, ".nox": true,
	".pytest_cache": true, ".mypy_cache": true, ".ruff_cache": true,
	".cache": true, ".gradle": true, ".terraform": true, ".dart_tool": true, ".zig-cache": true, ".stack-work": true,
}

// bulkSigns are files by which a folder of any name shows that it is bulk.
var bulkSigns = []string{"CACHEDIR.TAG", "pyvenv.cfg"}

type scanner struct {
	hasher
	snapshot
	base           *baseline
	earlier        *snapshot
	fresh, visited int
}

// scan takes a snapshot, and hashes only what base and earlier (or nil) do not know.
func scan(ctx context.Context, p *project, base *baseline, earlier *snapshot) (*snapshot, error) {
	earlier = cmp.Or(earlier, &base.State)
	s := scanner{
		hasher:   hasher{project: p, known: []map[string]record{base.State.Files, earlier.Files}, budget: hashBudget},
		snapshot: snapshot{Repos: map[string]repository{}, Files: map[string]record{}},
		base:     base,
		earlier:  earlier,
	}
	for _, name := range base.Named {
		s.Files[name] = s.record(name, s.stat(name))
	}
	if !s.askGit(ctx, "", "") {
		s.walk(ctx, "")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found := s.snapshot
	return &found, nil
}

// askGit scans a folder through git, and reports whether git could tell.
func (s *scanner) askGit(ctx context.Context, dir, pinned string) bool {
	if len(s.Repos) >= maxRepos {
		return false
	}
	nested := map[string]string{} // the commit that each is pinned to
	head, ok := s.status(ctx, dir, func(name string, committed version, submodule bool) {
		switch {
		case s.ignored(name, nil), committed == version{} && inBulk(name):
		case committed.Mode == modeRepository:
			nested[name+"/"] = committed.ID
		case submodule, strings.HasSuffix(name, "/"):
			nested[strings.TrimSuffix(name, "/")+"/"] = ""
		case s.visited >= maxVisited:
			s.sumUp(name, nil)
		default:
			s.visited++
			s.add(name, s.stat(name), committed)
		}
	})
	if !ok {
		return false
	}
	s.Repos[dir] = repository{Head: head, Pinned: pinned, Tree: s.tree(ctx, dir, head)}
	for _, sub := range slices.Sorted(maps.Keys(nested)) {
		if info, err := s.root.Lstat(strings.TrimSuffix(sub, "/")); err != nil || !info.IsDir() {
			s.add(sub, nil, version{modeRepository, nested[sub]})
		} else if !s.askGit(ctx, sub, nested[sub]) {
			s.walk(ctx, sub)
		}
	}
	return true
}

// tree identifies what a commit holds of a project below its repository's top,
// so that a commit elsewhere in the repository is no progress.
func (s *scanner) tree(ctx context.Context, dir, head string) string {
	if prefix, _ := s.locate(dir); prefix == "" || head == "" {
		return ""
	}
	if known := s.earlier.Repos[dir]; known.Head == head {
		return known.Tree
	}
	id := "none"
	s.git(ctx, dir, "", func(r *bufio.Reader) { _, _ = fmt.Fscan(r, &id) }, "rev-parse", "-q", "--verify", head+":./")
	return id
}

func inBulk(name string) bool {
	parts := strings.Split(name, "/")
	return slices.ContainsFunc(parts[:len(parts)-1], func(part string) bool { return bulk[part] })
}

// walk scans a folder without git. It goes level by level, but first into
// folders that changed during the goal, so that a cap cuts off the least likely.
func (s *scanner) walk(ctx context.Context, top string) {
	// The hidden folders of a home hold logins, and the agent's own logs.
	home, _ := os.UserHomeDir()
	atHome := home != "" && resolve(home) == s.dir
	changed, others := []string{top}, []string{}
	for len(changed)+len(others) > 0 && ctx.Err() == nil {
		queue := &changed
		if len(changed) == 0 {
			queue = &others
		}
		dir := (*queue)[0]
		*queue = (*queue)[1:]
		if s.visited >= maxVisited {
			s.sumUpFolder(dir)
			continue
		}
		entries := s.list(dir, maxVisited-s.visited)
		if s.visited += len(entries); s.visited >= maxVisited {
			s.sumUpFolder(dir)
		}
		has := func(name string) bool {
			return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
		}
		if dir != top && (slices.ContainsFunc(bulkSigns, has) || has(".git") && s.askGit(ctx, dir, "")) {
			continue
		}
		for _, entry := range entries {
			name := dir + entry.Name()
			info, err := entry.Info()
			switch {
			case err != nil || ctx.Err() != nil || s.ignored(name, nil):
			case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
				s.add(name, info, version{})
			case !info.IsDir() || bulk[entry.Name()] || atHome && (name[0] == '.' || name == "Library"):
			case stampOf(info).before(s.base.Begun):
				others = append(others, name+"/")
			default:
				changed = append(changed, name+"/")
			}
		}
	}
}

// add records a file. Where the baseline was cut short, a file that it left
// out stays out until it changes.
func (s *scanner) add(name string, info fs.FileInfo, committed version) {
	if s.ignored(name, info) {
		return
	}
	r, seen := s.Files[name]
	if !seen {
		if _, known := s.base.State.Files[name]; !known {
			if s.fresh >= maxRecords || s.base.State.Rest != 0 && s.base.predates(info) {
				s.sumUp(name, info)
				return
			}
			s.fresh++
		}
		r = s.record(name, info)
	}
	// Git lists a file twice after "git rm --cached", once as untracked.
	if committed != (version{}) {
		r.Committed = committed
	}
	s.Files[name] = r
}

// sumUp lets what is past the caps still show as a change, though a nameless one.
func (s *scanner) sumUp(name string, info fs.FileInfo) {
	sum := fnv.New64a()
	fmt.Fprint(sum, name)
	if info != nil {
		fmt.Fprint(sum, info.Size(), info.ModTime().UnixNano())
	}
	s.Rest += sum.Sum64()
}

func (s *scanner) sumUpFolder(dir string) {
	info, _ := os.Lstat(s.abs(dir))
	s.sumUp(dir, info)
}
