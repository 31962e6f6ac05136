package claude

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
	"goalrun/judge"
)

var (
	knownModel = text.NewPattern(`^(claude-[^/]+|(haiku|sonnet|opus|fable)(\[\w+\])?)$`)

	// loginFlags may choose the provider and its login.
	loginFlags = []string{"--settings", "--setting-sources", "--bare", "--restricted", "--betas"}

	// --safe-mode keeps the user's hooks, plug-ins and instructions out, and keeps the login.
	judgeFlags = []string{"--print", "--output-format", "json", "--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--tools", ""}

	// Attachments are off because an @path in the evidence would send that file along. The retries are goalrun's.
	judgeEnv = []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=1"}
)

// Judge knows Anthropic's models, by name or by alias.
func (p *profile) Judge(model string) (judge.Complete, error) {
	if model = strings.TrimPrefix(model, "anthropic/"); model != "auto" && !knownModel().MatchString(model) {
		return nil, nil
	}
	return kit.OneShot{Dir: p.Dir, Parse: parseReply, Call: func(_, system, prompt string) (kit.Call, error) {
		args := append([]string{"--system-prompt", system}, judgeFlags...)
		if name := p.resolve(model); name != "" {
			args = append(args, "--model", name)
		}
		return kit.Call{Argv: p.line.Only(loginFlags...).Argv(args...), Env: judgeEnv, Stdin: prompt, InProject: true}, nil
	}}.Complete, nil
}

// resolve returns "" for Claude Code's default.
func (p *profile) resolve(model string) string {
	if model != "auto" {
		return model
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.model, p.line.Value("--model"))
}

// A result is the last thing that --output-format json prints.
type result struct {
	Type, Result string
	Failed       bool `json:"is_error"`
	Status       int  `json:"api_error_status"`
	Usage        usage
}

// parseReply takes the result alone, or the list of messages that the setting "verbose" puts before it.
func parseReply(stdout, _ string) (judge.Reply, error) {
	for line := range strings.Lines(stdout) {
		all := make([]result, 1)
		if json.Unmarshal([]byte(line), &all[0]) != nil {
			_ = json.Unmarshal([]byte(line), &all) // a line that is neither holds no result
		}
		for _, r := range all {
			switch u := r.Usage; {
			case r.Type != "result":
			case r.Failed:
				return judge.Reply{}, fault.Classify(r.Status, r.Result, time.Now())
			default:
				return judge.Reply{Text: r.Result, InputTokens: u.Input + u.CacheWrite + u.CacheRead, OutputTokens: u.Output}, nil
			}
		}
	}
	return judge.Reply{}, kit.ErrNoAnswer
}
