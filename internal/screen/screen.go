// Package screen is a text-only model of a terminal. It follows what a program
// prints, and tells what is on the screen, what a person has seen there, and
// which modes the program has left set.
package screen

import "strings"

// maxSize caps the columns and the rows, whatever a terminal claims.
const maxSize = 2000

// Hooks are called from Write, Resize and Flush, each in stream order. Any may
// be nil. They may read the Screen but must not change it.
type Hooks struct {
	// OSC gets each complete OSC string, such as "7501;state=done".
	OSC func(payload string)
	// Reply gets the answers to the program's queries. Leave it nil while a
	// real terminal is attached, or the program gets two answers.
	Reply func(answer []byte)
	// Lines gets each line that a person saw, once and in order. Short lines
	// come several at a time, joined by newlines. Blank lines are left out.
	Lines func(lines string)
}

// A Screen is not safe for concurrent use.
type Screen struct {
	hooks Hooks
	parser
	cursor
	modes

	cols        int
	grid        []*row // the rows on show
	main        []*row // the main screen's rows while the alternate one shows, else nil
	top, bottom int    // the scroll region, inclusive
	tabs        []bool
	saved       cursor // by DECSC
	mainCursor  cursor // by mode 1049
	last        rune   // what REP repeats
	title       string
	scrolled    uint64
	widths      [1 << 16]uint8 // one more than the width of each character met so far
	history     history
}

// cursor is what DECSC saves.
type cursor struct {
	x, y    int // x equals the width after a write to the last column
	pen     pen
	origin  bool
	drawing [2]bool // G0 and G1 hold the line-drawing set
	shift   int     // which of them is in use
}

// New returns an empty screen. A size of zero means 80 by 24.
func New(cols, rows int, h Hooks) *Screen {
	s := &Screen{hooks: h}
	s.history.hook = h.Lines
	s.Resize(cols, rows)
	return s
}

// Resize changes the size, without rewrapping text.
func (s *Screen) Resize(cols, rows int) {
	if cols <= 0 {
		cols = 80
	}
	if rows <= 0 {
		rows = 24
	}
	cols, rows = min(cols, maxSize), min(rows, maxSize)
	if cols == s.cols && rows == len(s.grid) {
		return
	}
	if s.Alt() {
		s.capture()
		s.main = fit(s.main, rows, &s.mainCursor.y, func(*row) {})
		s.grid = fit(s.grid, rows, &s.y, func(*row) {})
	} else {
		s.grid = fit(s.grid, rows, &s.y, s.leaveMain)
	}
	for x := len(s.tabs); x < cols; x++ {
		s.tabs = append(s.tabs, x%8 == 0)
	}
	if s.cols != 0 && cols != s.cols {
		s.history.rewrapped, s.history.resized = true, true
	}
	if cols < s.cols {
		s.x = min(s.x, cols-1)
	}
	s.cols, s.top, s.bottom = cols, 0, rows-1
	s.history.deliver()
}

// fit gives grid n rows. It takes rows from below the cursor first, and then from the top.
func fit(grid []*row, n int, y *int, leave func(*row)) []*row {
	grid = grid[:min(len(grid), max(n, *y+1))]
	for ; len(grid) > n; *y-- {
		leave(grid[0])
		grid = grid[1:]
	}
	for len(grid) < n {
		grid = append(grid, new(row))
	}
	return grid
}

// Size returns the width and the height.
func (s *Screen) Size() (cols, rows int) { return s.cols, len(s.grid) }

// Rows returns the text of each row, without trailing spaces.
func (s *Screen) Rows() []string {
	rows := make([]string, len(s.grid))
	text := make([]byte, 0, 512)
	for y, r := range s.grid {
		text = r.appendText(text[:0], 0, s.cols)
		rows[y] = string(trimRow(text, false))
	}
	return rows
}

// Cursor returns the cursor's place, counted from 0.
func (s *Screen) Cursor() (col, row int) { return min(s.x, s.cols-1), s.y }

// CursorLine splits the cursor's line at the cursor. The line includes the
// rows on the screen that soft wraps join to the cursor's. Only after is trimmed.
func (s *Screen) CursorLine() (before, after string) {
	first := s.y
	for first > 0 && s.grid[first-1].wrapped {
		first--
	}
	var b []byte
	for _, r := range s.grid[first:s.y] {
		b = r.appendText(b, 0, maxSize)
	}
	r := s.grid[s.y]
	before = string(r.appendText(b, 0, s.x)) + strings.Repeat(" ", max(0, s.x-r.width()))
	b = r.appendText(nil, s.x, s.cols)
	for y := s.y + 1; y < len(s.grid) && s.grid[y-1].wrapped; y++ {
		b = s.grid[y].appendText(b, 0, s.cols)
	}
	return before, strings.TrimRight(string(b), " ")
}

// CursorVisible reports whether the cursor shows.
func (s *Screen) CursorVisible() bool { return !s.changed(modeCursor) }

// Title returns the window's title.
func (s *Screen) Title() string { return s.title }

// Alt reports whether the alternate screen shows.
func (s *Screen) Alt() bool { return s.main != nil }

// BracketedPaste reports whether the program wants pastes marked.
func (s *Screen) BracketedPaste() bool { return s.changed(modePaste) }

// InFrame reports whether a synchronized update is under way, so that the screen may be half drawn.
func (s *Screen) InFrame() bool { return s.changed(modeFrame) }

// Scrolled counts the rows that have left the top of the screen or of a scroll region.
func (s *Screen) Scrolled() uint64 { return s.scrolled }
