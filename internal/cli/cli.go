// Package cli is goalrun's command line: its flags, its verbs, and how results
// are printed.
//
// Results go to stdout and errors to stderr. While an agent has the terminal,
// nothing is printed at all. With --json, stdout holds only JSON lines.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"goalrun/internal/goal"
	"goalrun/internal/text"
)

const examples = `goalrun -- pi
goalrun --goal "finish docs/PLAN.md" --check "make test" --max 15 -- pi
goalrun --plan "add note taking" -- claude
goalrun --name api --goal-file api.md --timeout 2h --json -- codex
goalrun VERB [ARGUMENT] [--run ID] [--json]`

const description = `goalrun runs the agent that follows --. Each time the agent stops, it runs the
checks, asks a judge model, and types the next message. With no goal it only
waits for you to type /goal in the agent.

Exit codes: 0 done, 1 error, 2 bad usage or a refused verb, 3 needs a person,
4 a limit, 130 stopped.`

// An invocation is a command line, taken apart.
type invocation struct {
	*cli.Context
	words []string // that are neither the verb, nor flags, nor after --
	rest  []string // after --
}

// An action carries out a command line, and returns the exit code. Any error is a refusal.
type action func(invocation) (int, error)

// Main runs a command line, given without the program's name, and returns the exit code.
func Main(args []string) int {
	var (
		in   invocation
		code int
	)
	app := newApp(func(act action) cli.ActionFunc {
		return func(c *cli.Context) (err error) {
			in.Context = c
			code, err = act(in)
			return err
		}
	})
	args, in.words, in.rest = arrange(app, args)
	if err := app.Run(args); err != nil {
		fmt.Fprintln(os.Stderr, "goalrun: "+text.Clean(err.Error()))
		return goal.ExitUsage
	}
	return code
}

func newApp(bind func(action) cli.ActionFunc) *cli.App {
	app := &cli.App{
		Name: "goalrun", HelpName: "goalrun", Usage: "keep a coding agent working until the job is really done",
		UsageText: examples, Description: description, Flags: append(runFlags(), cli.HelpFlag), Action: bind(start),
		HideHelpCommand: true, HideVersion: true, DisableSliceFlagSeparator: true,
		OnUsageError: usageError, ExitErrHandler: func(*cli.Context, error) {},
	}
	for _, v := range verbs() {
		app.Commands = append(app.Commands, &cli.Command{
			Name: v.name, Usage: v.help, UsageText: v.usage(), Flags: v.flags, Hidden: v.hidden,
			Action: bind(v.run), HideHelpCommand: true, OnUsageError: usageError,
		})
	}
	return app
}

var (
	flagWord = text.NewPattern(`^--?([a-zA-Z][\w-]*)(=|$)`)
	switches = []string{"json", "headless", "yes", "no-tools", "follow", "f", "help", "h"}
)

// arrange returns the verb and the flags for the parser, which would take a flag
// after a word for a word, and an agent that is named like a verb for that verb.
func arrange(app *cli.App, args []string) (parsed, words, rest []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		args, rest = args[:i], args[i+1:]
	}
	var flags []string
	for i := 0; i < len(args); i++ {
		switch flag := flagWord().FindStringSubmatch(args[i]); {
		case flag == nil:
			words = append(words, args[i])
		case flag[2] == "" && !slices.Contains(switches, flag[1]) && i+1 < len(args):
			flags = append(flags, args[i], args[i+1])
			i++
		default:
			flags = append(flags, args[i])
		}
	}
	parsed = []string{app.Name}
	if len(words) > 0 && app.Command(words[0]) != nil {
		parsed, words = append(parsed, words[0]), words[1:]
	}
	return append(parsed, flags...), words, rest
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, ok := strings.CutPrefix(err.Error(), "flag needs an argument: -"); ok {
		return fmt.Errorf("--%s needs a value: if a shell variable holds it, put that in quotes", name)
	}
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		return fmt.Errorf("there is no flag --%s here: see `%s --help`, and put the agent's own flags after --", name, c.Command.HelpName)
	}
	return err
}

// agent returns the agent's command line.
func (in invocation) agent() ([]string, error) {
	switch {
	case len(in.words) > 0:
		return nil, fmt.Errorf("%q is no verb and no flag: put quotes round a value of several words, and -- before the agent, as in `goalrun --goal \"fix it\" -- pi`", text.Brief(in.words[0], 40))
	case len(in.rest) == 0:
		return nil, errors.New("no agent is named: put its command after --, as in `goalrun -- pi`, or see `goalrun --help`")
	}
	return in.rest, nil
}

// arguments returns a verb's words, on either side of --.
func (in invocation) arguments() []string { return slices.Concat(in.words, in.rest) }
