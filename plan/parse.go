package plan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"goalrun/internal/text"
)

// maxCommand is the longest Exit that is run, in characters: the person has
// to see all of it in the preview.
const maxCommand = 500

const listMark = `(?:[-*+] |[•·]|\d+[.)、])`

var (
	// label captures a field's opening emphasis, its name and its value.
	label = text.NewPattern(`(?i)^(?:[ #\p{So}` + joiners + `]|` + listMark + `|\[[ x]\])*([*_]*)["“]?` +
		`(goal|目标|目標|exit(?: command| criteri(?:a|on))?|出口(?:命令|条件|标准)?)["”]?([*_]*) *(?:[:：](.*)|#*)$`)
	item = text.NewPattern(`^` + listMark + ` *`)
	// other matches a line that starts something else: a heading, a rule, a
	// table, bold text or a short label.
	other = text.NewPattern(`^(?:#|\||<!--|\*\*|[-=_*]{3,}$|[\pL\pN ]{1,24}(?:：|: |:$))`)
	// more matches a line that adds to the command on the line above.
	more        = text.NewPattern("^(?:`|&&|\\|\\||(?i:and|or|but|plus|then)\\b|且|并|或|以及)")
	sentenceEnd = text.NewPattern(`[.!?。！？]$`)
	underline   = text.NewPattern(`^[-=]{3,}$`)
	fence       = text.NewPattern("^(?:```+|~~~+)[^`]*$")
	span        = text.NewPattern("^[*_]*(`+)([^`](?:.*[^`])?)(`+)[*_]*[.。]?$")
	placeholder = text.NewPattern(`^<[^<>]*>$`)
)

// field is one labelled value.
type field struct {
	goal       bool // a Goal, or else an Exit
	value      string
	fenced     bool // the value is the content of a fenced block
	line, next int  // the label's line, and the first line with text after the value
}

// parse finds the plan's own Goal and Exit. Front matter, comments and fenced
// examples count only if there is no Goal outside them.
func parse(raw []string) Plan {
	lines := make([]string, len(raw))
	for i, line := range raw {
		lines[i] = strings.TrimRight(strings.TrimLeft(line, "> "), " ")
	}
	body := lines
	if lines[0] == "---" || lines[0] == "+++" {
		// Between two rules, a Goal and an Exit are the plan and not front matter.
		end := slices.Index(lines[1:], lines[0]) + 1
		if p := choose(lines[:end], fields(lines[:end], true)); p.Goal == "" || p.Exit == "" {
			body = lines[end+1:]
		}
	}
	if p := choose(body, fields(body, true)); p.Goal != "" {
		return p
	}
	return choose(lines, fields(lines, false))
}

// choose takes the first Goal and the first Exit; later ones belong to stages.
func choose(lines []string, all []field) Plan {
	if len(all) > 1 && all[0].goal && all[1].goal && all[0].next == all[1].line && strings.HasPrefix(lines[all[0].line], "# ") {
		all = all[1:] // a title that reads "Goal: ..."
	}
	var p Plan
	if i := slices.IndexFunc(all, func(f field) bool { return f.goal }); i >= 0 && !placeholder().MatchString(all[i].value) {
		p.Goal = strings.Join(strings.Fields(all[i].value), " ")
	}
	i := slices.IndexFunc(all, func(f field) bool { return !f.goal })
	if i < 0 {
		return p
	}
	exit := all[i]
	p.Exit = exit.value
	switch {
	case i > 1: // it follows a second Goal, so it may be a stage's
	case i+1 < len(all) && !all[i+1].goal && all[i+1].line == exit.next && all[i+1].value != exit.value:
		p.Exit += "; " + all[i+1].value
	default:
		if cmd := command(exit); cmd != "" {
			p.Exit, p.Command = cmd, true
		}
	}
	return p
}

// command returns the one command that a field holds, or "". Several lines are
// not one command: a shell would report the last and hide the others' failures.
func command(f field) string {
	cmd := f.value
	if !f.fenced {
		m := span().FindStringSubmatch(cmd)
		if m == nil || m[1] != m[3] || strings.Contains(m[2], m[1]) {
			return ""
		}
		cmd = m[2]
	}
	cmd = strings.TrimPrefix(strings.TrimSpace(cmd), "$ ")
	if strings.Contains(cmd, "\n") || strings.HasPrefix(cmd, "#") || placeholder().MatchString(cmd) || utf8.RuneCountInString(cmd) > maxCommand {
		return ""
	}
	return cmd
}
