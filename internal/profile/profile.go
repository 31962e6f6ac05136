// Package profile picks what is particular to one agent. It is the only place
// that knows an agent by name; each has a package of its own below this one.
package profile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"goalrun/internal/agent"
	"goalrun/internal/profile/claude"
	"goalrun/internal/profile/codex"
	"goalrun/internal/profile/gemini"
	"goalrun/internal/profile/generic"
	"goalrun/internal/profile/opencode"
	"goalrun/internal/profile/pi"
)

// Generic is the profile of any program that has none of its own.
const Generic = "generic"

var profiles = map[string]func(agent.Setup) agent.Profile{
	Generic:    generic.New,
	"claude":   claude.New,
	"codex":    codex.New,
	"gemini":   gemini.New,
	"opencode": opencode.New,
	"pi":       pi.New,
}

// Names lists the profiles.
func Names() []string { return slices.Sorted(maps.Keys(profiles)) }

// Pick returns the name of the profile that was asked for or, with none, of the one that fits the command.
func Pick(name, command string) (string, error) {
	if name == "" {
		if name = filepath.Base(command); profiles[name] == nil {
			return Generic, nil
		}
	}
	if name = strings.ToLower(name); profiles[name] == nil {
		return "", fmt.Errorf("there is no profile %q: choose one of %s", name, strings.Join(Names(), ", "))
	}
	return name, nil
}

// New makes the profile of that name.
func New(name string, setup agent.Setup) (agent.Profile, error) {
	name, err := Pick(name, setup.Args[0])
	if err != nil {
		return nil, err
	}
	return profiles[name](setup), nil
}
