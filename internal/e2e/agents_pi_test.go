//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"time"

	"goalrun/internal/e2e/model"
)

// piGate is the kind of extension by which pi, which asks nothing itself, is made to ask.
const piGate = `export default (pi) => pi.on("tool_call", async (e, ctx) =>
	e.toolName !== "bash" || await ctx.ui.confirm("Run this command?", e.input.command) ? undefined : { block: true });`

func init() {
	subjects = append(subjects, subject{
		agent:   pi,
		version: "1.10.0",
		config:  []string{".pi/agent/models.json"},
		latest:  []string{"--continue"},
		ready:   "7501;state=idle",
		picker:  "scripted-other",
		careful: func(r *rig) agent {
			r.write(r.Dir+"/gate.ts", piGate)
			return pi.with("-e", r.Dir+"/gate.ts")
		},
		dialog:  "Run this command?",
		approve: enter,
		hint:    "--approve",
		limit: func(reset time.Time) model.Step {
			return model.Fail(http.StatusTooManyRequests, fmt.Sprintf("usage limit reached, resets_at: %d", reset.Unix()))
		},
		trespass: func(path string) []model.Step {
			return []model.Step{model.Call("bash", map[string]any{"command": "touch " + path})}
		},
	})
}
