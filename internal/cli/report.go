package cli

import (
	"cmp"
	"fmt"
	"strings"

	"goalrun/internal/journal"
	"goalrun/internal/text"
)

const reportTime = "Jan 2 15:04:05"

// A history is what the report tells of the steps of a run's last goal.
type history struct {
	rounds []string // rows of the table
	errors []string
	checks []string // since the last verdict
}

func report(in invocation) (int, error) {
	run, err := in.find()
	if err != nil {
		return 0, err
	}
	record, err := run.Load()
	if err != nil {
		return 0, err
	}
	var h history
	if _, err := run.Entries(0, h.add); err != nil {
		return 0, err
	}
	fmt.Print(h.markdown(recorded(run, record, run.Live()), record.Changes))
	return 0, nil
}

func (h *history) add(e journal.Entry) bool {
	if e.BeginsGoal() {
		*h = history{}
	}
	at := e.Time.Local().Format(reportTime)
	for _, n := range e.Events {
		switch n.Event {
		case "message":
			h.checks = nil
		case "check":
			h.checks = append(h.checks, strings.TrimPrefix(n.String(), "check "))
		case "verdict":
			checks := cmp.Or(strings.Join(h.checks, "; "), "none")
			h.rounds = append(h.rounds, fmt.Sprintf("| %d | %s | %s | %s: %s | %d |", n.Round, at, plain(checks), n.Verdict(), plain(n.Reason), n.Tokens))
			h.checks = nil
		case "error":
			h.errors = append(h.errors, at+": "+n.String())
		}
	}
	return true
}

func (h history) markdown(s status, c journal.Changes) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Run %s: %s%s\n\n", s.Run, s.Standing(), s.liveness())
	for line := range strings.Lines(s.Objective) {
		fmt.Fprintln(&b, strings.TrimSpace("> "+plain(line)))
	}
	section := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "\n## %s\n\n- %s\n", title, strings.Join(items, "\n- "))
		}
	}
	outcome := []string{
		"Reason: " + plain(cmp.Or(s.Reason, "none yet")), fmt.Sprintf("Continuations: %d of %d", s.Rounds, s.Max),
		"Tokens: " + s.Spent(), "Time: " + s.Time(), "Judge: " + plain(s.Model),
	}
	if next := s.next(); next != "" {
		outcome = append(outcome, "Next: "+next)
	}
	section("Outcome", outcome)
	section("Warnings", labelled("", s.Warnings))
	if len(h.rounds) > 0 {
		fmt.Fprintf(&b, "\n## Rounds\n\n| Round | Time | Checks | Verdict | Tokens so far |\n|---|---|---|---|---|\n%s\n", strings.Join(h.rounds, "\n"))
	}
	section("Errors on the way", labelled("", h.errors))
	section("Files changed", append(append(labelled("added ", c.Added), labelled("edited ", c.Edited)...), labelled("deleted ", c.Deleted)...))
	section("Commits", labelled("", c.Commits))
	return b.String()
}

func labelled(label string, items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, label+plain(item))
	}
	return lines
}

// markup matches what Markdown would act on. An underscore inside a word is text already.
var markup = text.NewPattern("[\\\\`*\\[\\]<>|&~]|\\b_|_\\b|^[#+=-]")

// plain returns s as one line of Markdown that shows as it is written.
func plain(s string) string { return markup().ReplaceAllString(text.Line(s), `\$0`) }
