package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
	"goalrun/judge"
)

const (
	// judgePolicy leaves one harmless tool, since the API refuses an empty list of them.
	judgePolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "list_directory"
decision = "allow"
priority = 999
`
	// judgeSettings keep the person's hooks and GEMINI.md out of the call, and leave its retries to goalrun.
	judgeSettings = `{"hooksConfig": {"enabled": false}, "context": {"fileName": "NONE.md"}, "general": {"maxAttempts": 1}}`
)

var ownModel = text.NewPattern(`^(?:gemini/|google/)?(gemini-[\w.-]+|pro|flash|flash-lite)$`)

func (p *profile) Judge(model string) (judge.Complete, error) {
	switch m := ownModel().FindStringSubmatch(model); {
	case m != nil:
		model = m[1]
	case model == "auto":
		current, _ := p.record.model.Load().(string)
		model = cmp.Or(current, p.line.Value("-m", "--model"))
	default:
		return nil, nil
	}
	call := func(scratch, system, prompt string) (kit.Call, error) {
		dir := filepath.Join(scratch, ".gemini")
		err := os.MkdirAll(dir, 0o700)
		for name, content := range map[string]string{"system.md": system, "judge.toml": judgePolicy, "settings.json": judgeSettings} {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		argv := p.line.Only().Argv("--output-format", "stream-json", "--approval-mode", "default",
			"--policy", ".gemini/judge.toml", "--extensions", "none", "--allowed-mcp-server-names", "none")
		if model != "" {
			argv = append(argv, "--model", model)
		}
		// Only the scratch folder is trusted by this, and only for this call.
		env := []string{"GEMINI_SYSTEM_MD=true", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"}
		return kit.Call{Argv: argv, Env: env, Stdin: prompt}, err
	}
	return kit.OneShot{Dir: p.dir, Call: call, Parse: parseReply}.Complete, nil
}

// parseReply reads the events of --output-format stream-json.
func parseReply(stdout, _ string) (reply judge.Reply, err error) {
	for data := range strings.Lines(stdout) {
		var e struct {
			Type, Role, Content, Status string
			Error                       struct{ Message string }
			Stats                       struct {
				Total int `json:"total_tokens"` // thoughts included
				Input int `json:"input_tokens"`
			}
		}
		switch {
		case json.Unmarshal([]byte(data), &e) != nil:
		case e.Type == "message" && e.Role == "assistant":
			reply.Text += e.Content
		case e.Type == "tool_use":
			reply.Text = ""
		case e.Type == "result" && e.Status == "success":
			reply.InputTokens, reply.OutputTokens = e.Stats.Input, e.Stats.Total-e.Stats.Input
			return reply, nil
		case e.Type == "result" && e.Error.Message != "":
			return judge.Reply{}, errors.New(e.Error.Message)
		}
	}
	return judge.Reply{}, kit.ErrNoAnswer
}
