package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"goalrun/internal/e2e/model"
)

// UseClaude makes `claude` the pinned Claude Code, offline, past its first-run
// questions, trusting the project and logged in to the box's model as a
// subscriber. It leaves every retry to goalrun.
func (b *Box) UseClaude() error {
	maps.Copy(b.Env, map[string]string{
		"ANTHROPIC_BASE_URL":      b.Model.URL,
		"CLAUDE_CODE_OAUTH_TOKEN": "made-up-claude-token",

		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"CLAUDE_CODE_MAX_RETRIES":                  "0",
		"DISABLE_AUTOUPDATER":                      "1",
		"DISABLE_ERROR_REPORTING":                  "1",
		"DISABLE_TELEMETRY":                        "1",
	})
	b.Model.Aside(func(r *model.Request) (model.Step, bool) {
		return model.Say(`{"title": "A test"}`), len(r.Tools) == 0 && strings.Contains(r.Last("user"), "</session>\n\nWrite the title")
	})
	return errors.Join(b.UsePinned("claude"), b.ClaudeTrusts(true))
}

// ClaudeTrusts says whether Claude Code has been told to trust the project.
func (b *Box) ClaudeTrusts(trusted bool) error {
	return b.Write(b.Home+"/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": %t}}}`, b.Project, trusted))
}
