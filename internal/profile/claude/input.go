package claude

import (
	"slices"
	"strings"

	"goalrun/internal/agent"
	"goalrun/internal/text"
)

const (
	maxPaste = 400 // characters; Claude Code's own limit is 800 UTF-16 units

	// The list of sessions has the same mark before a plain space, and starts a new one with what is typed.
	promptMark = "❯\u00a0"
	shellMark  = "!\u00a0"
)

// imageEnd is the end of a path that Claude Code would take out of a paste, to attach the file.
var imageEnd = text.NewPattern(`(?i)\.(png|jpe?g|gif|webp)\b`)

// paste sends a message in pieces. A paste that is long, or has four lines,
// reaches the model as quoted material and not as the user's own words.
func paste(message string) string {
	const cut = "\x00" // a message holds no control characters
	var keys strings.Builder
	for part := range strings.SplitSeq(imageEnd().ReplaceAllString(message, "."+cut+"$1"), cut) {
		for line := range strings.Lines(part) {
			for piece := range slices.Chunk([]rune(line), maxPaste) {
				keys.WriteString(agent.Bracket(string(piece)))
			}
		}
	}
	return keys.String()
}

// prompt reads the input, which stands between two rules. Claude Code hides the
// cursor, but keeps it in place.
func prompt(v agent.View) agent.Prompt {
	isRule := func(row string) bool { return strings.HasPrefix(row, "─") }
	goesOn := func(i int) bool {
		return i >= 0 && i < len(v.Rows) && (v.Rows[i] == "" || strings.HasPrefix(v.Rows[i], "  "))
	}
	top, below := v.Row, v.Row+1
	for goesOn(top) {
		top--
	}
	for goesOn(below) {
		below++
	}
	switch {
	case below >= len(v.Rows) || !isRule(v.Rows[below]):
		return agent.NoPrompt
	case top < 0 || strings.HasPrefix(v.Rows[top], "─── ↑ "): // its start has scrolled off
		return agent.Draft
	case !strings.HasPrefix(v.Rows[top], promptMark) && !strings.HasPrefix(v.Rows[top], shellMark):
		return agent.NoPrompt
	case v.Before == promptMark && below == v.Row+1 && (v.After == "" || !v.Drafting): // a suggestion may stand behind the cursor
		return agent.Empty
	}
	return agent.Draft
}
