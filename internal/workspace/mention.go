package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// maxNamed is how many of the files that a text names are followed.
	maxNamed = 12
	// maxListed is how many folder entries are searched for them.
	maxListed = 20_000
)

// namedIn returns the files that an objective names, in its order, by the names
// that their links lead to. Deleted files are found among changed.
func (p *project) namedIn(objective string, changed []*change) []string {
	return p.filesIn(objective, changed, func(name string) bool {
		// A file called "test" is not meant by the word, unless it is set off.
		return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "" ||
			slices.ContainsFunc([]string{"`", "@", `"`, "/"}, func(lead string) bool { return strings.Contains(objective, lead+name) })
	})
}

// filesIn looks for the project's names in s rather than for words of s on
// disk, because no rule splits a name with spaces from prose, or from Chinese.
func (p *project) filesIn(s string, changed []*change, accept func(name string) bool) []string {
	s = p.relative(s)
	places := map[string]int{}
	note := func(name string, at int) {
		if earlier, ok := places[name]; !ok || at < earlier {
			places[name] = at
		}
	}
	for _, f := range changed {
		if at := mention(s, f.name); f.deleted() && at >= 0 && accept(f.name) {
			note(f.name, at)
		}
	}
	for dirs, left := []string{""}, maxListed; len(dirs) > 0 && left > 0; dirs = dirs[1:] {
		entries := p.list(dirs[0], left)
		left -= len(entries)
		for _, entry := range entries {
			name := dirs[0] + entry.Name()
			if !entry.Type().IsRegular() && strings.Contains(s, name+"/") {
				dirs = append(dirs, name+"/")
			}
			at := mention(s, name)
			if at < 0 || !accept(name) {
				continue
			}
			if target, ok := p.inside(p.abs(name)); ok && !strings.Contains("/"+target, "/.git/") {
				if info := p.stat(target); info != nil && !p.ignored(target, info) {
					note(target, at)
				}
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		return cmp.Or(cmp.Compare(places[a], places[b]), strings.Compare(a, b))
	})
	return names[:min(len(names), maxNamed)]
}

// relative spells the project's paths in s as mention expects them.
func (p *project) relative(s string) string {
	pairs := []string{`\ `, " "}
	if p.dir != "/" {
		pairs = append(pairs, p.dir+"/", "./", p.given+"/", "./")
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// mention returns where s first holds name as a whole path, or -1.
func mention(s, name string) int {
	for from := 0; ; {
		i := strings.Index(s[from:], name)
		if i < 0 {
			return -1
		}
		i += from
		lead := strings.TrimSuffix(s[:i], "./")
		// A full stop may end the sentence; with a letter behind it, it goes on the name.
		rest := strings.TrimPrefix(s[i+len(name):], ".")
		if (lead == "" || !inPath(lead[len(lead)-1]) && lead[len(lead)-1] != '.') && (rest == "" || !inPath(rest[0])) {
			return i
		}
		from = i + 1
	}
}

func inPath(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '/'
}
