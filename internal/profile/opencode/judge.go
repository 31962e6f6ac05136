package opencode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"goalrun/internal/profile/kit"
	"goalrun/judge"
)

const judgeAgent = "goalrun-judge"

// Judge knows the models for which opencode has a login, by provider/id or by id alone.
func (p *profile) Judge(model string) (judge.Complete, error) {
	if model != "auto" {
		if model = p.find(model); model == "" {
			return nil, nil
		}
	}
	return kit.OneShot{Dir: p.Dir, Parse: parseReply, Call: func(_, system, prompt string) (kit.Call, error) {
		// Given a title, it asks no model for one.
		args := []string{"run", "--format", "json", "--title", "judge", "--agent", judgeAgent}
		if name := p.resolve(model); name != "" {
			args = append(args, "--model", name)
		}
		config, err := p.configure("judge.ts", object{"system": system}, object{
			"agent": object{judgeAgent: object{"mode": "primary", "prompt": system, "permission": object{"*": "deny"}}},
			"share": "disabled", "snapshot": false, "compaction": object{"auto": false},
		})
		// A saved session would be the one that --continue picks.
		env := []string{config, "OPENCODE_DB=:memory:"}
		return kit.Call{Argv: p.line.Only("--pure").Argv(args...), Env: env, Stdin: prompt, InProject: true}, err
	}}.Complete, nil
}

func (p *profile) find(model string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Until it has said which they are, any may be one. Judge is asked again before the first message.
	if p.models == nil && !p.lost || slices.Contains(p.models, model) {
		return model
	}
	for _, known := range p.models {
		if _, id, _ := strings.Cut(known, "/"); id == model {
			return known
		}
	}
	return ""
}

// resolve returns "" for opencode's default.
func (p *profile) resolve(model string) string {
	if model != "auto" {
		return model
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.model, p.line.Value("-m", "--model"))
}

// parseReply reads the events of `opencode run --format json`.
func parseReply(stdout, _ string) (reply judge.Reply, err error) {
	for line := range strings.Lines(stdout) {
		var e struct {
			Type  string
			Part  part
			Error failure
		}
		_ = json.Unmarshal([]byte(line), &e) // a line that is no event has no type
		switch t := e.Part.Tokens; e.Type {
		case "text":
			reply.Text = e.Part.Text
		case "step_finish":
			reply.InputTokens, reply.OutputTokens = t.Input+t.Cache.Read+t.Cache.Write, t.Output+t.Reasoning
		case "error":
			if f := e.Error.ending(time.Now()).Fault; f != nil {
				return judge.Reply{}, *f
			}
		}
	}
	if reply.Text == "" {
		return reply, kit.ErrNoAnswer
	}
	return reply, nil
}
