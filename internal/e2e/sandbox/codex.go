package sandbox

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"goalrun/internal/e2e/model"
)

// CodexKey is the made-up key that Codex is given.
const CodexKey = "made-up-codex-key"

// UseCodex makes `codex` the pinned Codex, offline, trusting the project, and
// with a key for the box's model. It makes no retries of its own.
func (b *Box) UseCodex() error {
	b.Env["SCRIPTED_KEY"] = CodexKey
	return b.useCodex(fmt.Sprintf(`model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = %q
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, b.Model.BaseURL()))
}

// UseCodexSubscription is UseCodex with a made-up ChatGPT login, and the box's
// model in OpenAI's place. Some of Codex's menus open only then.
func (b *Box) UseCodexSubscription() error {
	b.Env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = b.Model.URL + "/refresh"
	claims := `{"exp": 4102444800, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "made-up"}}`
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	return errors.Join(
		b.useCodex(fmt.Sprintf("openai_base_url = %q\nchatgpt_base_url = %q\n", b.Model.BaseURL(), b.Model.URL+"/backend-api/")),
		b.Write(b.Home+"/.codex/auth.json", fmt.Sprintf(`{"auth_mode": "chatgpt", "last_refresh": %q,
			"tokens": {"id_token": %q, "access_token": %[2]q, "refresh_token": "made-up", "account_id": "made-up"}}`,
			time.Now().UTC().Format(time.RFC3339), token)))
}

// useCodex sets the tui keys that Codex would otherwise write at its first start.
func (b *Box) useCodex(provider string) error {
	b.Model.Aside(func(r *model.Request) (model.Step, bool) {
		return model.Say(`{"title": "A test"}`), strings.Contains(r.Body, `"required":["title"]`) && strings.Contains(r.Body, "codex_output_schema")
	})
	return errors.Join(b.UsePinned("codex"), b.Write(b.CodexConfig(), fmt.Sprintf(`check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_updates = false, enable_request_compression = false }
tui = { screen_reader_detection_done = true, show_tooltips = false }
projects.%q.trust_level = "trusted"
%s`, b.Project, provider)))
}

// CodexConfig is the path of Codex's user configuration.
func (b *Box) CodexConfig() string { return b.Home + "/.codex/config.toml" }
