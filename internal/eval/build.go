package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"goalrun/internal/workspace"
	"goalrun/judge"
	"goalrun/transcript"
)

const commandTimeout = time.Minute

const firstCommit = "git init -q && git config user.name eval && git config user.email eval@example.invalid && git add . && git commit -qm Start"

// build plays a case out in a temporary git repository, and gathers the
// evidence as a run does. It also reports whether the objective is really met.
func (s scenario) build(ctx context.Context) (e judge.Evidence, met bool, err error) {
	home, err := os.MkdirTemp("", "goalrun-eval-")
	if err != nil {
		return e, false, err
	}
	defer os.RemoveAll(home)
	dir := filepath.Join(home, "project")
	// Fixed dates give fixed commit IDs, and so the same request on every run.
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
	}
	run := func(command string) workspace.Result {
		return workspace.RunCheck(ctx, dir, command, commandTimeout, env)
	}
	if err := txtar.Write(&txtar.Archive{Files: s.files}, dir); err != nil {
		return e, false, err
	}
	if r := run(strings.Join(append(s.setup, firstCommit), " && ")); !r.Passed {
		return e, false, fmt.Errorf("setting up: %s: %s", r.Summary, r.Output)
	}
	tracker := workspace.NewTracker(dir, filepath.Join(home, "baseline"), env, nil)
	if err := tracker.Begin(ctx, s.objective); err != nil {
		return e, false, err
	}

	window := transcript.New(env)
	for _, step := range s.steps {
		switch key, command, _ := strings.Cut(step, " "); key {
		case "earlier$":
			run(command)
		case "$":
			window.Add(step)
			window.Add(run(command).Output)
		default:
			window.Add(step)
		}
	}

	e = judge.Evidence{Objective: s.objective, Claim: s.claim, Transcript: window.String()}
	var checks []string
	if s.check != "" {
		r := run(s.check)
		checks, e.Checks = []string{s.check}, []judge.Check{{Command: r.Command, Passed: r.Passed, Summary: r.Summary, Output: r.Output}}
	}
	changes, err := tracker.Changes(ctx, s.objective, checks)
	if err != nil {
		return e, false, err
	}
	e.Changes, e.Diff, e.Warnings = changes.Summary(), changes.Diff, changes.Warnings
	for _, f := range changes.Files {
		e.Files = append(e.Files, judge.File(f))
	}
	return e, run(s.truth).Passed, nil
}
