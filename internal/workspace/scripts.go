package workspace

import (
	"path"
	"slices"
	"strings"

	"goalrun/internal/text"
)

// script matches the names of files that are there to be run.
var script = text.NewPattern(`\.(sh|bash|zsh|mk)$|(^|/)(scripts?|\.?ci|hack)/`)

// runners gives, for a program in a check, the files that tell it what to do.
var runners = []runner{
	newRunner(`g?make`, `(GNUm|M|m)akefile|.*\.mk`),
	newRunner(`npm|npx|pnpm|yarn|bun|jest|vitest|mocha|playwright`, `package\.json|(jest|vitest|playwright)\.config\.\w+|\.mocharc\.\w+`),
	newRunner(`pytest|tox|nox`, `pytest\.ini|tox\.ini|noxfile\.py|conftest\.py|setup\.cfg|pyproject\.toml`),
	newRunner(`just`, `\.?[jJ]ustfile`),
	newRunner(`task`, `Taskfile\.ya?ml`),
	newRunner(`cargo`, `Cargo\.toml`),
	newRunner(`mvnw?`, `pom\.xml`),
	newRunner(`gradlew?`, `build\.gradle(\.kts)?`),
	newRunner(`rake|rspec`, `Rakefile|\.rspec`),
	newRunner(`cmake|ctest`, `CMakeLists\.txt`),
	newRunner(`deno`, `deno\.jsonc?`),
	newRunner(`tsc`, `tsconfig.*\.json`),
	newRunner(`eslint`, `eslint\.config\.\w+|\.eslintrc.*`),
	newRunner(`golangci-lint`, `\.golangci\.\w+`),
}

type runner struct{ program, files text.Pattern }

func newRunner(programs, files string) runner {
	return runner{text.NewPattern(`\b(` + programs + `)\b`), text.NewPattern(`^(` + files + `)$`)}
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
				(named || mention(called, f.name) >= 0) && (f.after.Mode == modeExecutable || script().MatchString(f.name))) {
				f.check = check
			}
		}
	}
}

// directing returns a test for the files that direct the programs in commands.
func directing(commands string) func(base string) bool {
	var files []text.Pattern
	for _, r := range runners {
		if r.program().MatchString(commands) {
			files = append(files, r.files)
		}
	}
	return func(base string) bool {
		return slices.ContainsFunc(files, func(re text.Pattern) bool { return re().MatchString(base) })
	}
}

// calledBy returns the text of the scripts, Makefile and the like that a command runs.
func (c *comparison) calledBy(command string) string {
	names := c.filesIn(command, nil, func(name string) bool { return script().MatchString(name) || path.Ext(name) == "" })
	directs := directing(command)
	names = append(names, slices.DeleteFunc([]string{"Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.yml", "package.json"},
		func(name string) bool { return !directs(name) })...)
	var called strings.Builder
	for _, name := range names {
		called.WriteString(c.read(name).text + "\n")
	}
	return called.String()
}
