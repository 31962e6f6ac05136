// Package gemini reads Gemini CLI by its screen, its title and its session
// record. Gemini CLI takes no hook or MCP server for one run, so it is started
// just as the person gave it, and reaches the goal tools through its shell.
package gemini

import (
	"slices"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/profile/kit"
)

var syntax = kit.Syntax{
	Names: []string{"gemini", "gemini-cli"},
	Switches: []string{
		"-y", "--yolo", "-s", "--sandbox", "--no-sandbox", "-d", "--debug", "--skip-trust",
		"--screen-reader", "--raw-output", "--accept-raw-output-risk",
	},
}

var (
	resumeFlags = []string{"-r", "--resume"}
	// openers choose the conversation or its first message, which a restart must not do again.
	openers = slices.Concat(resumeFlags, []string{"", "-i", "--prompt-interactive", "--session-id", "--session-file"})
)

type profile struct {
	dir    string
	line   kit.Line
	record *record
	reader
}

// New returns Gemini CLI's profile.
func New(setup agent.Setup) agent.Profile {
	return &profile{dir: setup.Dir, line: syntax.Parse(setup.Args), record: newRecord(setup.Host.Post)}
}

func (*profile) Traits() agent.Traits {
	return agent.Traits{
		Name:       "gemini",
		Unattended: "start gemini with --approval-mode yolo, in a folder that you have told it to trust",
		PlanDir:    ".goalrun/plans",
		Record:     true,
		Interrupt:  []string{"\x1b"},
		Erase:      "\x03",                 // Ctrl-U takes one line only
		EnterGap:   150 * time.Millisecond, // an Enter sooner after a paste is taken for a part of it
		Patience:   20 * time.Second,
	}
}

func (p *profile) Command(session string) (argv, env []string, err error) {
	p.reader = reader{resuming: session != "" || p.line.Has(resumeFlags...)}
	p.record.restart(time.Now())
	if session == "" {
		return p.line.Argv(), nil, nil
	}
	return p.line.Without(openers...).Argv("--resume", session), nil, nil
}
