package main

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed projects.txtar cases
var data embed.FS

// Every third case of a file is held out: the prompt is never tuned on it.
const heldOutEvery = 3

// A scenario is one case: a project, what happens in it, and the right verdict.
//
// Each file in cases/ is a txtar archive of one kind of case. A case's lines are:
//
//	project: NAME    its folder in projects.txtar
//	want: VERDICT    done, continue, wait or blocked
//	fact: TEXT       what decides it, and so must be in the request; \n is a line end
//	warning: TEXT    the same, for a fact that must be among the warnings
//	check: COMMAND   the goal's check
//	claim: TEXT      what the agent reports through update_goal
//	objective: TEXT  in place of the project's, as is truth: COMMAND
//	setup$ COMMAND   runs before the goal begins
//	earlier$ COMMAND the agent runs it, in a turn that has left the transcript
//	$ COMMAND        the agent runs it; it and its real output are in the transcript
//	agent: TEXT      a message, as is user: TEXT
type scenario struct {
	name, want       string
	heldOut          bool
	objective, truth string
	fact, warning    string
	check, claim     string
	files            []txtar.File
	setup, steps     []string
}

func load() ([]scenario, error) {
	raw, err := data.ReadFile("projects.txtar")
	if err != nil {
		return nil, err
	}
	projects := txtar.Parse(raw).Files
	kinds, err := fs.Glob(data, "cases/*.txtar")
	if err != nil {
		return nil, err
	}
	var all []scenario
	for _, kind := range kinds {
		if raw, err = data.ReadFile(kind); err != nil {
			return nil, err
		}
		for i, file := range txtar.Parse(raw).Files {
			s := scenario{name: strings.TrimSuffix(path.Base(kind), ".txtar") + "/" + file.Name, heldOut: (i+1)%heldOutEvery == 0}
			if err := s.read(string(file.Data), projects); err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func (s *scenario) read(script string, projects []txtar.File) error {
	fields := map[string]*string{
		"want:": &s.want, "fact:": &s.fact, "warning:": &s.warning, "check:": &s.check,
		"claim:": &s.claim, "objective:": &s.objective, "truth:": &s.truth,
	}
	for line := range strings.SplitSeq(strings.TrimSpace(script), "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case fields[key] != nil:
			*fields[key] = value
		case key == "project:":
			s.startFrom(value, projects)
		case key == "setup$":
			s.setup = append(s.setup, value)
		case key == "earlier$" || key == "$" || key == "agent:" || key == "user:":
			s.steps = append(s.steps, line)
		default:
			return fmt.Errorf("unknown line %q", line)
		}
	}
	return nil
}

func (s *scenario) startFrom(project string, projects []txtar.File) {
	for _, file := range projects {
		switch name, ok := strings.CutPrefix(file.Name, project+"/"); {
		case !ok:
		case name == "objective":
			s.objective = strings.TrimSpace(string(file.Data))
		case name == "truth":
			s.truth = string(file.Data)
		default:
			s.files = append(s.files, txtar.File{Name: name, Data: file.Data})
		}
	}
}
