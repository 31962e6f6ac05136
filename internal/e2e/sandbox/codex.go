package sandbox

import (
	"errors"
	"fmt"
	"strings"

	"goalrun/internal/e2e/model"
)

// CodexKey is the made-up key that Codex is given.
const CodexKey = "made-up-codex-key"

// UseCodex makes `codex` the pinned Codex, offline, logged in to the box's
// model and trusting the project. It makes no retries of its own. The [tui]
// keys are those that Codex would otherwise write at its first start.
func (b *Box) UseCodex() error {
	b.Env["SCRIPTED_KEY"] = CodexKey
	b.Model.Aside(func(r *model.Request) (model.Step, bool) {
		return model.Say(`{"title": "A test"}`), strings.Contains(r.Body, `"required":["title"]`) && strings.Contains(r.Body, "codex_output_schema")
	})
	return errors.Join(b.UsePinned("codex"), b.Write(b.CodexConfig(), fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_updates = false }
tui = { screen_reader_detection_done = true, show_tooltips = false }
projects.%q.trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = %q
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, b.Project, b.Model.BaseURL())))
}

// CodexConfig is the path of Codex's user configuration.
func (b *Box) CodexConfig() string { return b.Home + "/.codex/config.toml" }
