package workspace

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A change is one file at the start and now.
type change struct {
	name          string
	before, after version
	old, new      content
	loaded        bool   // whether old and new have been read
	check         string // a check that depends on this file
}

// A comparison sets a snapshot against the baseline.
type comparison struct {
	hasher
	base    *baseline
	now     *snapshot
	files   map[string]*change
	changed []*change         // sorted by name
	ranked  []*change         // the same, with what matters most first
	starts  map[string]string // by repository: its commit at the start
	log     []string
	lost    []string // repositories whose commit at the start cannot be read
}

func compare(ctx context.Context, p *project, base *baseline, now *snapshot) *comparison {
	c := &comparison{
		hasher: hasher{project: p, known: []map[string]record{base.State.Files}, budget: hashBudget},
		base:   base, now: now, files: map[string]*change{}, starts: map[string]string{},
	}
	// A parent comes before its submodules, which it may have compared already.
	for _, dir := range slices.Sorted(maps.Keys(union(base.State.Repos, now.Repos))) {
		c.compareCommits(ctx, dir, now.Repos[dir].Pinned, base.State.Repos[dir].Pinned)
	}
	// A record outranks a commit, on either side.
	for name, r := range now.Files {
		if f, ok := c.files[name]; ok {
			f.after = r.Version
		} else if _, recorded := base.State.Files[name]; !recorded {
			c.files[name] = &change{name: name, before: r.Committed, after: r.Version}
		}
	}
	for name, r := range base.State.Files {
		// A file that has left the records is gone, committed, or ignored by now.
		after, ok := now.Files[name]
		if !ok && ctx.Err() == nil {
			after = c.record(name, c.stat(name))
		}
		delete(c.files, name)
		if after.Version != r.Version {
			c.files[name] = &change{name: name, before: r.Version, after: after.Version}
		}
	}
	for name, f := range c.files {
		if f.before == f.after || c.discounted(f) {
			delete(c.files, name)
		}
	}
	c.changed = slices.SortedFunc(maps.Values(c.files), func(a, b *change) int { return strings.Compare(a.name, b.name) })
	return c
}

func union[V any](a, b map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// discounted reports whether a file never counts, or only seems new because
// the commit that held it is lost.
func (c *comparison) discounted(f *change) bool {
	if len(c.outputs) == 0 && len(c.lost) == 0 {
		return c.ignored(f.name, nil)
	}
	info := c.stat(f.name)
	return c.ignored(f.name, info) || f.before == version{} && c.base.predates(info) &&
		slices.ContainsFunc(c.lost, func(dir string) bool { return strings.HasPrefix(f.name, dir) })
}

// compareCommits notes what was committed in a repository. A clean submodule is
// in no snapshot, so from and to give the commits that its parent pins.
func (c *comparison) compareCommits(ctx context.Context, dir, from, to string) {
	if _, done := c.starts[dir]; done || c.ignored(dir, nil) {
		return
	}
	if r, ok := c.base.State.Repos[dir]; ok {
		from = r.Head
	}
	r, scanned := c.now.Repos[dir]
	if scanned {
		to = r.Head
	}
	c.starts[dir] = from
	if from == to {
		return
	}
	if _, present := c.locate(dir); !present || !scanned && to == "" {
		if _, err := c.root.Lstat("./" + dir); err != nil {
			c.files[dir] = &change{name: dir, before: version{modeRepository, from}}
		} else if from != "" {
			c.lost = append(c.lost, dir)
		}
		return
	}
	var submodules [][3]string
	ok := c.diffCommits(ctx, dir, from, to, func(name string, before, after version) {
		if before.Mode == modeRepository || after.Mode == modeRepository {
			submodules = append(submodules, [3]string{name + "/", before.ID, after.ID})
		} else {
			c.files[name] = &change{name: name, before: before, after: after}
		}
	})
	if !ok {
		c.lost = append(c.lost, dir)
		return
	}
	if to != "" {
		c.log = append(c.log, c.commits(ctx, dir, from, to)...)
	}
	for _, sub := range submodules {
		c.compareCommits(ctx, sub[0], sub[1], sub[2])
	}
}

// repositoryOf returns the innermost repository around a file.
func (c *comparison) repositoryOf(name string) (dir string) {
	for candidate := range c.starts {
		if strings.HasPrefix(name, candidate) && len(candidate) > len(dir) {
			dir = candidate
		}
	}
	return dir
}

// named returns the files that the objective names, changed or not.
func (c *comparison) named(ctx context.Context, objective string) []*change {
	var named []*change
	for _, name := range c.namedIn(objective, c.changed) {
		f, ok := c.files[name]
		if !ok {
			f = &change{name: name, old: c.read(name), loaded: true}
			f.new = f.old
			if !c.vouchedFor(ctx, name) {
				f.old = notRecorded
			}
		}
		named = append(named, f)
	}
	return named
}

// vouchedFor reports whether a change to this file would have been noticed,
// which it would not in one that git ignores and the objective names only now.
func (c *comparison) vouchedFor(ctx context.Context, name string) bool {
	if _, recorded := c.base.State.Files[name]; recorded || c.base.predates(c.stat(name)) {
		return true
	}
	dir := c.repositoryOf(name)
	return c.starts[dir] != "" && c.git(ctx, dir, "", nil, "cat-file", "-e", c.starts[dir]+":./"+name[len(dir):])
}

func (f *change) added() bool   { return f.before == version{} && f.after != version{} }
func (f *change) deleted() bool { return f.before != version{} && f.after == version{} }
func (f *change) edited() bool  { return f.before != version{} && f.after != version{} }

func (f *change) verb() string {
	switch {
	case f.added():
		return "added"
	case f.deleted():
		return "deleted"
	}
	return "edited"
}
