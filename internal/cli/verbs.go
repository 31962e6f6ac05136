package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// A verb is one subcommand.
type verb struct {
	name, args, help string
	flags            []cli.Flag
	act              action
	hidden           bool
}

func verbs() []verb {
	onRun := func(more ...cli.Flag) []cli.Flag { return append([]cli.Flag{runFlag()}, more...) }
	changes := func(name, args, help string) verb {
		return verb{name: name, args: args, help: help, flags: onRun(jsonFlag()), act: change}
	}
	return []verb{
		{name: "status", help: "show how the goal stands", flags: onRun(jsonFlag()), act: showStatus},
		{name: "list", help: "list this folder's runs", flags: []cli.Flag{jsonFlag()}, act: list},
		{name: "log", help: "print the run's steps", flags: onRun(switchFlag("follow", "go on until the run ends", "f"), jsonFlag()), act: showLog},
		{name: "report", help: "print the run's report, in Markdown", flags: onRun(), act: report},
		changes("stop", "", "end the loop and keep the goal"),
		changes("pause", "", "the same as stop"),
		{name: "resume", help: "go on; a run that has ended starts again here", flags: onRun(foregroundFlags()...), act: change},
		{name: "reply", args: "TEXT", help: "answer a question or a plan, or send the agent a message", flags: onRun(foregroundFlags()...), act: change},
		changes("clear", "", "forget the goal for good"),
		changes("edit", "TEXT", "change the objective and keep the counters"),
		changes("check", "CMD", `replace the checks; "" removes them`),
		changes("max", "N", "replace the most continuations"),
		changes("budget", "N", "replace the token budget"),
		changes("model", "SPEC", "replace the judge"),
		changes("plan", "INTENT", "have a live run's agent plan a new goal"),
		{name: "doctor", args: "-- AGENT", help: "try an agent and its judge with one short turn", flags: agentFlags(), act: doctor},
		{name: "mcp", help: "serve the goal tools over MCP, on stdio", act: serveMCP},
		{name: "tool", args: "NAME [JSON]", help: "call a goal tool from inside a run", act: callTool},
		{name: "completion", args: "SHELL", help: "print the completion script for bash, zsh or fish", act: completion},
		{name: "man", help: "print the manual page", act: manual},
		{name: "version", help: "print the commit that goalrun was built from", act: showVersion},
		{name: "help", args: "[VERB]", help: "show this list, or one verb's flags", act: help},
		{name: "hook", args: "NAME [JSON]", help: "pass an agent's hook on to its run", act: hook, hidden: true},
	}
}

func (v verb) usage() string { return strings.TrimSpace("goalrun " + v.name + " " + v.args) }

// run refuses too few words, or too many, before it acts. Only prose may be several words.
func (v verb) run(in invocation) (int, error) {
	most := len(strings.Fields(v.args))
	switch n := len(in.arguments()); {
	case v.name == "doctor":
	case n < most-strings.Count(v.args, "["):
		return 0, fmt.Errorf("usage: %s (%s)", v.usage(), v.help)
	case n > most && most == 0:
		return 0, errors.New(v.usage() + " takes no argument: name a run with --run ID")
	case n > most && v.args != "TEXT" && v.args != "INTENT":
		return 0, fmt.Errorf("usage: %s, with quotes round an argument of several words", v.usage())
	}
	return v.act(in)
}
