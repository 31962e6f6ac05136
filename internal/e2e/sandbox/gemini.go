package sandbox

import (
	"errors"
	"fmt"
)

// GeminiModel is the model that Gemini CLI is given. It renames those that it does not know.
const GeminiModel = "gemini-2.5-pro"

// UseGemini makes `gemini` the pinned Gemini CLI, offline, logged in to the
// box's model and trusting the project. It tries each request once.
func (b *Box) UseGemini() error {
	b.Env["GEMINI_API_KEY"] = "made-up-gemini-key"
	b.Env["GOOGLE_GEMINI_BASE_URL"] = b.Model.URL
	root, err := Root()
	b.Env["NODE_COMPILE_CACHE"] = root + "/.tools/gemini/compiled" // it starts sooner
	return errors.Join(err,
		b.UsePinned("gemini"),
		b.Write(b.Home+"/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, b.Project)),
		b.GeminiSettings(`"ui": {}`))
}

// GeminiSettings replaces Gemini CLI's user settings with the offline ones and these JSON members.
func (b *Box) GeminiSettings(members string) error {
	return b.Write(b.Home+"/.gemini/settings.json", fmt.Sprintf(`{
		"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": %q},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
		"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, %s}`, GeminiModel, members))
}
