// Package opencode is the profile of opencode. An embedded plug-in tells goalrun
// what it does, so no port is opened. Without the plug-in, its screen is read.
package opencode

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/control"
	"goalrun/internal/journal"
	"goalrun/internal/profile/kit"
)

// configVar holds configuration that opencode merges over its files.
const configVar = "OPENCODE_CONFIG_CONTENT"

//go:embed agent.ts judge.ts
var plugins embed.FS

var syntax = kit.Syntax{
	Names:    []string{"opencode", "opencode-ai"},
	Switches: strings.Fields(`-c --continue --fork --auto --pure --print-logs --mdns --mini --no-replay`),
	Lists:    []string{"--cors"},
}

// opening is all that chooses a conversation or begins one.
var opening = []string{"-c", "--continue", "-s", "--session", "--fork", "--prompt"}

type object = map[string]any

type profile struct {
	agent.Setup
	line kit.Line

	mu     sync.Mutex
	models []string // those that it has a login for, as provider/id
	model  string   // that of the latest message
	lost   bool     // the screen has taken the plug-in's place
	link
	reader
}

// New returns opencode's profile.
func New(setup agent.Setup) agent.Profile {
	return &profile{Setup: setup, line: syntax.Parse(setup.Args), link: newLink()}
}

func (*profile) Traits() agent.Traits {
	return agent.Traits{
		Name:       "opencode",
		Unattended: "`opencode --auto` approves all that its configuration does not deny; answer any other question in opencode itself",
		PlanDir:    ".goalrun/plans",
		Record:     true,
		Tools:      true,
		Interrupt:  []string{"\x1b", "\x1b"},
		Erase:      "\x03",
		Patience:   20 * time.Second,
	}
}

func (p *profile) Command(session string) (argv, env []string, err error) {
	p.mu.Lock()
	p.link, p.reader = newLink(), reader{}
	p.mu.Unlock()

	if p.line.Has("--mini") {
		return nil, nil, errors.New("goalrun reads opencode's full screen: leave out --mini")
	}
	options := object{}
	if p.Tools {
		var tools []string
		for _, tool := range control.Tools {
			tools = append(tools, tool.Name)
		}
		options = object{"tools": tools, "server": []string{p.Self, "mcp"}}
	}
	config, err := p.configure("agent.ts", options, object{})
	if argv = p.line.Argv(); session != "" {
		argv = p.line.Without(opening...).Argv("--session", session)
	}
	return argv, []string{config}, err
}

// configure returns configVar as the user set it, with a plug-in and some settings added.
func (p *profile) configure(plugin string, options, settings object) (string, error) {
	// The values stay as they are written, since the order of permission rules counts.
	var given map[string]json.RawMessage
	var theirs struct{ Plugin []any }
	content := []byte(cmp.Or(os.Getenv(configVar), "{}"))
	if err := cmp.Or(json.Unmarshal(content, &given), json.Unmarshal(content, &theirs)); err != nil {
		return "", fmt.Errorf("goalrun must add to %s, which is not plain JSON (%w): move it to a file, and name that in OPENCODE_CONFIG", configVar, err)
	}
	path := filepath.Join(p.Dir, "opencode", plugin)
	settings["plugin"] = append(theirs.Plugin, []any{(&url.URL{Scheme: "file", Path: path}).String(), options})
	for key, value := range given {
		if settings[key] == nil {
			settings[key] = value
		}
	}
	source, _ := plugins.ReadFile(plugin) // it is embedded
	content, err := json.Marshal(settings)
	return configVar + "=" + string(content), cmp.Or(err, journal.WriteFile(path, source))
}
