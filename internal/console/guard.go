package console

// This file holds the rules for each whole sequence of the agent's: what it
// does to the tracker, and what must be done around it to keep the panel.

// escape handles a short sequence, given without its ESC.
func (s *stream) escape(seq string) {
	if seq == "c" {
		s.erase()
	}
	s.flush()
	switch seq {
	case "]", "P", "_", "^", "X":
		s.state, s.opener = inString, seq[0]
	case "7":
		s.save()
	case "8":
		s.restore()
	case "D":
		s.down(1)
	case "E":
		s.move('E', 1, 0)
	case "M":
		s.down(-1)
	case "(0", "(B":
		s.pen.graphics[0] = seq[1] == '0'
	case ")0", ")B":
		s.pen.graphics[1] = seq[1] == '0'
	case "c":
		s.tracker, s.pasteOn = tracker{cols: s.cols, rows: s.rows, reserved: s.reserved, alt: s.alt}, false
		s.home()
		s.reclaim()
	}
}

// csi handles a control sequence.
func (s *stream) csi(params []byte, final byte) {
	var prefix, intermediate byte
	if len(params) > 0 && params[0] >= '<' {
		prefix, params = params[0], params[1:]
	}
	if n := len(params); n > 0 && params[n-1] < '0' {
		intermediate = params[n-1]
	}
	switch {
	case final == 'm' && prefix == 0 && intermediate == 0:
		s.pen.set(params)
		s.flush()
	case (final == 'h' || final == 'l') && prefix == '?' && intermediate == 0:
		s.modes(params, final == 'h')
	case final == 'p' && intermediate == '!': // soft reset
		s.flush()
		s.top, s.end, s.pen, s.origin, s.hasSaved = 0, 0, pen{}, false, false
		s.reclaim()
	case intermediate == 0 && (prefix == 0 || prefix == '?' && final == 'J'):
		first, n := number(params)
		second, _ := number(params[n:])
		s.command(final, first, second)
	default:
		s.flush()
	}
}

func (s *stream) command(final byte, first, second int) {
	switch final {
	case 'r':
		valid := s.setRegion(first, second)
		s.state, s.seq = between, s.seq[:0]
		if valid && s.reserved > 0 {
			s.fence()
		}
		return
	case 'J':
		// Some terminals move what is cleared into the scrollback.
		if first == 0 || first == 2 {
			s.erase()
		}
	case 'L', 'M':
		// Outside the scroll region, some shift every row below the cursor.
		if top, bottom := s.region(); s.y < top || s.y > bottom {
			s.erase()
		}
	}
	s.flush()
	s.move(final, first, second)
}

func (s *stream) modes(params []byte, on bool) {
	switches := false
	for rest := params; len(rest) > 0; {
		mode, n := number(rest)
		switches, rest = switches || switchesScreen(mode), rest[n:]
	}
	if switches {
		s.erase() // or it would still be there on coming back
	}
	s.flush() // leaves params intact, as nothing is collected before the loop ends
	for len(params) > 0 {
		mode, n := number(params)
		s.setMode(mode, on)
		if mode == 2004 && s.pasteOn {
			s.pasteOn, s.due = false, true
		}
		params = params[n:]
	}
	if switches {
		s.reclaim()
	}
}

// stepBack brings the cursor out of the panel. It covers every way to get
// there: absolute moves, moves from below the agent's own scroll region, and
// a cursor that was saved before the panel grew.
func (s *stream) stepBack() {
	s.printf("\x1b[%dd", s.last()+1)
	s.y, s.yKnown, s.wrap = s.last(), true, false
}
