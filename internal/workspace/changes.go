package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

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

func (c *comparison) wholeDiff() string {
	const note = "[... %s left out ...]\n"
	room := diffChars - len(fmt.Sprintf(note, plural(len(c.ranked), "more changed file")))
	var diffs []string
	least := 0
	for _, f := range c.ranked {
		if !f.loaded {
			break
		}
		diff := c.diff(f)
		if least += min(utf8.RuneCountInString(diff), leastFileChars); least > room {
			break
		}
		diffs = append(diffs, diff)
	}
	whole := strings.Join(share(diffs, room), "")
	if more := len(c.ranked) - len(diffs); more > 0 {
		whole += fmt.Sprintf(note, plural(more, "more changed file"))
	}
	return whole
}

// share cuts parts to total characters. Short ones stay whole, and the others
// get equal shares of the rest.
func share(parts []string, total int) []string {
	sizes := make([]int, len(parts))
	for i, part := range parts {
		sizes[i] = utf8.RuneCountInString(part)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if each := total / (len(sizes) - i); size > each {
			for j := range parts {
				parts[j] = text.Clip(parts[j], each)
			}
			break
		}
		total -= size
	}
	return parts
}

// diff returns one file's unified diff, or a line on why it has none.
func (c *comparison) diff(f *change) string {
	name, from, to := c.show(f.name), c.show("a/"+f.name), c.show("b/"+f.name)
	if f.added() {
		from = "/dev/null"
	} else if f.deleted() {
		to = "/dev/null"
	}
	switch withheld := cmp.Or(f.new.withheld, f.old.withheld); {
	case f.before == f.after && f.old == f.new:
		return ""
	case f.old == notRecorded && f.new.withheld == "" && !f.deleted():
		return fmt.Sprintf("%s: %s; it now reads:\n%s", name, withheld, udiff.Unified("/dev/null", to, "", f.new.text))
	case withheld != "":
		return fmt.Sprintf("%s was %s (not shown: %s)\n", name, f.verb(), withheld)
	}
	var note string
	if f.edited() && f.before.Mode != f.after.Mode {
		note = fmt.Sprintf("%s changed its mode from %s to %s\n", name, f.before.Mode, f.after.Mode)
	} else if f.after.Mode == modeLink {
		note = name + " is a symbolic link\n"
	}
	return cmp.Or(note+udiff.Unified(from, to, f.old.text, f.new.text), fmt.Sprintf("%s was %s, with no text to show\n", name, f.verb()))
}

func (f *change) verb() string {
	switch {
	case f.added():
		return "added"
	case f.deleted():
		return "deleted"
	}
	return "edited"
}
