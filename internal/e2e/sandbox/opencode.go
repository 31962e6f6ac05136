package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"goalrun/internal/e2e/model"
)

// UseOpencode makes `opencode` the pinned opencode, offline and logged in to the box's model.
func (b *Box) UseOpencode() error {
	maps.Copy(b.Env, map[string]string{
		"OPENCODE_DISABLE_AUTOUPDATE":      "1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD":    "1",
		"OPENCODE_DISABLE_MODELS_FETCH":    "1",
		"npm_config_offline":               "true",
	})
	b.Model.Aside(func(r *model.Request) (model.Step, bool) {
		return model.Say("A test"), len(r.Tools) == 0 && strings.Contains(r.System, "You are a title generator")
	})
	// With these it believes its plug-in SDK to be installed, and does not try to fetch it.
	dir := b.Home + "/.config/opencode/"
	sdk := errors.Join(b.Write(dir+"node_modules/.keep", ""), b.Write(dir+"package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`))
	return errors.Join(sdk, b.UsePinned("opencode"), b.Write(dir+"opencode.json", fmt.Sprintf(`{
	"$schema": "https://opencode.ai/config.json",
	"model": "scripted/scripted-agent", "enabled_providers": ["scripted"], "share": "disabled",
	"provider": {"scripted": {
		"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %q, "apiKey": "made-up-opencode-key"},
		"models": {"scripted-agent": {}, "scripted-other": {}}
	}}
}`, b.Model.BaseURL())))
}
