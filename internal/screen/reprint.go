package screen

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const (
	// maxPast caps the text that a reprint is compared with. A longer reprint is
	// given again whole, which replaces all that a transcript holds of the first.
	maxPast = 256 << 10
	// maxSkip is how many bytes a reprint may leave out before a line.
	maxSkip = 8 << 10
	// minAnchor is how many bytes tell the start of a rewrapped line from chance.
	minAnchor = 12
	// maxMisses new lines in a row end a reprint.
	maxMisses = 500
)

// reprint recognises a conversation that is printed again after the scrollback
// was erased. Its texts are squeezed, with a newline before each line.
type reprint struct {
	past       []byte // what has left the screen since the scrollback was last erased
	overflowed bool
	expected   []byte // what has yet to be printed again
	rewrapped  bool   // the width has changed, so lines may break elsewhere
	resized    bool   // and the scrollback has not been erased since
	misses     int
	needle     []byte
}

// expectReprint is called when the scrollback is erased, just before or after a clear.
func (s *Screen) expectReprint() {
	h := &s.history
	if h.hook == nil || h.erased && !h.painted {
		return
	}
	s.hold()
	for start, y := 0, 0; y < len(h.frame); y++ {
		if h.frame[y].wrapped {
			continue
		}
		// After a change of width no row will match its reprint, so none is worth holding.
		line := h.frame[start : y+1]
		if h.resized || !slices.ContainsFunc(line, func(e entry) bool { return !e.given }) {
			h.retire(line)
		}
		start = y + 1
	}
	h.resized = false
	h.erased = true
	h.startReprint()
}

func (r *reprint) startReprint() {
	r.expected = append(r.past, '\n')
	if r.overflowed || len(r.past) == 0 {
		r.expected = nil
	}
	r.past, r.overflowed, r.misses = nil, false, 0
}

func (r *reprint) endReprint() {
	r.rewrapped = r.rewrapped && r.expected == nil
	r.expected = nil
}

// find returns what is left of expected after line, and whether line is next or soon in it.
func (r *reprint) find(expected, line []byte) ([]byte, bool) {
	r.needle = squeeze(r.needle[:0], line)
	if len(r.needle) == 0 {
		return expected, true
	}
	n := len(r.needle)
	if r.rewrapped {
		if rest, ok := cutAcrossLines(expected, r.needle[1:]); ok {
			return rest, true
		}
	}
	if !r.rewrapped || n <= minAnchor {
		r.needle = append(r.needle, '\n')
	}
	if i := bytes.Index(expected[:min(n+maxSkip, len(expected))], r.needle); i >= 0 {
		return expected[i+n:], true
	}
	return expected, false
}

// cutAcrossLines is bytes.CutPrefix that passes over the newlines in text.
func cutAcrossLines(text, prefix []byte) ([]byte, bool) {
	for ; len(prefix) > 0 && len(text) > 0; text = text[1:] {
		if text[0] == prefix[0] {
			prefix = prefix[1:]
		} else if text[0] != '\n' {
			break
		}
	}
	return text, len(prefix) == 0
}

// mayExpect reports whether a row, which need not be a whole line, could be part of a reprint.
func (r *reprint) mayExpect(row []byte) bool {
	if _, ok := r.find(r.expected, row); ok || r.expected == nil {
		return r.expected != nil
	}
	return bytes.Contains(r.expected[:min(maxSkip, len(r.expected))], bytes.Trim(r.needle, "\n"))
}

// markReprinted marks the lines of a frame that go on with the reprint. It
// expects them still, for they have yet to leave.
func (h *history) markReprinted(frame []entry) {
	rest, first := h.expected, 0
	line := append(h.scratch[:0], h.partial...)
	for y, e := range frame {
		if line = append(line, e.text...); e.wrapped {
			continue
		}
		var found bool
		rest, found = h.find(rest, line)
		for ; first <= y; first++ {
			frame[first].given = frame[first].given || found
		}
		line = line[:0]
	}
}

// repeats remembers a line that leaves, and reports whether it is the next part of a reprint.
func (r *reprint) repeats(line []byte) (found bool) {
	if !r.overflowed {
		r.past = squeeze(r.past, line)
		r.overflowed = len(r.past) > maxPast
	}
	if r.expected == nil {
		return false
	}
	if r.expected, found = r.find(r.expected, line); found {
		r.misses = 0
	} else if r.misses++; r.misses == maxMisses {
		r.endReprint()
	}
	return found
}

// squeeze appends a newline and the line without its filler, unless that leaves nothing.
func squeeze(b, line []byte) []byte {
	start := len(b)
	b = append(b, '\n')
	for len(line) > 0 {
		c, size := rune(line[0]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(line)
		}
		if !isFiller(c) {
			b = append(b, line[:size]...)
		}
		line = line[size:]
	}
	if len(b) == start+1 {
		return b[:start]
	}
	return b
}
