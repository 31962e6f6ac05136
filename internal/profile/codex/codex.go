// Package codex is the profile of OpenAI's Codex CLI. Its status reports say
// what it is doing, and its rollout files what was said and how a turn ended.
package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
)

var syntax = kit.Syntax{
	Names: []string{"codex"},
	Switches: strings.Fields(`--last --all --include-non-interactive --strict-config --cloud --oss --approve-for-me
		--dangerously-bypass-approvals-and-sandbox --yolo --dangerously-bypass-hook-trust --worktree --search
		--no-alt-screen --no-daemon`),
	Lists: []string{"-i", "--image"},
}

// opening is all that chooses a conversation or begins one.
var opening = []string{"", "--last", "--all", "--include-non-interactive", "-i", "--image", "--worktree"}

// rolloutName ends in the conversation's id.
var rolloutName = text.NewPattern(`/rollout-[^/]*([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$`)

type profile struct {
	agent.Setup
	line kit.Line

	mu     sync.Mutex
	record record
	reader
}

// New returns Codex's profile.
func New(setup agent.Setup) agent.Profile {
	return &profile{Setup: setup, line: syntax.Parse(setup.Args), record: record{post: setup.Host.Post}}
}

func (*profile) Traits() agent.Traits {
	return agent.Traits{
		Name: "codex",
		Unattended: "`codex --ask-for-approval never --sandbox workspace-write` asks no permission; " +
			"answer any other question once in codex itself",
		PlanDir:   ".goalrun/plans",
		Record:    true,
		Tools:     true,
		Interrupt: []string{"\x1b"},
		// Ctrl-U takes one line. Ctrl-C would take all, but quits if the input is empty by then.
		Erase:    strings.Repeat("\x15", 256),
		Patience: 10 * time.Second,
	}
}

// Command takes the path of a rollout as the session.
func (p *profile) Command(session string) (argv, env []string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reader = reader{}
	p.record.restart(time.Now())

	line := p.line
	if words := line.Values(""); len(words) > 0 && slices.Contains([]string{"exec", "e", "review"}, words[0]) {
		return nil, nil, errors.New("goalrun drives the interactive codex: leave out `" + words[0] + "`")
	}
	// Its own goals would start a second loop, and have tools of the same names.
	extra := []string{"--disable", "goals"}
	// Near a subscription's limit it would end a turn with a menu of smaller models.
	extra = append(extra, "-c", "notice.hide_rate_limit_model_nudge=true")
	// In the shared server, a turn goes on after the terminal program has been ended.
	if !line.Has("--no-daemon", "--remote", "--cloud") {
		extra = append(extra, "--no-daemon")
	}
	if p.Tools {
		extra = append(extra, "-c", fmt.Sprintf(`mcp_servers.goalrun={command=%s,args=["mcp"],`+
			`env_vars=["GOALRUN_SOCKET","GOALRUN_RUN"],default_tools_approval_mode="approve"}`, quote(p.Self)))
	}
	if id := rolloutName().FindStringSubmatch(session); id != nil {
		if _, err := os.Stat(session); err == nil {
			line, extra = line.Without(opening...), append(extra, "resume", id[1])
		}
	}
	return line.Argv(extra...), nil, nil
}

// quote makes a TOML string, whose escapes include JSON's.
func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}
