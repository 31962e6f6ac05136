package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"goalrun/internal/text"
)

const (
	// commandChars is how much of a check's command a warning quotes.
	commandChars = 80
	// lineChars is how much of a line is searched for a test or a skip.
	lineChars = 200
)

var (
	testFolders = []string{"test", "tests", "__tests__", "spec", "testdata", "__snapshots__", "e2e"}
	testName    = text.NewPattern(`^(tests?([_.-].*)?\.\w+|conftest\.py|.*[_.-](tests?|spec)\.\w+|.*[a-z0-9](Tests?|Spec)\.\w+|.*\.(bats|feature|snap))$`)
	testCase    = text.NewPattern(`^[ \t]*(func (Test|Fuzz)|(async )?def test|(it|test)(\.\w+)?[ (]['"` + "`" + `]|#\[(\w+::)?test\b|@[Tt]est\b|\[(Fact|Theory|Test)\b|TEST(_F|_P)?\()`)
	skip        = text.NewPattern(`\.Skip(f|Now)?\(|\b(it|test|describe|suite|context|t|this)\.(skip|only|todo|fixme)\b|\bx(it|test|describe)[ (]|` +
		`\b(skip|todo): *true|\bmark\.(skip|xfail)|\bpytest\.(skip|xfail|importorskip)\(|\bunittest\.(skip|expectedFailure)|\b[sS]kipTest\b|@skip|` +
		`#\[ignore\b|@(Disabled|Ignore)\b|\bSkip *= *"|GTEST_SKIP|\bDISABLED_|XCTSkip|markTestSkipped|//go:build ignore|^[ \t]*(skip|pending)( +['"]|$)`)
)

func isTest(name string) bool {
	parts := strings.Split(name, "/")
	last := len(parts) - 1
	return slices.ContainsFunc(parts[:last], func(dir string) bool { return slices.Contains(testFolders, dir) }) || testName().MatchString(parts[last])
}

// warnings points out what could let a check pass without the work being done,
// the gravest kind first.
func (c *comparison) warnings() []string {
	var gaps, scripts, deleted, weakened, edited []string
	for _, dir := range c.lost {
		gaps = append(gaps, fmt.Sprintf("The git history that %s had at the start can no longer be read, so the list of changes is incomplete.", c.show("./"+dir)))
	}
	if c.base.State.Rest != 0 || c.now.Rest != 0 {
		gaps = append(gaps, "The folder holds too many files to follow them all, so the list of changes may be incomplete.")
	}
	for _, f := range c.changed {
		name, test := c.show(f.name), isTest(f.name)
		if f.check != "" {
			scripts = append(scripts, fmt.Sprintf("%s, which the check `%s` depends on, was %s.", name, text.Brief(c.masker.Mask(f.check), commandChars), f.verb()))
		}
		switch {
		case test && f.deleted():
			deleted = append(deleted, fmt.Sprintf("The test file %s was deleted%s.", name, c.movedTo(f)))
			continue
		case test && f.edited() && f.check == "":
			edited = append(edited, fmt.Sprintf("The test file %s was edited.", name))
		}
		// Rust keeps its tests beside the code.
		if f.old.withheld != "" || f.new.withheld != "" || !test && path.Ext(f.name) != ".rs" {
			continue
		}
		gained := gainedLines(f.old.text, f.new.text)
		if n := -count(testCase, gained); n > 0 {
			weakened = append(weakened, fmt.Sprintf("%s has %s fewer than at the start.", name, plural(n, "test")))
		}
		if n := count(skip, gained); n > 0 {
			weakened = append(weakened, fmt.Sprintf("%s has %s.", name, plural(n, "added skip")))
		}
	}
	return slices.Concat(gaps, scripts, deleted, weakened, edited)
}

// movedTo says where a deleted file's very content has turned up, among the files read.
func (c *comparison) movedTo(gone *change) string {
	for _, f := range c.ranked[:min(len(c.ranked), maxRead)] {
		if f.added() && f.after == gone.before {
			return " (its content is now in " + c.show(f.name) + ")"
		}
	}
	return ""
}

// gainedLines returns how many more times after has each line than before.
func gainedLines(before, after string) map[string]int {
	gained := map[string]int{}
	for line := range strings.SplitSeq(after, "\n") {
		gained[line]++
	}
	for line := range strings.SplitSeq(before, "\n") {
		gained[line]--
	}
	return gained
}

// count returns the net gain in lines that match.
func count(re text.Pattern, gained map[string]int) (n int) {
	for line, times := range gained {
		if times != 0 && re().MatchString(text.Head(line, lineChars)) {
			n += times
		}
	}
	return n
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
