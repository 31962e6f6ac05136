package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"goalrun/internal/text"
)

// diffPasses is how often the middle of a much-changed file is compared again.
const diffPasses = 10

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
		return fmt.Sprintf("%s: %s; it now reads:\n%s", name, withheld, unified("/dev/null", to, "", f.new.text))
	case withheld != "":
		return fmt.Sprintf("%s was %s (not shown: %s)\n", name, f.verb(), withheld)
	}
	var note string
	if f.edited() && f.before.Mode != f.after.Mode {
		note = fmt.Sprintf("%s changed its mode from %s to %s\n", name, f.before.Mode, f.after.Mode)
	} else if f.after.Mode == modeLink {
		note = name + " is a symbolic link\n"
	}
	return cmp.Or(note+unified(from, to, f.old.text, f.new.text), fmt.Sprintf("%s was %s, with no text to show\n", name, f.verb()))
}

// unified is udiff.Unified, which would exit the process on an error.
func unified(from, to, before, after string) string {
	diff, err := udiff.ToUnified(from, to, before, lineEdits(before, after, diffPasses), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Sprintf("%s differs from %s\n", to, from)
	}
	return diff
}

// lineEdits works inwards, because udiff stops after some fifty edits from each
// end and calls all between them replaced: that would bury a step taken out of
// a long plan whose other steps were ticked off.
func lineEdits(before, after string, passes int) []udiff.Edit {
	edits := udiff.Lines(before, after)
	if len(edits) < 2 || passes == 0 {
		return edits
	}
	size := func(e udiff.Edit) int { return min(e.End-e.Start, len(e.New)) }
	widest := slices.MaxFunc(edits, func(a, b udiff.Edit) int { return cmp.Compare(size(a), size(b)) })
	inner := lineEdits(before[widest.Start:widest.End], widest.New, passes-1)
	for i := range inner {
		inner[i].Start += widest.Start
		inner[i].End += widest.Start
	}
	i := slices.Index(edits, widest)
	return slices.Replace(edits, i, i+1, inner...)
}
