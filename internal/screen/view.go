package screen

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"goalrun/internal/text"
)

// A view is a row's text with the hashes by which frames are compared.
type view struct {
	text    string
	wrapped bool
	key     uint64 // of all but filler, so a scroll bar changes nothing; 0 if there is no more
	shape   uint64 // of the letters alone, so a ticking line keeps it
}

func newView(row []byte, wrapped bool) view {
	const prime = 1099511628211
	v := view{text: string(trimRow(row, wrapped)), wrapped: wrapped}
	for _, c := range v.text {
		if isFiller(c) {
			continue
		}
		v.key = (v.key ^ uint64(c)) * prime
		if c|' ' >= 'a' && c|' ' <= 'z' || c >= utf8.RuneSelf && unicode.IsLetter(c) {
			v.shape = (v.shape ^ uint64(c)) * prime
		}
	}
	return v
}

// isFiller reports whether c is a space or draws a border, a bar or a picture in Braille.
func isFiller(c rune) bool {
	return c == ' ' || c >= 0x2500 && c < 0x25a0 || c >= 0x2800 && c <= 0x28ff
}

// busyLine is a line such as "✻ Thinking…" or "• Working (3s, esc to interrupt)".
var busyLine = text.NewPattern(`^[·✢✳✶✻✽] \pL+…( +\(.*)?$|^. .*\(\d+[hms]\b.*esc to interrupt\)$`)

// isSpinner reports whether line is a frame of a common spinner, which needs no second frame to tell.
func isSpinner(line []byte) bool {
	line = bytes.TrimLeft(line, " ")
	c, size := utf8.DecodeRune(line)
	if size < 2 || len(line) > size && line[size] != ' ' {
		return false
	}
	if c > 0x2800 && c <= 0x28ff {
		return true
	}
	// The pattern is slow, and bulleted lines are many.
	return (bytes.Contains(line, []byte("…")) || bytes.HasSuffix(line, []byte("interrupt)"))) && busyLine().Match(line)
}

// An entry is a row of a frame.
type entry struct {
	view
	given     bool
	ticking   bool // it took the place of a row of the same shape
	uncovered bool // a scroll downwards opened it, so old text may come back here
}
