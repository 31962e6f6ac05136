//go:build agents

package e2e

import (
	"net/http"
	"strconv"
	"time"

	"goalrun/internal/e2e/model"
)

// Each start of opencode takes seconds, so only the tests of its own judge go through it.
var opencode = subject{
	agent:     agent{name: "opencode", command: []string{"opencode"}, prepare: func(r *rig) error { return r.UseOpencode() }, endpoint: true},
	version:   "1.19.5",
	config:    []string{".config/opencode/opencode.json"},
	latest:    []string{"--continue"},
	ready:     "Ask anything",
	picker:    "Select model",
	interrupt: esc + esc,
	dialog:    "Permission required",
	approve:   enter,
	hint:      "--auto",
	outage: func(*rig) model.Step {
		return model.Fail(http.StatusInternalServerError, "the server had an error").Header("retry-after-ms", "1")
	},
	limit: func(reset time.Time) model.Step {
		wait := strconv.Itoa(int(time.Until(reset).Seconds()) + 1)
		return model.Fail(http.StatusTooManyRequests, "usage limit reached").Header("Retry-After", wait)
	},
	trespass: func(path string) []model.Step {
		return []model.Step{model.Call("bash", map[string]any{"command": "touch " + path})}
	},
}

func init() {
	opencode.careful = func(r *rig) agent {
		r.Env["OPENCODE_CONFIG_CONTENT"] = `{"permission": "ask"}`
		return opencode.agent
	}
	subjects = append(subjects, opencode)
}
