// Demo shows goalrun taking the real pi from a failing test to a passing one.
// Only the model is scripted, so it needs no account and no key.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"goalrun/internal/e2e/sandbox"
)

const (
	objective = "Make the tests of slug.js pass"
	check     = "node test.js"

	notice = `This is the real goalrun and the real pi, in a temporary repository.
The model is scripted: its answers and the judge's verdicts are written in
internal/e2e/demo/script.go. The edits, the tests and the loop are real.
`
	recap = `
Turn 1 asked "Shall I continue?", and goalrun answered for you.
Turn 2 claimed success and the judge believed it, but the check failed.
Turn 3 fixed the rest, and the check passed. The model was scripted.
`
)

var (
	picture = flag.String("picture", "", "film the run in tmux, and write it to this SVG `file`")
	command = []string{"goalrun", "--goal", objective, "--check", check, "--", "pi"}
	typed   = fmt.Sprintf("$ goalrun --goal %q --check %q -- pi", objective, check)
)

func main() {
	flag.Parse()
	os.Exit(sandbox.Run([]string{"."}, func(bin string) int {
		if err := demo(bin); err != nil {
			fmt.Fprintln(os.Stderr, "demo:", err)
			return 1
		}
		return 0
	}))
}

func demo(bin string) (err error) {
	// Ctrl-C is for goalrun; the demo stays to remove its folder.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP)
	box, err := sandbox.New(bin)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := errors.Join(box.UsePi(), box.PiSettings(`"quietStartup": true`), box.Write("slug.js", source), box.Write("test.js", tests), box.Git()); err != nil {
		return err
	}
	if *picture != "" {
		script(box.Model, true)
		return draw(box, *picture)
	}
	attended := term.IsTerminal(0) && term.IsTerminal(1)
	for _, name := range []string{"TERM", "COLORTERM", "NO_COLOR"} {
		if value := os.Getenv(name); attended && value != "" {
			box.Env[name] = value
		}
	}
	script(box.Model, attended)

	fmt.Printf("%s\n%s\n", notice, typed)
	cmd := box.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("goalrun did not finish the goal: %w", err)
	}
	diff, err := box.Sh("git diff")
	fmt.Printf("\n$ git diff\n%s%s", diff, recap)
	return err
}
