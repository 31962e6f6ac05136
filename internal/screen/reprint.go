package screen

import "bytes"

const (
	// maxPast caps the text that a reprint is compared with. A longer reprint is
	// given again whole, which replaces all that a transcript holds of the first.
	maxPast = 256 << 10
	// A reprint may leave out up to maxSkip bytes before a line of at least
	// minAnchor. A shorter line matches by chance, so it must come exactly next.
	maxSkip   = 8 << 10
	minAnchor = 12
	// maxMisses new lines in a row end a reprint.
	maxMisses = 500
)

// reprint recognises a conversation that is printed again after the scrollback
// was erased. It compares text without spaces, borders or line ends, because
// the usual cause is a new width, which moves them all.
type reprint struct {
	past       []byte // what has left the screen since the scrollback was last erased
	overflowed bool
	expected   []byte // what has yet to be printed again
	misses     int
	squeezed   []byte
}

// expectReprint is called when the scrollback is erased.
func (s *Screen) expectReprint() {
	h := &s.history
	if len(h.past) == 0 && len(h.expected) > 0 {
		return // erased twice over
	}
	// The screen is cleared just before or just after.
	for _, e := range h.frame {
		if e.given {
			h.past = squeeze(h.past, []byte(e.text))
		}
	}
	for _, r := range s.grid {
		h.past = squeeze(h.past, []byte(r.given))
	}
	h.startReprint()
}

func (r *reprint) startReprint() {
	r.expected = r.past
	if r.overflowed {
		r.expected = nil
	}
	r.past, r.overflowed, r.misses = nil, false, 0
}

func (r *reprint) endReprint() { r.expected = nil }

// find returns where line ends in the expected text, or -1.
func (r *reprint) find(line []byte) int {
	r.squeezed = squeeze(r.squeezed[:0], line)
	n := len(r.squeezed)
	reach := n
	if n >= minAnchor {
		reach += maxSkip
	}
	i := bytes.Index(r.expected[:min(reach, len(r.expected))], r.squeezed)
	if i < 0 {
		return -1
	}
	return i + n
}

// expects reports whether row is part of a reprint.
func (r *reprint) expects(row []byte) bool { return len(r.expected) > 0 && r.find(row) >= 0 }

// repeats remembers line, and reports whether it is the next part of a reprint.
func (r *reprint) repeats(line []byte) bool {
	if !r.overflowed {
		r.past = squeeze(r.past, line)
		r.overflowed = len(r.past) > maxPast
	}
	if len(r.expected) == 0 {
		return false
	}
	end := r.find(line)
	if end >= 0 {
		r.expected, r.misses = r.expected[end:], 0
	} else if r.misses++; r.misses == maxMisses {
		r.endReprint()
	}
	return end >= 0
}

// squeeze appends text without its spaces and its box-drawing and block characters.
func squeeze(b, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ':
		case c == 0xe2 && i+2 < len(text) && (text[i+1] == 0x94 || text[i+1] == 0x95 || text[i+1] == 0x96 && text[i+2] < 0xa0):
			i += 2 // U+2500 to U+259F
		default:
			b = append(b, c)
		}
	}
	return b
}
