package console

import (
	"encoding/binary"
	"unicode/utf8"
)

// state is where the agent's output has got to.
type state int

const (
	between     state = iota // the only state in which goalrun may write bytes of its own
	inCharacter              // part of a UTF-8 character
	inEscape
	inCSI
	inLongCSI // too long to mean anything here; it is passed on unread
	inString  // OSC, DCS, APC, PM or SOS
)

// stream is the agent's output on its way to the terminal. It is always
// followed, since a panel may be wanted at any moment, but changed only while
// one is shown. Escape sequences are then kept back until they are whole.
type stream struct {
	tracker
	state  state
	seq    []byte // the unfinished sequence or character
	opener byte   // the kind of the latest string, until its ESC has been read

	want    frame
	painted []string // the panel's rows as they are on the screen; nil if they are blank
	pasteOn bool     // goalrun has turned bracketed paste on for its own line
	due     bool     // the screen may differ from want
	resized bool     // the terminal has reset its scroll region,
	adrift  bool     // and has moved the painted rows

	passing bool // this write goes out as it came, so out is not filled
	out     []byte
}

func newStream(cols, rows int) stream {
	return stream{tracker: tracker{cols: cols, rows: rows}}
}

// filter returns the bytes to write for p, valid until the next call.
func (s *stream) filter(p []byte) []byte {
	s.out, s.passing = s.out[:0], s.reserved == 0 && !s.due
	due := s.due
	for rest := p; len(rest) > 0; {
		if due && s.state == between {
			s.draw()
			due = false
		}
		rest = rest[s.step(rest):]
		if s.reserved > 0 && s.y > s.last() && s.state == between {
			s.stepBack()
		}
	}
	if s.passing {
		return p
	}
	if s.due && s.state == between {
		s.draw()
	}
	return s.out
}

func (s *stream) emit(p []byte) {
	if !s.passing {
		s.out = append(s.out, p...)
	}
}

// step reads a piece of p and returns its length, which is 0 if only the state changed.
func (s *stream) step(p []byte) int {
	b := p[0]
	switch {
	case s.state == inCharacter:
		return s.character(p)
	case b == esc && s.state == inEscape && s.opener == 'P': // doubled, in a string for tmux to pass on
		s.collect(p[:1])
		s.flush()
		s.state = inString
	case b == esc:
		if s.state != inString {
			s.opener = 0
		}
		s.flush()
		s.state = inEscape
		if len(p) > 2 && p[1] == '[' {
			s.state = inCSI
			s.collect(p[:2])
			return 2 + s.sequence(p[2:])
		}
		s.collect(p[:1])
	case b == can || b == sub || b == bel && s.state == inString && s.opener == ']':
		s.flush()
		s.emit(p[:1])
	case s.state == inString:
		n := 1
		for n < len(p) && p[n] >= ' ' {
			n++
		}
		s.emit(p[:n])
		return n
	case b < ' ' || b == del:
		s.emit(p[:1])
		s.control(b)
	case s.state != between:
		return s.sequence(p)
	default:
		return s.text(p)
	}
	return 1
}

// text reads a run of printable characters.
func (s *stream) text(p []byte) int {
	n := printableASCII(p)
	if n > 0 {
		s.print(n, 1, rune(p[n-1]))
	}
	for n < len(p) && p[n] >= utf8.RuneSelf {
		r, size := utf8.DecodeRune(p[n:])
		if size == 1 && !utf8.FullRune(p[n:]) {
			s.state, s.seq, n = inCharacter, append(s.seq, p[n:]...), len(p)
			break
		}
		s.char(r)
		n += size
	}
	s.emit(p[:n])
	if s.reserved > 0 && s.y > s.last() { // it has wrapped into the panel
		s.painted, s.due = nil, true
	}
	return n
}

// printableASCII returns how many such bytes p begins with. It is the inner
// loop of all output, and looks at eight bytes at a time.
func printableASCII(p []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(p); n += 8 {
		if w := binary.LittleEndian.Uint64(p[n:]); (w|(w-ones*' ')|(w+ones))&highs != 0 {
			break
		}
	}
	for n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return n
}

// character goes on with a character that was split across writes.
func (s *stream) character(p []byte) int {
	n := 0
	if !utf8.RuneStart(p[0]) {
		n, s.seq = 1, append(s.seq, p[0])
		s.emit(p[:1])
	}
	if n == 0 || utf8.FullRune(s.seq) {
		r, _ := utf8.DecodeRune(s.seq)
		s.char(r)
		s.state, s.seq = between, s.seq[:0]
	}
	return n
}

// sequence reads on in an escape or control sequence.
func (s *stream) sequence(p []byte) int {
	firstFinal := byte('@')
	if s.state == inEscape {
		firstFinal = '0'
	}
	n := 0
	for n < len(p) && p[n] >= ' ' && p[n] < firstFinal {
		n++
	}
	ended := n < len(p) && p[n] >= firstFinal && p[n] != del
	if ended {
		n++
	}
	if s.state == inLongCSI || len(s.seq)+n > maxSequence {
		s.flush()
		s.emit(p[:n])
		if !ended {
			s.state = inLongCSI
		}
		return n
	}
	s.collect(p[:n])
	switch {
	case !ended:
	case s.state == inCSI:
		s.csi(s.seq[2:len(s.seq)-1], p[n-1])
	case len(s.seq) == 2 && p[0] == '[':
		s.state = inCSI
	default:
		s.escape(string(s.seq[1:]))
	}
	return n
}

// collect adds to the unfinished sequence, which is kept back under a panel.
func (s *stream) collect(p []byte) {
	s.seq = append(s.seq, p...)
	if s.reserved == 0 {
		s.emit(p)
	}
}

// flush lets the present sequence through as it is, and ends it.
func (s *stream) flush() {
	if s.reserved > 0 {
		s.emit(s.seq)
	}
	s.state, s.seq = between, s.seq[:0]
}
