package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"goalrun/internal/text"
)

const (
	maxPanelText = 20000 // characters; more than any screen holds
	minAgentRows = 2     // the smallest scroll region that terminals accept

	reverse, plain = "\x1b[7m", "\x1b[m"
)

// cells measures text. Characters of ambiguous width count as one cell in
// every locale, as terminals draw them by default.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

// panel is the text given to Console.Panel, cleaned.
type panel struct {
	shown  bool
	body   []string
	status string
}

func newPanel(lines []string) panel {
	if len(lines) == 0 {
		return panel{}
	}
	last := len(lines) - 1
	p := panel{shown: true, status: text.Line(text.Head(lines[last], maxPanelText))}
	if last > 0 {
		body := text.Clean(text.Clip(strings.Join(lines[:last], "\n"), maxPanelText))
		p.body = strings.Split(strings.ReplaceAll(body, "\t", "    "), "\n")
	}
	return p
}

// compose returns the rows below the agent: the panel's body, goalrun's own
// line and the status row. The caller holds mu.
//
// No row is padded. A terminal that narrows would wrap the padding, and push
// the agent's rows up.
func (c *Console) compose() []string {
	room := min(c.rows*2/3, c.rows-minAgentRows)
	r := &c.router
	var foot []string
	switch {
	case r.line != nil:
		foot = append(foot, r.line.view(r.prompt, c.cols))
	case r.asking:
		foot = append(foot, new(editor).view(replyPrompt, c.cols))
	}
	switch {
	case !c.panel.shown:
	case r.heldText != "":
		// Withheld keys borrow the status row: most end up as the agent's own
		// command, and a row of their own would resize it twice.
		foot = append(foot, new(editor).view(r.heldText, c.cols))
	default:
		foot = append(foot, reverse+cells.Truncate(c.panel.status, c.cols, "…"))
	}
	if len(foot) >= room {
		return foot[:max(room, 0)]
	}
	var body []string
	for _, line := range c.panel.body {
		body = append(body, wrap(line, c.cols)...)
	}
	return append(shorten(body, room-len(foot), c.cols), foot...)
}

// wrap breaks a line into rows, behind a space where there is one near the edge.
func wrap(line string, cols int) []string {
	var rows []string
	for {
		row := cells.Truncate(line[:len(text.Head(line, 4*cols))], cols, "")
		if row == line || row == "" {
			return append(rows, row)
		}
		if i := strings.LastIndexByte(row, ' '); i > len(row)*2/3 && line[len(row)] != ' ' {
			row = row[:i+1]
		}
		rows, line = append(rows, row), line[len(row):]
	}
}

// shorten drops rows from the middle until n are left, and says so there.
func shorten(rows []string, n, cols int) []string {
	if len(rows) <= n {
		return rows
	}
	tail := (n - 1) / 4
	note := cells.Truncate(fmt.Sprintf("… %d more lines", len(rows)-n+1), cols, "")
	return slices.Replace(rows, n-1-tail, len(rows)-tail, note)
}
