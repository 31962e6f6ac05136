package generic

import (
	"strings"
	"unicode"

	"goalrun/internal/agent"
	"goalrun/internal/text"
)

// A prompt is what stood on either side of the cursor when the program first waited for input.
type prompt struct{ before, after string }

var (
	digits     = text.NewPattern(`\d+`)
	unfinished = text.NewPattern(`(\.\.|…|%)$`) // "Loading..." is no prompt
)

// shape is a line with its counters and padding aside.
func shape(s string) string { return digits().ReplaceAllString(text.Line(s), "0") }

func trimEnd(s string) string { return strings.TrimRight(s, " ") }

func couldBePrompt(v agent.View) bool {
	before := shape(v.Before)
	return before != "" && !unfinished().MatchString(before)
}

func promptOf(v agent.View) prompt { return prompt{shape(v.Before), shape(v.After)} }

// shown reports whether there is a prompt at all: an empty line is none.
func (p prompt) shown() bool { return p.before != "" }

func (p prompt) at(v agent.View) bool { return shape(v.Before) == p.before }

func (p prompt) starts(v agent.View) bool { return strings.HasPrefix(shape(v.Before), p.before) }

func (p prompt) nothingAfter(v agent.View) bool {
	return shape(v.After) == p.after || words(v.After) == ""
}

// resembles reports whether the cursor is behind another prompt of the same
// family, as "ask> " is to "> ", or behind the first of a program that was slow
// to show one. One that ends as a question does is not.
func (p prompt) resembles(v agent.View) bool {
	sign := text.Tail(shape(v.Before), 1)
	return strings.ContainsAny(sign, ">$#%❯›»") && (strings.HasSuffix(p.before, sign) || !p.shown() && couldBePrompt(v)) && !strings.Contains(v.Before, "?")
}

// words is s with only its letters and digits, so that it compares alike however it was wrapped or framed.
func words(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}

// edge is how much of a message is enough to know it by.
const edge = 12

// holdsMessage reports whether the cursor is at the end of goalrun's own message.
func holdsMessage(v agent.View) bool {
	end := text.Tail(words(v.Message), edge)
	return end != "" && strings.HasSuffix(words(v.Before), end)
}

// echoes reports whether a line is part of goalrun's own message, perhaps behind a prompt.
func echoes(v agent.View, line string) bool {
	line, message := words(line), words(v.Message)
	if line == "" || message == "" {
		return false
	}
	return strings.Contains(message, line) || strings.HasSuffix(line, message) ||
		len(line) > 2*edge && strings.Contains(message, text.Tail(line, 2*edge))
}

var (
	// asks matches a line that waits for a key, a choice or a secret.
	asks = text.NewPattern(`(?i)\by(es)?\s*[/|]\s*no?\b|\(y\)es|\[y\]es|\byes or no\b|是/否|` +
		`\b(press|hit)\s+\W?(enter|return|any key|space)\b|按(回车|任意键)|` +
		`(password|passphrase|\bpin|api key|token|密码)[^:：]{0,60}[:：]\s*$|` +
		`\benter to (confirm|select|continue|submit)\b|\b(select|choose|choice|pick)\b.{0,40}[:?>\]]\s*$`)
	// option matches a row of a menu: one that is marked, or a numbered answer.
	option = text.NewPattern(`(?i)^[\s│┃|]*([❯›→▶▸●◉>*]\s*(\d+[.)]\s|(yes|no|allow|deny|accept|cancel)\b)|\(?\[?\d+[.)\]]\s*(yes|no|allow|deny|accept|cancel)\b)`)
	// question matches the cursor's line when it ends in a question, with or without a default.
	question = text.NewPattern(`[?？]\s*([(\[][^)\]]*[)\]])?\s*[:>]?\s*$`)
)

const (
	askRows  = 2 // of text, up from the cursor, that may hold a question
	menuRows = 8
)

// dialog reports whether the screen looks as if it waits for an answer.
func dialog(v agent.View) bool {
	// Once it is sent, a message that quotes a question does not hide that question.
	line := v.Before + v.After
	if ours := holdsMessage(v) || !v.Pasted.IsZero() && echoes(v, line); !ours && (asks().MatchString(line) || question().MatchString(v.Before) && v.Pasted.IsZero()) {
		return true
	}
	// A full-screen program hides its cursor, or parks it, while it shows a menu.
	last := v.Row
	if !v.CursorVisible || words(v.Before) == "" {
		last = len(v.Rows) - 1
	}
	for row, seen := last, 0; row >= 0 && seen < menuRows; row-- {
		line := v.Rows[row]
		if words(line) == "" {
			continue
		}
		seen++
		if !v.Pasted.IsZero() && echoes(v, line) {
			return false // the message is in the input, with nothing below it
		}
		if !echoes(v, line) && (option().MatchString(line) || seen <= askRows && !couldBePrompt(v) && asks().MatchString(line)) {
			return true
		}
	}
	return false
}
