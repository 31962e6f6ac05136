package screen

import "unicode/utf8"

const (
	maxParams = 32
	maxParam  = 65535
	maxOSC    = 64 << 10 // a longer string is dropped whole

	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

type state uint8

const (
	ground state = iota
	inEscape
	inCSI
	inOSC
	inString // one that the model skips: DCS, APC, PM, SOS or an overlong OSC
	afterOSC // an OSC string and the ESC of its terminator
)

// parser holds all that is unfinished, so that a write may end at any byte.
type parser struct {
	state  state
	char   []byte // the first bytes of a UTF-8 character
	osc    []byte
	prefix byte // of a CSI sequence: one of < = > ?
	inter  byte // the intermediate byte
	bad    bool // the sequence is malformed and will be ignored
	params [maxParams]int
	count  int
	colons uint32 // bit i: params[i] follows a colon
}

// Write takes the program's output. It never fails.
func (s *Screen) Write(p []byte) (int, error) {
	for i := 0; i < len(p); {
		b := p[i]
		switch {
		case len(s.char) > 0:
			i += s.finishChar(b)
		case s.state != ground || b < ' ' || b == del:
			s.step(b)
			i++
		case b < utf8.RuneSelf:
			i += s.printASCII(p[i:])
		case len(p)-i < utf8.UTFMax && !utf8.FullRune(p[i:]):
			s.char = append(s.char, p[i:]...)
			i = len(p)
		default:
			c, size := utf8.DecodeRune(p[i:])
			if size > 1 { // bytes that are not UTF-8 show nothing
				s.print(c)
			}
			i += size
		}
	}
	s.history.deliver()
	return len(p), nil
}

// finishChar adds b to a character begun in an earlier write, and returns 0 if it is no part of it.
func (s *Screen) finishChar(b byte) int {
	s.char = append(s.char, b)
	if !utf8.FullRune(s.char) {
		return 1
	}
	c, size := utf8.DecodeRune(s.char)
	s.char = s.char[:0]
	if size == 1 {
		return 0
	}
	s.print(c)
	return 1
}

// step takes a byte that is not text. Byte 0x9C ends no string: it occurs inside UTF-8.
func (s *Screen) step(b byte) {
	if s.state == afterOSC {
		if b == '\\' {
			s.state = ground
			s.command("\x1b\\")
			return
		}
		s.state = inEscape
	}
	switch {
	case b == esc:
		s.prefix, s.inter, s.bad = 0, 0, false
		if s.state == inOSC {
			s.state = afterOSC
		} else {
			s.state = inEscape
		}
	case b == can || b == sub:
		s.state = ground
	case s.state == inOSC || s.state == inString:
		s.stringByte(b)
	case b < ' ':
		s.control(b)
	case b >= del:
	case b < '0':
		s.bad = s.bad || s.inter != 0
		s.inter = b
	case s.state == inEscape:
		s.state = ground
		if !s.bad {
			s.escape(b)
		}
	case b < '@':
		s.paramByte(b)
	default:
		s.state = ground
		if !s.bad {
			s.csi(b)
		}
	}
}

func (s *Screen) stringByte(b byte) {
	switch {
	case b == bel:
		complete := s.state == inOSC
		s.state = ground
		if complete {
			s.command("\a")
		}
	case s.state == inString || b < ' ':
	case len(s.osc) == maxOSC:
		s.state = inString
	default:
		s.osc = append(s.osc, b)
	}
}

func (p *parser) paramByte(b byte) {
	switch {
	case p.inter != 0:
		p.bad = true
	case b <= '9':
		p.count = max(p.count, 1)
		n := &p.params[p.count-1]
		*n = min(*n*10+int(b-'0'), maxParam)
	case b >= '<':
		p.bad = p.bad || p.count > 0 || p.prefix != 0
		p.prefix = b
	case p.count == maxParams:
		p.bad = true
	default:
		p.count = max(p.count, 1)
		if b == ':' {
			p.colons |= 1 << p.count
		}
		p.params[p.count] = 0
		p.count++
	}
}

// param returns parameter i, or otherwise if it is absent or 0.
func (p *parser) param(i, otherwise int) int {
	if i >= p.count || p.params[i] == 0 {
		return otherwise
	}
	return p.params[i]
}
