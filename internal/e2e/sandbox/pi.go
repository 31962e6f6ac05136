package sandbox

import (
	"errors"
	"fmt"
)

// The provider, its made-up key and the two models that pi is given.
const (
	PiProvider   = "scripted"
	PiKey        = "made-up-pi-key"
	PiModel      = "scripted-model"
	PiOtherModel = "scripted-other"
)

// UsePi makes `pi` the pinned pi, offline and logged in to the box's model.
// pi's own retries keep their number, but wait milliseconds instead of seconds.
func (b *Box) UsePi() error {
	b.Env["PI_OFFLINE"] = "1"
	b.Env["PI_SKIP_VERSION_CHECK"] = "1"
	b.Env["PI_TELEMETRY"] = "0"
	models := fmt.Sprintf(`{"providers": {%q: {"baseUrl": %q, "api": "openai-completions", "apiKey": %q,
		"models": [{"id": %q}, {"id": %q}]}}}`, PiProvider, b.Model.BaseURL(), PiKey, PiModel, PiOtherModel)
	return errors.Join(
		b.UsePinned("pi"),
		b.Write(b.Home+"/.pi/agent/models.json", models),
		b.PiSettings(`"retry": {"baseDelayMs": 20}`))
}

// PiSettings replaces pi's user settings with the default model and these JSON members.
func (b *Box) PiSettings(members string) error {
	return b.Write(b.Home+"/.pi/agent/settings.json",
		fmt.Sprintf(`{"defaultProvider": %q, "defaultModel": %q, %s}`, PiProvider, PiModel, members))
}
