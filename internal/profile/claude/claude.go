// Package claude is the profile of Claude Code. Its status reports say what it
// is doing, its session record what was said, and two hooks where that record is.
package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/agent"
	"goalrun/internal/control"
	"goalrun/internal/journal"
	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
)

var syntax = kit.Syntax{
	Names: []string{"claude", "claude-code"},
	Switches: strings.Fields(`-c --continue --fork-session -p --print --dangerously-skip-permissions
		--allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome --no-chrome --disable-slash-commands
		--exclude-dynamic-system-prompt-sections --ide --restricted --safe-mode --strict-mcp-config --tmux --verbose`),
	Lists: strings.Fields(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
		--file --mcp-config --tools`),
}

// opening is all that chooses a conversation or begins one.
var opening = []string{"", "-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr", "--teleport"}

type profile struct {
	agent.Setup
	line kit.Line

	mu     sync.Mutex
	model  string // the one in use, once a hook has named it
	record *record
	reader
}

// New returns Claude Code's profile.
func New(setup agent.Setup) agent.Profile {
	return &profile{Setup: setup, line: syntax.Parse(setup.Args), record: newRecord(setup.Host.Post, time.Now())}
}

func (*profile) Traits() agent.Traits {
	return agent.Traits{
		Name: "claude",
		Unattended: "`claude --permission-mode dontAsk --allowedTools Bash Edit Write` allows those tools and refuses the rest unasked; " +
			"answer any other question, such as whether to trust this folder, once in claude itself",
		PlanDir:   ".goalrun/plans",
		Record:    true,
		Tools:     true,
		Interrupt: []string{"\x1b"},
		Erase:     "\x03",
		Paste:     paste,
		Patience:  10 * time.Second,
	}
}

// Command takes the path of a session record as the session. It adds only flags
// that may be repeated: a second --settings would take the place of the user's.
func (p *profile) Command(session string) (argv, env []string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.record.drain() // what the last process left
	p.reader, p.record.turn = reader{}, turn{}

	plugin, err := p.writePlugin()
	line, extra := p.line, []string{"--plugin-dir", plugin}
	// The file appears with the first message; before that there is nothing to go back to.
	if _, err := os.Stat(session); err == nil {
		line, extra = line.Without(opening...), append(extra, "--resume", strings.TrimSuffix(filepath.Base(session), ".jsonl"))
	}
	if p.Tools {
		// Without alwaysLoad the model is shown only the tools' names.
		server := object{"command": p.Self, "args": []string{"mcp"}, "alwaysLoad": true}
		extra = append(extra, "--mcp-config", string(encode(object{"mcpServers": object{"goalrun": server}})), "--allowedTools")
		for _, tool := range control.Tools {
			extra = append(extra, "mcp__goalrun__"+tool.Name)
		}
	}
	return line.Argv(extra...), nil, err
}

type object = map[string]any

func encode(o object) []byte {
	data, _ := json.Marshal(o) // it holds only text and lists
	return data
}

// writePlugin makes the plug-in that carries the hooks, and returns its folder.
func (p *profile) writePlugin() (string, error) {
	hook := func(name string) []object {
		return []object{{"hooks": []object{{"type": "command", "command": text.Quote(p.Self) + " hook " + name}}}}
	}
	dir := filepath.Join(p.Dir, "claude")
	return dir, errors.Join(
		journal.WriteFile(filepath.Join(dir, ".claude-plugin", "plugin.json"), encode(object{"name": "goalrun"})),
		journal.WriteFile(filepath.Join(dir, "hooks", "hooks.json"), encode(object{"hooks": object{"SessionStart": hook("start"), "Stop": hook("stop")}})))
}

// Signal takes one hook, or word from the tools' server. It answers nothing, since the model would be shown that.
func (p *profile) Signal(_ *jsonrpc2.Conn, method string, params json.RawMessage) (any, error) {
	var hook struct {
		Path          string `json:"transcript_path"`
		Model, Source string
	}
	if err := json.Unmarshal(params, &hook); err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.model = cmp.Or(hook.Model, p.model)
	if hook.Path != "" && hook.Path != p.record.main.Path() {
		if p.ready && p.record.main.Path() != "" && (hook.Source == "clear" || hook.Source == "resume") {
			p.Host.Post(agent.Leaving{})
		}
		p.record.follow(hook.Path, hook.Source == "resume")
		p.Host.Post(agent.Session{ID: hook.Path})
	}
	if method == control.ListedMethod && p.listed.IsZero() {
		p.listed = time.Now()
	}
	if method == "agent/stop" {
		p.stopped = time.Now().Truncate(time.Millisecond)
	}
	p.mu.Unlock()
	p.Host.Look()
	return nil, nil
}
