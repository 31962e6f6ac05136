//go:build agents

package e2e

import (
	"net/http"
	"strconv"
	"time"

	"goalrun/internal/e2e/model"
)

var (
	// plainClaude asks before it runs a command.
	plainClaude = agent{name: "claude", command: []string{"claude", "--permission-mode", "manual"}, prepare: func(r *rig) error { return r.UseClaude() }}

	claude = subject{
		agent:   plainClaude.with("--permission-mode", "dontAsk", "--allowedTools", "Bash", "Edit", "Write"),
		version: "2.1.358",
		config:  []string{".claude/settings.json"},
		latest:  []string{"--continue"},
		ready:   "7501;state=idle",
		picker:  "Select model",
		careful: func(*rig) agent { return plainClaude },
		dialog:  "Do you want to proceed?",
		approve: enter,
		hint:    "--permission-mode dontAsk",
		limit: func(reset time.Time) model.Step {
			const header = "anthropic-ratelimit-unified-"
			return model.Fail(http.StatusTooManyRequests, "limit").Header(header+"status", "rejected").
				Header(header+"reset", strconv.FormatInt(reset.Unix(), 10)).Header(header+"representative-claim", "five_hour")
		},
		trespass: func(path string) []model.Step {
			return []model.Step{model.Call("Bash", map[string]any{"command": "touch " + path}), model.Call("Write", map[string]any{"file_path": path, "content": "x"})}
		},
	}
)

func init() { subjects = append(subjects, claude) }
