// Package pi is the profile of pi. An embedded extension, the bridge, tells
// goalrun what pi does; it decides wherever it and the screen disagree.
package pi

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/journal"
)

//go:embed bridge.ts
var bridge []byte

// pasteRace is how long a look over the socket may overtake a paste. Asking again is quicker than pi's next frame.
const pasteRace = 50 * time.Millisecond

type profile struct {
	agent.Setup

	mu sync.Mutex
	process
	questions int // asked of the judge so far
}

// process is what is known of one pi process.
type process struct {
	link    *link // nil until a session has started
	started bool  // one has, at some time
	models  []string

	blocked bool // by its own report, which counts only while there is no link
	dialog  bool
	working bool
	prompt  agent.Prompt
	ending  agent.Settled

	pasted     time.Time
	typed      string // goalrun's message, until pi reports it as input
	retryAfter string
}

// New returns pi's profile.
func New(setup agent.Setup) agent.Profile { return &profile{Setup: setup} }

func (*profile) Traits() agent.Traits {
	return agent.Traits{
		Name:       "pi",
		Unattended: "answer it once in pi itself, or settle the trust question for one run with `pi --approve` or `pi --no-approve`",
		PlanDir:    ".pi/goal-plans",
		Record:     true,
		Tools:      true,
		Erase:      "\x03",
		Patience:   10 * time.Second,
	}
}

func (p *profile) Command(session string) (argv, env []string, err error) {
	p.mu.Lock()
	p.process = process{}
	p.mu.Unlock()

	// pi caches what it compiles by path, so the path changes only when the bridge does.
	path := filepath.Join(p.Cache, fmt.Sprintf("goalrun-%.4x.ts", sha256.Sum256(bridge)))
	if have, _ := os.ReadFile(path); !slices.Equal(have, bridge) {
		if err := journal.WriteFile(path, bridge); err != nil {
			return nil, nil, err
		}
	}
	argv, extra := p.Args, []string{"-e", path}
	// The file appears with the first message; before that there is nothing to go back to.
	if _, err := os.Stat(session); err == nil {
		argv, extra = withoutOpening(argv), append(extra, "--session", session)
	}
	end := slices.Index(argv, "--")
	if end < 0 {
		end = len(argv)
	}
	return slices.Concat(argv[:end], extra, argv[end:]), nil, nil
}

var (
	sessionFlags = []string{"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork"}
	// switches are pi's flags that take no value.
	switches = strings.Fields(`-c --continue -r --resume --no-session -nt --no-tools -nbt --no-builtin-tools
		-ne --no-extensions --no-mcp -ns --no-skills -np --no-prompt-templates --no-themes -nc --no-context-files
		--verbose -a --approve -na --no-approve --offline`)
)

// withoutOpening drops what chooses a conversation or opens one with a prompt.
// Words before the first flag stay if they name a launcher, as in `npx pi`.
func withoutOpening(argv []string) []string {
	i := 1
	for filepath.Base(argv[0]) != "pi" && i < len(argv) && !strings.HasPrefix(argv[i], "-") {
		i++
	}
	kept := slices.Clone(argv[:i])
	for ; i < len(argv) && argv[i] != "--"; i++ {
		flag, start := argv[i], i
		if !strings.HasPrefix(flag, "-") {
			continue
		}
		if !slices.Contains(switches, flag) && !strings.Contains(flag, "=") && i+1 < len(argv) && !strings.HasPrefix(argv[i+1], "-") {
			i++
		}
		if name, _, _ := strings.Cut(flag, "="); !slices.Contains(sessionFlags, name) {
			kept = append(kept, argv[start:i+1]...)
		}
	}
	return kept
}

func (p *profile) Read(v agent.View) agent.Reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range v.Reports {
		p.blocked = r.State == "blocked"
	}
	if !v.Pasted.IsZero() && v.Pasted != p.pasted {
		p.pasted, p.typed = v.Pasted, v.Message
	}
	r := agent.Reading{State: agent.Idle, Prompt: p.prompt, Ending: p.ending}
	switch {
	case p.link == nil && p.blocked, p.dialog:
		r.State = agent.InDialog
	case p.working:
		r.State = agent.Working
	case !p.started || v.Title == "": // until pi sets its title, it does not submit
		r.State = agent.Starting
	case r.Prompt == agent.Empty && v.Pasted.After(v.Entered) && v.Now.Sub(v.Pasted) < pasteRace:
		r.Again = time.Millisecond
	}
	return r
}
