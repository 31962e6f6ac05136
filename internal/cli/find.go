package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"goalrun/internal/control"
	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/text"
)

// find returns the run that a verb is for: the one that --run names, the one
// whose agent is asking, the folder's live one, or its latest.
func (in invocation) find() (journal.Run, error) {
	project, err := journal.Here()
	if err != nil {
		return journal.Run{}, err
	}
	if in.IsSet("run") {
		return findByKey(project, in.String("run"))
	}
	if id := os.Getenv(control.RunVar); id != "" {
		if own, found := project.Find(id); found {
			return own, nil
		}
	}
	runs, err := project.Runs()
	if err != nil {
		return journal.Run{}, err
	}
	switch live := slices.DeleteFunc(slices.Clone(runs), func(r journal.Run) bool { return !r.Live() }); len(live) {
	case 0:
		return latest(runs)
	case 1:
		return live[0], nil
	default:
		var table strings.Builder
		writeTable(&table, live)
		return journal.Run{}, fmt.Errorf("%d runs are live here: choose one with --run ID\n%s", len(live), strings.TrimSpace(table.String()))
	}
}

func findByKey(project journal.Project, key string) (journal.Run, error) {
	if run, found := project.Find(key); found {
		return run, nil
	}
	run, found, err := project.Named(key)
	if err == nil && (!found || key == "") {
		err = fmt.Errorf("--run: there is no run %q: see `goalrun list`", text.Brief(key, 60))
	}
	return run, err
}

// latest passes over runs that never had a goal, but not over one that cannot be read.
func latest(runs []journal.Run) (journal.Run, error) {
	for _, run := range runs {
		record, err := run.Load()
		if !errors.Is(err, journal.ErrEmpty) && (err != nil || record.Status != goal.None || unbegun(record)) {
			return run, err
		}
	}
	return journal.Run{}, errors.New("there is no run in this folder: start one with `goalrun --goal TEXT -- AGENT`, or change to the folder where it was started")
}
