package screen

import "slices"

// A mode is an index into privateModes.
type mode uint

const (
	modeFrame mode = iota
	modeWrap
	modeCursor
	modePaste
)

// privateModes are the DEC modes that are plain switches.
var privateModes = []int{
	modeFrame: 2026, modeWrap: 7, modeCursor: 25, modePaste: 2004,
	1, 5, 66, // cursor keys, reverse video, keypad
	9, 1000, 1001, 1002, 1003, 1005, 1006, 1007, 1015, 1016, // mouse
	1004, 2027, 2031, 2048, // focus, graphemes, colour scheme and size reports
}

// maxKitty is the depth of a kitty keyboard stack; a deeper push evicts the oldest.
const maxKitty = 16

// modes is zero for a terminal as a shell leaves it.
type modes struct {
	flipped     uint32 // bit m: mode m is not at its default
	altMode     int    // the mode that turned the alternate screen on
	insert      bool
	keypad      bool
	cursorStyle int
	otherKeys   int         // xterm's modifyOtherKeys
	kitty       [2]keyboard // of the main and the alternate screen
}

// keyboard is the state of the kitty keyboard protocol on one screen.
type keyboard struct {
	base  int // flags set with nothing pushed
	stack []int
}

func (m mode) onByDefault() bool { return m == modeWrap || m == modeCursor }

func (m *modes) changed(which mode) bool { return m.flipped&(1<<which) != 0 }

// setModes carries out the CSI sequences that switch something.
func (s *Screen) setModes(final byte) {
	params := s.params[:s.count]
	switch [3]byte{s.prefix, s.inter, final} {
	case [3]byte{'?', 0, 'h'}, [3]byte{'?', 0, 'l'}:
		for _, number := range params {
			s.setPrivate(number, final == 'h')
		}
	case [3]byte{0, 0, 'h'}, [3]byte{0, 0, 'l'}:
		if slices.Contains(params, 4) {
			s.insert = final == 'h'
		}
	case [3]byte{0, ' ', 'q'}:
		s.cursorStyle = s.param(0, 0)
	case [3]byte{'>', 0, 'm'}:
		if s.param(0, 4) == 4 {
			s.otherKeys = s.param(1, 0)
		}
	case [3]byte{'>', 0, 'u'}, [3]byte{'<', 0, 'u'}, [3]byte{'=', 0, 'u'}:
		k := &s.kitty[0]
		if s.Alt() {
			k = &s.kitty[1]
		}
		k.apply(s.prefix, s.param(0, 0), s.param(1, 1))
	}
}

func (s *Screen) setPrivate(number int, on bool) {
	switch number {
	case 6:
		s.origin, s.x = on, 0
		s.moveToRow(0)
	case 47, 1047, 1049:
		s.setAlt(number, on)
	case 1048:
		if on {
			s.saved = s.cursor
		} else {
			s.restoreCursor(s.saved)
		}
	}
	i := slices.Index(privateModes, number)
	if i < 0 {
		return
	}
	m := mode(i)
	if m == modeFrame && s.Alt() && on != s.InFrame() {
		s.capture()
	}
	s.flipped &^= 1 << m
	if on != m.onByDefault() {
		s.flipped |= 1 << m
	}
}

func (s *Screen) setAlt(number int, on bool) {
	if on == s.Alt() {
		return
	}
	s.beforeSwitch()
	if on {
		s.altMode, s.mainCursor, s.main = number, s.cursor, s.grid
		s.grid = fit(nil, len(s.main), new(int), nil)
		return
	}
	s.grid, s.main = s.main, nil
	if number == 1049 {
		s.restoreCursor(s.mainCursor)
	}
}

// reset carries out RIS.
func (s *Screen) reset() {
	s.setAlt(1049, false)
	s.eraseInScreen(2)
	s.modes, s.cursor, s.saved = modes{}, cursor{}, cursor{}
	s.top, s.bottom = 0, len(s.grid)-1
	for x := range s.tabs {
		s.tabs[x] = x%8 == 0
	}
}

func (k *keyboard) apply(op byte, n, how int) {
	switch op {
	case '>':
		if len(k.stack) == maxKitty {
			k.stack = slices.Delete(k.stack, 0, 1)
		}
		k.stack = append(k.stack, n)
	case '<':
		if n = max(n, 1); n > len(k.stack) {
			k.base, n = 0, len(k.stack)
		}
		k.stack = k.stack[:len(k.stack)-n]
	case '=':
		flags := &k.base
		if len(k.stack) > 0 {
			flags = &k.stack[len(k.stack)-1]
		}
		switch how {
		case 1:
			*flags = n
		case 2:
			*flags |= n
		case 3:
			*flags &^= n
		}
	}
}
