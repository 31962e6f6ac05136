package console

import (
	"slices"
	"strings"
	"unicode"

	"goalrun/internal/text"
)

// maxLine caps an editor, in characters. It is well past the longest
// objective, so a line that was cut is still refused as too long.
const maxLine = 100000

// editor is text with a cursor. It is goalrun's own line, and also the best
// guess at what the person has typed into the agent.
type editor struct {
	text []rune
	at   int
}

func (e *editor) String() string { return text.Clean(string(e.text)) }

// apply carries out an editing key, and says whether it knew the key.
func (e *editor) apply(ev event) bool {
	switch ev.op {
	case opText, opNewline, opLineFeed, opPasteText:
		add := []rune(text.Head(ev.text, maxLine-len(e.text)))
		e.text = slices.Insert(e.text, e.at, add...)
		e.at += len(add)
	case opBackspace:
		e.cut(max(e.at-1, 0), e.at)
	case opDelete, opQuit:
		e.cut(e.at, min(e.at+1, len(e.text)))
	case opCutWord:
		e.cut(e.word(-1), e.at)
	case opCutStart:
		e.cut(e.seek(e.at, -1, isBreak), e.at)
	case opCutEnd:
		e.cut(e.at, e.seek(e.at, 1, isBreak))
	case opLeft:
		e.at = max(e.at-1, 0)
	case opRight:
		e.at = min(e.at+1, len(e.text))
	case opWordLeft:
		e.at = e.word(-1)
	case opWordRight:
		e.at = e.word(1)
	case opHome:
		e.at = 0
	case opEnd:
		e.at = len(e.text)
	case opPasteStart, opPasteEnd, opReport, opRelease:
	default:
		return false
	}
	return true
}

func (e *editor) cut(from, to int) {
	e.text, e.at = slices.Delete(e.text, from, to), from
}

// seek moves from i by step until the next character meets stop.
func (e *editor) seek(i, step int, stop func(rune) bool) int {
	for next := i + min(step, 0); next >= 0 && next < len(e.text) && !stop(e.text[next]); next += step {
		i += step
	}
	return i
}

// word returns the far end of the next word in the direction of step.
func (e *editor) word(step int) int {
	return e.seek(e.seek(e.at, step, func(r rune) bool { return !unicode.IsSpace(r) }), step, unicode.IsSpace)
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' }

// view draws the text on one row, scrolled so that the cursor shows. The cursor
// is a cell in reverse video, since the terminal's own stays with the agent.
func (e *editor) view(prompt string, cols int) string {
	prompt = cells.Truncate(prompt, cols/2, "")
	under, after := " ", ""
	if e.at < len(e.text) {
		under, after = printable(e.text[e.at:e.at+1]), printable(e.text[e.at+1:min(len(e.text), e.at+2*cols)])
	}
	room := cols - cells.StringWidth(prompt) - cells.StringWidth(under)
	before := printable(e.text[max(0, e.at-2*cols):e.at])
	if over := cells.StringWidth(before) - (room - min(cells.StringWidth(after), room/4)); over > 0 {
		before = cells.TruncateLeft(before, over+1, "…")
	}
	if room -= cells.StringWidth(before); room < 0 {
		return prompt
	}
	return prompt + before + reverse + under + plain + cells.Truncate(after, room, "")
}

func printable(rs []rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case isBreak(r):
			return '↵'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, string(rs))
}
