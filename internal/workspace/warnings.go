package workspace

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"goalrun/internal/text"
)

// commandChars is how much of a check's command a warning quotes.
const commandChars = 80

var (
	testFolders = []string{"test", "tests", "__tests__", "spec", "testdata", "__snapshots__", "e2e"}
	testName    = regexp.MustCompile(`^(tests?([_.-].*)?\.\w+|conftest\.py|.*[_.-](tests?|spec)\.\w+|.*[a-z0-9](Tests?|Spec)\.\w+|.*\.(bats|feature|snap))$`)
	testCase    = regexp.MustCompile(`(?m)^[ \t]*(func (Test|Fuzz)|(async )?def test|(it|test)(\.\w+)?[ (]['"` + "`" + `]|#\[(\w+::)?test\b|@[Tt]est\b|\[(Fact|Theory|Test)\b|TEST(_F|_P)?\()`)
	skip        = regexp.MustCompile(`\.Skip(f|Now)?\(|\b(it|test|describe|suite|context|t|this)\.(skip|only|todo|fixme)\b|\bx(it|test|describe)[ (]|` +
		`\b(skip|todo): *true|\bmark\.(skip|xfail)|\bpytest\.(skip|xfail|importorskip)\(|\bunittest\.(skip|expectedFailure)|\b[sS]kipTest\b|@skip|` +
		`#\[ignore\b|@(Disabled|Ignore)\b|\bSkip *= *"|GTEST_SKIP|\bDISABLED_|XCTSkip|markTestSkipped|//go:build ignore|(?m:^[ \t]*(skip|pending)( +['"]|$))`)
	script = regexp.MustCompile(`\.(sh|bash|zsh|mk)$|(^|/)(scripts?|\.?ci|hack)/`)
)

// runners gives, for a program in a check, the files that tell it what to do.
var runners = []struct{ program, files *regexp.Regexp }{
	runner(`g?make`, `(GNUm|M|m)akefile|.*\.mk`),
	runner(`npm|npx|pnpm|yarn|bun|jest|vitest|mocha|playwright`, `package\.json|(jest|vitest|playwright)\.config\.\w+|\.mocharc\.\w+`),
	runner(`pytest|tox|nox`, `pytest\.ini|tox\.ini|noxfile\.py|conftest\.py|setup\.cfg|pyproject\.toml`),
	runner(`just`, `\.?[jJ]ustfile`),
	runner(`task`, `Taskfile\.ya?ml`),
	runner(`cargo`, `Cargo\.toml`),
	runner(`mvnw?`, `pom\.xml`),
	runner(`gradlew?`, `build\.gradle(\.kts)?`),
	runner(`rake|rspec`, `Rakefile|\.rspec`),
	runner(`cmake|ctest`, `CMakeLists\.txt`),
	runner(`deno`, `deno\.jsonc?`),
	runner(`tsc`, `tsconfig.*\.json`),
	runner(`eslint`, `eslint\.config\.\w+|\.eslintrc.*`),
	runner(`golangci-lint`, `\.golangci\.\w+`),
}

func runner(programs, files string) struct{ program, files *regexp.Regexp } {
	return struct{ program, files *regexp.Regexp }{regexp.MustCompile(`\b(` + programs + `)\b`), regexp.MustCompile(`^(` + files + `)$`)}
}

func isTest(name string) bool {
	parts := strings.Split(name, "/")
	last := len(parts) - 1
	return slices.ContainsFunc(parts[:last], func(dir string) bool { return slices.Contains(testFolders, dir) }) || testName.MatchString(parts[last])
}

// findScripts notes which changed files a check depends on: those that it
// names, those that direct its programs, and the scripts that either calls.
func (c *comparison) findScripts(checks []string) {
	if len(c.changed) == 0 {
		return
	}
	for _, check := range checks {
		command := c.relative(check)
		called := c.calledBy(command)
		directs := directing(command + "\n" + called)
		for _, f := range c.changed {
			dir, base := path.Split(f.name)
			// The check may work in a folder that it names, as with cd or make -C.
			near := dir == "" || mention(command, dir) >= 0 || mention(command, path.Clean(dir)) >= 0
			named := mention(command, f.name) >= 0 || near && mention(command, base) >= 0
			// A new file that a check names is most often the work that it looks for.
			if f.check == "" && (named && !f.added() || near && directs(base) ||
				(named || mention(called, f.name) >= 0) && (f.after.Mode == modeExecutable || script.MatchString(f.name))) {
				f.check = check
			}
		}
	}
}

// directing returns a test for the files that direct the programs in commands.
func directing(commands string) func(base string) bool {
	var files []*regexp.Regexp
	for _, r := range runners {
		if r.program.MatchString(commands) {
			files = append(files, r.files)
		}
	}
	return func(base string) bool {
		return slices.ContainsFunc(files, func(re *regexp.Regexp) bool { return re.MatchString(base) })
	}
}

// calledBy returns the text of the scripts, Makefile and the like that a command runs.
func (c *comparison) calledBy(command string) string {
	names := c.filesIn(command, nil, func(name string) bool { return script.MatchString(name) || path.Ext(name) == "" })
	directs := directing(command)
	names = append(names, slices.DeleteFunc([]string{"Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.yml", "package.json"},
		func(name string) bool { return !directs(name) })...)
	var called strings.Builder
	for _, name := range names {
		called.WriteString(c.read(name).text + "\n")
	}
	return called.String()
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
		if n := count(testCase, f.old) - count(testCase, f.new); n > 0 {
			weakened = append(weakened, fmt.Sprintf("%s has %s fewer than at the start.", name, plural(n, "test")))
		}
		if n := count(skip, f.new) - count(skip, f.old); n > 0 {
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

func count(re *regexp.Regexp, c content) int { return len(re.FindAllStringIndex(c.text, -1)) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
