package screen

import (
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// narrow ignores the locale: programs lay out ambiguous characters as narrow.
var narrow = &runewidth.Condition{StrictEmojiNeutral: true}

// lineDrawing is what the characters from ` to ~ show in the DEC graphics set.
var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// width returns the columns that c takes.
func (s *Screen) width(c rune) int {
	if int(c) >= len(s.widths) {
		return lookUpWidth(c)
	}
	if s.widths[c] == 0 {
		s.widths[c] = uint8(lookUpWidth(c) + 1)
	}
	return int(s.widths[c] - 1)
}

func lookUpWidth(c rune) int {
	if unicode.In(c, unicode.Mn, unicode.Me) {
		return 0
	}
	return narrow.RuneWidth(c)
}

// touch returns the cursor's row, which is about to change.
func (s *Screen) touch() *row {
	if s.Alt() {
		s.beforeEdit()
	}
	r := s.grid[s.y]
	r.viewed = false
	if r.width() > s.cols {
		r.cut(s.cols) // what a narrower window hides is kept for history until now
	}
	return r
}

// printASCII prints the plain text that begins p, as far as the row's end, and returns its length.
func (s *Screen) printASCII(p []byte) int {
	if s.x >= s.cols || s.insert || s.drawing[s.shift] || s.changed(modeWrap) {
		s.print(rune(p[0]))
		return 1
	}
	p = p[:min(len(p), s.cols-s.x)]
	p = p[:printable(p)]
	s.touch().write(s.x, p)
	s.x += len(p)
	s.last, s.history.painted = rune(p[len(p)-1]), true
	return len(p)
}

// printable returns the length of the printable ASCII that begins p. It tests eight bytes at a time.
func printable(p []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(p); n += 8 {
		if word := binary.LittleEndian.Uint64(p[n:]); ((word-' '*ones)|(word+ones))&(0x80*ones) != 0 {
			break
		}
	}
	for n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return n
}

func (s *Screen) print(c rune) {
	if c >= del && c < 0xa0 {
		return
	}
	if s.drawing[s.shift] && c >= '`' && c <= '~' {
		c = lineDrawing[c-'`']
	}
	w, wrap := s.width(c), !s.changed(modeWrap)
	if w == 0 {
		if s.x > 0 {
			s.touch().combine(s.x-1, c)
		}
		return
	}
	if s.x+w > s.cols {
		if !wrap || w > s.cols {
			return
		}
		s.touch().wrapped = true
		s.x = 0
		s.lineFeed()
	}
	r := s.touch()
	if s.insert {
		r.insert(s.x, w, s.cols)
	}
	r.put(s.x, c, w)
	if s.x += w; !wrap {
		s.x = min(s.x, s.cols-1)
	}
	s.last, s.history.painted = c, true
}

func (s *Screen) lineFeed() {
	if s.y == s.bottom {
		s.scrollUp(s.top, s.bottom, 1)
	} else if s.y < len(s.grid)-1 {
		s.y++
	}
}

// scrollUp moves the rows from top to bottom up by n.
func (s *Screen) scrollUp(top, bottom, n int) {
	region := s.grid[top : bottom+1]
	n = min(n, len(region))
	s.scrolled += uint64(n)
	if s.Alt() {
		s.scrollAlt(top, bottom, n)
	}
	for _, r := range region[:n] {
		if top == 0 && !s.Alt() {
			s.leaveMain(r)
		}
		r.clear()
		r.given = ""
	}
	rotate(region, n)
}

func (s *Screen) scrollDown(top, bottom, n int) {
	region := s.grid[top : bottom+1]
	n = min(n, len(region))
	if s.Alt() {
		s.scrollAlt(top, bottom, -n)
	}
	rotate(region, len(region)-n)
	for _, r := range region[:n] {
		r.clear()
		r.given = ""
	}
	s.unwrap(top - 1)
}

// rotate moves the first n elements to the end.
func rotate[T any](list []T, n int) {
	if n == 1 {
		first := list[0]
		list[copy(list, list[1:])] = first
		return
	}
	slices.Reverse(list[:n])
	slices.Reverse(list[n:])
	slices.Reverse(list)
}

// unwrap ends the line at row y, if there is such a row.
func (s *Screen) unwrap(y int) {
	if y >= 0 && s.grid[y].wrapped {
		s.grid[y].wrapped, s.grid[y].viewed = false, false
	}
}

func (s *Screen) eraseCells(x, end int) {
	r := s.touch()
	r.erase(x, end)
	if x == 0 && end >= s.cols {
		s.eraseRows(s.y, s.y+1)
	} else if x < s.cols && end >= s.cols {
		r.wrapped = false
	}
}

func (s *Screen) eraseRows(y, end int) {
	for _, r := range s.grid[y:end] {
		r.clear()
	}
	if y < end {
		s.unwrap(y - 1)
	}
}

func (s *Screen) eraseInRow(how int) {
	switch how {
	case 0:
		s.eraseCells(s.x, s.cols)
	case 1:
		s.eraseCells(0, s.x+1)
	case 2:
		s.eraseCells(0, s.cols)
	}
}

func (s *Screen) eraseInScreen(how int) {
	switch {
	case how == 2 || how == 0 && s.x == 0 && s.y == 0:
		s.hold()
		s.history.wiped = true
		s.eraseRows(0, len(s.grid))
	case how == 0:
		s.eraseInRow(0)
		s.eraseRows(s.y+1, len(s.grid))
	case how == 1:
		s.eraseInRow(1)
		s.eraseRows(0, s.y)
	case how == 3 && !s.Alt():
		s.expectReprint()
	}
}
