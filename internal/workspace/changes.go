package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"goalrun/internal/text"
)

// The caps of a Changes, in entries and in characters.
const (
	maxEntries  = 200
	maxWarnings = 20

	diffChars      = 20_000 // all of Diff
	leastFileChars = 400    // one file's part of it; files that would get less are left out
	startChars     = 24_000 // all of Files' Start
	namedDiffChars = 12_000 // all of Files' Diff
	summaryChars   = 1_000  // each list of Summary
)

// leftOut is the last entry of a list that was cut.
const leftOut = "... and %d more"

// Changes is what has happened to the project since the goal began. All of it
// is masked and capped, and a list that was cut ends in "... and N more".
type Changes struct {
	Added, Edited, Deleted []string // names as they are, which may hold any character
	Commits                []string // short ID and subject, newest first
	Diff                   string
	Warnings               []string // sentences about tests and what the checks depend on
	Files                  []File
}

// A File is one that the objective names.
type File struct {
	Path  string
	Start string // its text at the start, or a note in brackets on why there is none
	Diff  string // empty if it has not changed
}

// Summary lists the changed files and the commits, one to a line.
func (c Changes) Summary() string {
	var b strings.Builder
	list := func(title string, entries []string, show func(string) string) {
		if len(entries) == 0 {
			return
		}
		more := 0
		if _, err := fmt.Sscanf(entries[len(entries)-1], leftOut, &more); err == nil {
			entries = entries[:len(entries)-1]
		}
		fmt.Fprintf(&b, "%s (%d):\n", title, len(entries)+more)
		for room := summaryChars; len(entries) > 0; entries = entries[1:] {
			line := "  " + show(entries[0]) + "\n"
			if room -= utf8.RuneCountInString(line); room < 0 {
				break
			}
			b.WriteString(line)
		}
		if more += len(entries); more > 0 {
			fmt.Fprintf(&b, "  "+leftOut+"\n", more)
		}
	}
	list("Deleted", c.Deleted, quote)
	list("Edited", c.Edited, quote)
	list("Added", c.Added, quote)
	list("Commits", c.Commits, text.Line)
	return cmp.Or(strings.TrimSuffix(b.String(), "\n"), "No files have changed.")
}

// quote leaves a name as it is unless it could pass for something else.
func quote(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

func (p *project) show(name string) string { return quote(p.masker.Mask(name)) }

func capped(list []string, n int) []string {
	if len(list) <= n {
		return list
	}
	return append(slices.Clone(list[:n]), fmt.Sprintf(leftOut, len(list)-n))
}

func (c *comparison) describe(named []*change) Changes {
	lists := map[string][]string{}
	for _, f := range c.changed {
		lists[f.verb()] = append(lists[f.verb()], c.masker.Mask(f.name))
	}
	changes := Changes{
		Added:    capped(lists["added"], maxEntries),
		Edited:   capped(lists["edited"], maxEntries),
		Deleted:  capped(lists["deleted"], maxEntries),
		Commits:  capped(c.log, maxEntries),
		Warnings: capped(c.warnings(), maxWarnings),
		Diff:     c.wholeDiff(),
	}
	var starts, diffs []string
	for _, f := range named {
		start := f.old.text
		if f.added() {
			start = "[did not exist at the start]"
		} else if f.old.withheld != "" {
			start = "[not shown: " + f.old.withheld + "]"
		}
		starts, diffs = append(starts, start), append(diffs, c.diff(f))
	}
	starts, diffs = share(starts, startChars), share(diffs, namedDiffChars)
	for i, f := range named {
		changes.Files = append(changes.Files, File{Path: c.masker.Mask(f.name), Start: starts[i], Diff: diffs[i]})
	}
	return changes
}
