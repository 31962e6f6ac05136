package console

import (
	"fmt"
	"slices"
	"strings"
)

const (
	saveCursor, restoreCursor = "\x1b7", "\x1b8"
	originOn, originOff       = "\x1b[?6h", "\x1b[?6l"
	pasteOn, pasteOff         = "\x1b[?2004h", "\x1b[?2004l"
	wholeScreen               = "\x1b[r"
	index                     = "\x1bD" // one row down, scrolling at the bottom
	endString                 = "\x1b\\"
)

// frame is what goalrun wants on the screen.
type frame struct {
	rows  []string
	paste bool // the own line needs bracketed paste, or a pasted newline would be Enter
}

// show returns the bytes that draw f. In the middle of the agent's sequence or
// character there are none, and filter draws f as soon as that has ended.
func (s *stream) show(f frame) []byte {
	f.paste = f.paste && len(f.rows) > 0
	s.want, s.out, s.passing = f, s.out[:0], false
	s.due = s.reserved > 0 || len(f.rows) > 0
	if s.due && s.state == between {
		s.draw()
	}
	return s.out
}

// finish returns the bytes that remove the panel now. A sequence that the
// agent left unfinished is ended first, or it would swallow what follows.
func (s *stream) finish() []byte {
	var out []byte
	if s.state != between {
		out = append([]byte(endString), can)
		s.state, s.seq = between, s.seq[:0]
	}
	return append(out, s.show(frame{})...)
}

// resize follows a change of the terminal's size. Terminals then reset the
// scroll region, and move or re-wrap the rows as they please.
func (s *stream) resize(cols, rows int) {
	if cols != s.cols || rows != s.rows {
		s.cols, s.rows, s.top, s.end = cols, rows, 0, 0
		s.adrift, s.painted = s.reserved > 0, nil
		s.lose()
	}
	s.resized = s.reserved > 0
}

func (s *stream) printf(format string, args ...any) {
	s.out = fmt.Appendf(s.out, format, args...)
}

func (s *stream) put(text string) { s.out = append(s.out, text...) }

// draw makes the screen match want.
func (s *stream) draw() {
	if rows := len(s.want.rows); rows != s.reserved || s.resized {
		s.erase()
		s.reserved = rows
		s.makeRoom()
	}
	if !slices.Equal(s.painted, s.want.rows) {
		s.paintRows(s.want.rows)
		s.painted = s.want.rows
	}
	switch want := s.want.paste && !s.paste; {
	case want && !s.pasteOn:
		s.put(pasteOn)
	case !want && s.pasteOn:
		s.put(pasteOff)
	}
	s.pasteOn, s.due = s.want.paste && !s.paste, false
}

// erase blanks the panel's rows until the next draw.
func (s *stream) erase() {
	if s.painted != nil {
		s.paintRows(make([]string, s.reserved))
		s.painted, s.due = nil, true
	}
}

func (s *stream) paintRows(rows []string) {
	if len(rows) == 0 {
		return
	}
	s.aside(func() {
		for i, row := range rows {
			if i >= len(s.painted) || row != s.painted[i] {
				s.printf("\x1b[%dH\x1b[2K%s%s", s.last()+2+i, row, plain)
			}
		}
	})
}

// reclaim takes the panel's rows again, on a screen that has been reset or switched.
func (s *stream) reclaim() {
	if s.reserved > 0 {
		s.makeRoom()
		s.due = true
	}
}

// makeRoom gets the cursor above the panel's rows and fences them off. Going
// down and up again scrolls just as far as is needed, wherever the cursor is.
func (s *stream) makeRoom() {
	s.aside(func() { s.put(wholeScreen) })
	n := s.reserved
	if s.adrift {
		n = max(n, 1)
	}
	if n > 0 {
		s.printf("%s\x1b[%dA", strings.Repeat(index, n), n)
		if s.y >= s.rows-1-n {
			s.y, s.yKnown = max(s.rows-1-n, 0), true
		}
	}
	if s.adrift { // the old panel is somewhere below the cursor
		s.aside(func() { s.put("\x1b[E\x1b[J") })
	}
	s.aside(s.fence)
	s.resized, s.adrift, s.painted = false, false, nil
}

// fence sets the scroll region, which also moves the cursor home.
func (s *stream) fence() {
	if top, bottom := s.region(); top == 0 && bottom == s.rows-1 {
		s.put(wholeScreen)
	} else {
		s.printf("\x1b[%d;%dr", top+1, bottom+1)
	}
}

// aside runs draw with a plain pen, and then puts everything back.
//
// The terminal's saved cursor is the surest way back, but there is only one. If
// the agent is using it, the way back is the tracked position. If that is not
// known either, the agent's cursor is saved again from its distance to this one.
func (s *stream) aside(draw func()) {
	borrow := !s.hasSaved || !s.xKnown || !s.yKnown
	if borrow {
		s.put(saveCursor)
	}
	s.out = new(pen).change(s.out, &s.pen)
	if s.origin {
		s.put(originOff)
	}
	draw()
	y := s.y
	if s.origin {
		s.put(originOn)
		top, _ := s.region()
		y -= top
	}
	if borrow {
		s.put(restoreCursor)
	} else {
		s.printf("\x1b[%d;%dH", max(y, 0)+1, s.x+1)
		s.out = s.pen.change(s.out, &pen{})
	}
	if borrow && s.hasSaved && s.saved.yKnown == s.yKnown {
		s.walk(&s.cursor, &s.saved)
		s.put(saveCursor)
		s.walk(&s.saved, &s.cursor)
	}
	// Not every terminal restores a pending wrap. Writing the row's last character again does.
	if s.wrap && s.xKnown {
		s.printf("\x1b[%dG", s.cols-cells.RuneWidth(s.edge)+1)
		s.out = s.edgePen.change(s.out, &s.pen)
		s.put(string(s.edge))
		s.out = s.pen.change(s.out, &s.edgePen)
	}
}

// walk goes from one cursor to another in relative moves.
func (s *stream) walk(from, to *cursor) {
	by := func(n int, forward, back byte) {
		if n > 0 {
			s.printf("\x1b[%d%c", n, forward)
		} else if n < 0 {
			s.printf("\x1b[%d%c", -n, back)
		}
	}
	by(to.y-from.y, 'B', 'A')
	by(to.x-from.x, 'C', 'D')
	s.out = to.pen.change(s.out, &from.pen)
}
