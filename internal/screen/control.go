package screen

import "strings"

// This file says what each control and sequence does. Where terminals differ it follows tmux.

func (s *Screen) control(b byte) {
	switch b {
	case '\b':
		if s.x == 0 && s.y > 0 && s.grid[s.y-1].wrapped {
			s.x, s.y = s.cols, s.y-1
		}
		s.x = max(s.x-1, 0)
	case '\t':
		s.tab(1, 1)
	case '\n', '\v', '\f':
		s.history.prompt.leave(true)
		s.lineFeed()
	case '\r':
		s.x = 0
	case 0x0e:
		s.shift = 1
	case 0x0f:
		s.shift = 0
	}
}

func (s *Screen) escape(b byte) {
	if s.inter == '(' || s.inter == ')' {
		s.drawing[s.inter-'('] = b == '0'
	}
	if s.inter != 0 {
		return
	}
	switch b {
	case '[':
		s.state, s.count, s.colons, s.params[0] = inCSI, 0, 0, 0
	case ']':
		s.state, s.osc = inOSC, s.osc[:0]
	case 'P', 'X', '^', '_':
		s.state = inString
	case '7':
		s.saved = s.cursor
	case '8':
		s.restoreCursor(s.saved)
	case 'D':
		s.lineFeed()
	case 'E':
		s.x = 0
		s.lineFeed()
	case 'H':
		s.tabs[min(s.x, s.cols-1)] = true
	case 'M':
		if s.y == s.top {
			s.scrollDown(s.top, s.bottom, 1)
		} else {
			s.y = max(s.y-1, 0)
		}
	case '=', '>':
		s.keypad = b == '='
	case 'c':
		s.reset()
	}
}

// csi dispatches on prefix and intermediate too: CSI > 1 u is not CSI u.
func (s *Screen) csi(final byte) {
	switch {
	case final == 'c' || final == 'n' || final == 't' || final == 'p' && s.inter == '$':
		s.answer(final)
	case s.prefix != 0 || s.inter != 0 || final == 'h' || final == 'l':
		s.setModes(final)
	case final == 'm':
		s.pen.apply(s.params[:max(s.count, 1)], s.colons)
	default:
		s.move(final)
		s.edit(final)
	}
}

func (s *Screen) move(final byte) {
	n := s.param(0, 1)
	switch final {
	case 'A':
		s.moveBy(-n)
	case 'B', 'e':
		s.moveBy(n)
	case 'C', 'a':
		s.x = min(s.x+n, s.cols-1)
	case 'D':
		s.x = max(s.x-n, 0)
	case 'E':
		s.x = 0
		s.moveBy(n)
	case 'F':
		s.x = 0
		s.moveBy(-n)
	case 'G', '`':
		s.x = min(n, s.cols) - 1
	case 'H', 'f':
		if n == 1 && s.param(1, 1) == 1 && s.y > 0 && !s.Alt() {
			s.hold() // a full-screen program on the main screen starts a frame
		}
		s.x = min(s.param(1, 1), s.cols) - 1
		s.moveToRow(n - 1)
	case 'd':
		s.moveToRow(n - 1)
	case 'I':
		s.tab(n, 1)
	case 'Z':
		s.tab(n, -1)
	case 'g':
		if s.param(0, 0) == 0 {
			s.tabs[min(s.x, s.cols-1)] = false
		} else if n == 3 {
			clear(s.tabs)
		}
	case 'r':
		if bottom := min(s.param(1, maxSize), len(s.grid)); n < bottom {
			s.top, s.bottom, s.x = n-1, bottom-1, 0
			s.moveToRow(0)
		}
	case 's':
		s.saved = s.cursor
	case 'u':
		s.restoreCursor(s.saved)
	}
}

func (s *Screen) edit(final byte) {
	n, bottom := s.param(0, 1), s.bottom
	if s.y < s.top || s.y > bottom {
		bottom = len(s.grid) - 1
	}
	switch final {
	case '@':
		s.touch().insert(s.x, n, s.cols)
	case 'P':
		s.touch().remove(s.x, n)
	case 'X':
		s.eraseCells(s.x, s.x+n)
	case 'K':
		s.eraseInRow(s.param(0, 0))
	case 'J':
		s.eraseInScreen(s.param(0, 0))
	case 'L':
		s.scrollDown(s.y, bottom, n)
	case 'M':
		s.scrollUp(s.y, bottom, n)
	case 'S':
		s.scrollUp(s.top, s.bottom, n)
	case 'T':
		s.scrollDown(s.top, s.bottom, n)
	case 'b':
		for n = min(n, s.cols-s.x); n > 0 && s.last != 0; n-- {
			s.print(s.last)
		}
	}
}

// moveBy moves the cursor up or down, as far as the scroll region's edge.
func (s *Screen) moveBy(n int) {
	s.history.prompt.leave(false)
	top, bottom := 0, len(s.grid)-1
	if s.y >= s.top {
		top = s.top
	}
	if s.y <= s.bottom {
		bottom = s.bottom
	}
	s.x, s.y = min(s.x, s.cols-1), min(max(s.y+n, top), bottom)
}

func (s *Screen) moveToRow(y int) {
	s.history.prompt.leave(false)
	if s.origin {
		y = min(s.top+y, s.bottom)
	}
	s.y = min(y, len(s.grid)-1)
}

// tab passes n tab stops, forwards or backwards.
func (s *Screen) tab(n, step int) {
	for n > 0 && s.x+step >= 0 && s.x+step < s.cols {
		if s.x += step; s.tabs[s.x] {
			n--
		}
	}
}

func (s *Screen) restoreCursor(c cursor) {
	s.cursor = c
	s.x, s.y = min(c.x, s.cols-1), min(c.y, len(s.grid)-1)
}

// command carries out an OSC string, which ended with terminator.
func (s *Screen) command(terminator string) {
	payload := string(s.osc)
	switch number, rest, _ := strings.Cut(payload, ";"); number {
	case "0", "2":
		s.title = strings.ToValidUTF8(rest, "")
	case "10", "11":
		s.answerColour(number, rest, terminator)
	}
	if s.hooks.OSC != nil {
		s.hooks.OSC(payload)
	}
}
