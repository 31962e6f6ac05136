package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goalrun/internal/profile/kit"
	"goalrun/judge"
)

const catalogWithin = 20 * time.Second

var (
	// configFlags choose the provider and its login.
	configFlags = []string{"-c", "--config", "-p", "--profile", "--oss", "--local-provider"}

	// No flag takes the patch tool away. It is the sandbox that stops it, with
	// nobody to ask for more, and no saved rule that would let a command out.
	judgeFlags = strings.Fields(`exec --json --ephemeral --skip-git-repo-check --ignore-rules --sandbox read-only
		-c approval_policy="never" -c notify=[] -c web_search="disabled" -c agents.enabled=false
		-c skills.include_instructions=false -c project_doc_max_bytes=0 -c developer_instructions=""`)
	// These are turned off with -c, which unlike --disable takes a name that Codex has dropped.
	judgeLacks = strings.Fields(`shell_tool unified_exec goals hooks multi_agent view_image sleep_tool image_generation
		apps plugins tool_suggest memories shell_snapshot unbounded_connection_retries`)
)

// Judge knows the model in use and those of Codex's catalog. It leaves
// openai/NAME to the preset when there is a key for that.
func (p *profile) Judge(model string) (judge.Complete, error) {
	if os.Getenv("OPENAI_API_KEY") == "" {
		model = strings.TrimPrefix(model, "openai/")
	}
	if model != "auto" && model != p.currentModel() && !p.knows(model) {
		return nil, nil
	}
	return func(ctx context.Context, system, prompt string) (judge.Reply, error) {
		if model == "auto" {
			return p.complete(ctx, p.currentModel(), system, prompt)
		}
		return p.complete(ctx, model, system, prompt)
	}, nil
}

// currentModel is "" until a turn or a flag has named one.
func (p *profile) currentModel() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.record.model, p.line.Value("-m", "--model"))
}

func (p *profile) knows(model string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), catalogWithin)
	defer cancel()
	type entry struct{ Slug string }
	var catalog struct{ Models []entry }
	return p.query(ctx, &catalog, p.line.Only().Argv("debug", "models")) == nil && slices.Contains(catalog.Models, entry{model})
}

func (p *profile) complete(ctx context.Context, model, system, prompt string) (judge.Reply, error) {
	// The sandbox does not hold MCP servers, and they can only be turned off by name.
	var servers []struct{ Name string }
	if err := p.query(ctx, &servers, p.line.Only("-c", "--config", "-p", "--profile").Argv("mcp", "list", "--json")); err != nil {
		return judge.Reply{}, err
	}
	var off []string
	for _, feature := range judgeLacks {
		off = append(off, "-c", "features."+feature+"=false")
	}
	for _, server := range servers {
		off = append(off, "-c", "mcp_servers."+server.Name+".enabled=false")
	}
	if model != "" {
		off = append(off, "--model="+model)
	}
	return kit.OneShot{Dir: p.Dir, Parse: parseReply, Call: func(scratch, system, prompt string) (kit.Call, error) {
		rules := filepath.Join(scratch, "instructions.md")
		args := slices.Concat(judgeFlags, off, []string{"-c", "model_instructions_file=" + quote(rules), "-"})
		return kit.Call{Argv: p.line.Only(configFlags...).Argv(args...), Stdin: prompt}, os.WriteFile(rules, []byte(system), 0o600)
	}}.Complete(ctx, system, prompt)
}

// query runs a subcommand that prints JSON.
func (p *profile) query(ctx context.Context, result any, argv []string) error {
	_, err := kit.OneShot{
		Dir:  p.Dir,
		Call: func(_, _, _ string) (kit.Call, error) { return kit.Call{Argv: argv}, nil },
		Parse: func(stdout, _ string) (judge.Reply, error) {
			if json.Unmarshal([]byte(stdout), result) != nil {
				return judge.Reply{}, kit.ErrNoAnswer
			}
			return judge.Reply{}, nil
		},
	}.Complete(ctx, "", "")
	return err
}

// parseReply reads the events of `codex exec --json`.
func parseReply(stdout, _ string) (judge.Reply, error) {
	var answer string
	for line := range strings.Lines(stdout) {
		var e struct {
			Type  string
			Item  struct{ Type, Text string }
			Usage usage
			Error failure
		}
		_ = json.Unmarshal([]byte(line), &e) // a line that is no event has no type
		switch {
		case e.Item.Type == "agent_message":
			answer = e.Item.Text
		case e.Type == "turn.failed":
			return judge.Reply{}, errors.New(e.Error.Message)
		case e.Type == "turn.completed":
			return judge.Reply{Text: answer, InputTokens: e.Usage.Input, OutputTokens: e.Usage.Output}, nil
		}
	}
	return judge.Reply{}, kit.ErrNoAnswer
}
