package generic

import (
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/text"
)

// promptRows is how far above the cursor a rule may be, and still be the top of the prompt.
const promptRows = 8

var (
	rule = text.NewPattern(`^─{20,}$`)
	// advice is a line that follows a banner and belongs to it.
	advice   = text.NewPattern(`^The API provider\b`)
	retrying = text.NewPattern(`(?i)\bretrying in \d`)
)

// ending says how a turn ended.
func (p *profile) ending(v agent.View) agent.Settled {
	lines := lastLines(v)
	line := ""
	switch i := slices.IndexFunc(lines, func(line string) bool { return p.failure(v, line) }); {
	case p.worked && (p.report.State == "error" || p.report.State == "blocked"):
		if line = p.report.Message; line == "" && len(lines) > 0 {
			line = lines[max(0, i)]
		}
	case p.worked && p.report.State == "idle" && v.Escaped.After(v.Entered):
		return agent.Settled{Interrupted: true}
	case i < 0:
		return agent.Settled{}
	default:
		line = strings.TrimLeft(lines[i], " ░▒▓█") // what is left of a spinner
	}
	f := fault.Classify(0, line, v.Now)
	if p.report.Kind == "auth" {
		f.Kind = fault.Fatal
	}
	return agent.Settled{Fault: &f}
}

// failure reports whether a line is the program's account of an error.
func (p *profile) failure(v agent.View, line string) bool {
	return !echoes(v, line) && (p.ErrorPattern != nil && p.ErrorPattern.MatchString(line) || !p.worked && fault.Banner(line))
}

// nextTry is when a program that waits to repeat a request has said that it will, or zero.
func nextTry(v agent.View) time.Time {
	if lines := lastLines(v); len(lines) > 0 && retrying().MatchString(lines[0]) {
		return fault.Classify(0, lines[0], v.Changed).Until
	}
	return time.Time{}
}

// lastLines returns what may be the last line of text before the prompt. A
// screen does not show where a line began, nor what belongs to the prompt.
func lastLines(v agent.View) []string {
	lines := linesAbove(v, v.Row)
	for row := v.Row - 1; row >= max(0, v.Row-promptRows) && v.Rows[row] != ""; row-- {
		if rule().MatchString(v.Rows[row]) {
			return append(lines, linesAbove(v, row)...)
		}
	}
	return lines
}

// linesAbove returns the last text above a row, and then the same with each further row that it may have wrapped from.
func linesAbove(v agent.View, row int) (lines []string) {
	for row--; row >= 0 && words(v.Rows[row]) == ""; {
		row--
	}
	for line := ""; row >= 0 && words(v.Rows[row]) != ""; row-- {
		word, _, _ := strings.Cut(line, " ")
		room := v.Cols - runewidth.StringWidth(v.Rows[row])
		switch {
		case room <= 0:
		case line == "" || room <= runewidth.StringWidth(word)+1 || advice().MatchString(line):
			line = " " + line
		default:
			return lines
		}
		line = strings.TrimSpace(v.Rows[row] + line)
		lines = append(lines, line)
	}
	return lines
}
