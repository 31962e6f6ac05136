package gemini

import (
	"slices"
	"strings"

	"goalrun/internal/agent"
	"goalrun/internal/text"
)

// A sight is what one frame shows. It goes by rows alone: the cursor leaves the
// input whenever the terminal loses the focus.
type sight struct {
	prompt   agent.Prompt
	box      string // the text of the dialog or picker that has the keyboard
	busy     bool
	header   bool // it is drawn once Gemini CLI has loaded
	resuming bool
}

const statusRows = 10 // above the input, for the spinner and queued messages

var (
	input       = text.NewPattern(`^ ([>*!]|\(r:\))( |$)`)
	placeholder = text.NewPattern(`^ . {3}(Type your message|Press 'Esc' for NORMAL)`)
	otherMode   = text.NewPattern(`^ ([!(]|. {3}Press 'i' for INSERT)`) // shell, search, or vim's normal mode
	entry       = text.NewPattern(`^[✦✕ℹ] `)                            // of the conversation: an answer, an error or a notice
	boxStart    = text.NewPattern(`^ ?╭`)
	boxEnd      = text.NewPattern(`^ ?╰`)
	spinner     = text.NewPattern(`^ [⠁-⣿] .*\(esc to cancel, `)
	queued      = text.NewPattern(`^  Queued \(press`)
	resuming    = text.NewPattern(`^ *[⠁-⣿] Resuming session`)
	header      = text.NewPattern(`Gemini CLI v\d`)
	offers      = text.NewPattern(`(?m)^● +\d+\. |^Enter to `)
	choice      = text.NewPattern(`^[\s│]*● +\d+\. `)
)

func see(v agent.View) (s sight) {
	rows := v.Rows
	s.header, s.resuming = slices.ContainsFunc(rows, header().MatchString), slices.ContainsFunc(rows, resuming().MatchString)
	// The title says Ready in a start-up dialog, Working in the quota dialog, and
	// Action Required for any command that falls silent. It can also be turned off.
	s.busy = strings.HasPrefix(v.Title, "✦") || strings.HasPrefix(v.Title, "⏲") || strings.HasPrefix(v.Title, "✋")

	// The input's frame depends on the terminal's colours, and earlier messages look just like it.
	at := last(rows, input().MatchString)
	if end := last(rows, boxEnd().MatchString); end > at {
		s.box = boxText(rows[:end])
		return s
	}
	if at < 0 || last(rows, entry().MatchString) > at {
		return s
	}
	above := rows[max(0, at-statusRows):at]
	s.busy = s.busy || slices.ContainsFunc(above, queued().MatchString) ||
		!strings.HasPrefix(v.Title, "◇") && slices.ContainsFunc(above, spinner().MatchString)
	switch row := rows[at]; {
	case strings.HasPrefix(v.Title, "✋") && slices.ContainsFunc(rows[:at], choice().MatchString):
		// A setting keeps the input in sight below a question.
		s.box = boxText(rows[:max(0, last(rows, boxEnd().MatchString))])
	case otherMode().MatchString(row):
	case placeholder().MatchString(row):
		s.prompt = agent.Empty
	default:
		s.prompt = agent.Draft
	}
	return s
}

func last(rows []string, match func(string) bool) int {
	for i, row := range slices.Backward(rows) {
		if match(row) {
			return i
		}
	}
	return -1
}

// boxText is the text of the box in which rows end.
func boxText(rows []string) string {
	top := last(rows, boxStart().MatchString)
	var lines []string
	for _, row := range rows[top+1:] {
		if line := strings.Trim(text.Line(row), " │╭╮╰╯─"); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
