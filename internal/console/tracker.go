package console

const tabStop = 8

// cursor is what a terminal's "save cursor" keeps.
//
// The agent starts wherever the shell left off, and goalrun never asks the
// terminal, whose reply could not be told from one meant for the agent. So x
// and y begin as lower bounds, and become known when the agent's output fixes them.
type cursor struct {
	x, y           int
	xKnown, yKnown bool
	pen            pen
	origin         bool // rows count from the top of the scroll region
	wrap           bool // the row is full, and the next character starts a new one
	edge           rune // with wrap, the row's last character,
	edgePen        pen  // and how it was drawn
}

// tracker follows the state of the terminal that drawing the panel disturbs.
// It keeps no text. Rows and columns count from 0.
type tracker struct {
	cols, rows int
	reserved   int // rows at the bottom that are the panel's
	cursor
	saved, main   cursor // the agent's saved cursor, and the one that waits on the main screen
	hasSaved, alt bool
	top, end      int // the agent's own scroll region; end is 0 if it reaches the last row
	noWrap, paste bool
}

// last returns the agent's last row.
func (t *tracker) last() int { return t.rows - t.reserved - 1 }

// region returns the first and last row of the scroll region in force.
func (t *tracker) region() (top, bottom int) {
	bottom = t.last()
	if t.end > 0 {
		bottom = min(bottom, t.end-1)
	}
	if t.top >= bottom {
		return 0, t.last()
	}
	return t.top, bottom
}

// lose forgets where the cursors are, after something else has moved them.
func (t *tracker) lose() {
	for _, c := range []*cursor{&t.cursor, &t.main} {
		*c = cursor{pen: c.pen, origin: c.origin}
	}
	t.hasSaved = false
}

// print follows n characters of one width, the last of which is r.
func (t *tracker) print(n, width int, r rune) {
	for n > 0 && width <= t.cols {
		if t.wrap || t.x+width > t.cols {
			if t.noWrap {
				return
			}
			t.down(1)
			t.x = 0
		}
		fit := min(n, (t.cols-t.x)/width)
		n, t.x = n-fit, t.x+fit*width
		if t.x == t.cols {
			t.x, t.wrap, t.edge, t.edgePen = t.cols-1, !t.noWrap, r, t.pen
		}
	}
}

// char follows one character beyond ASCII.
func (t *tracker) char(r rune) {
	// Terminals disagree on the width of emoji and of what joins them.
	if r == 0x200d || r == 0xfe0f || r >= 0x1f000 && r < 0x20000 {
		t.xKnown = false
	}
	if width := cells.RuneWidth(r); width > 0 {
		t.print(1, width, r)
	}
}

func (t *tracker) control(b byte) {
	switch b {
	case '\r':
		t.column(0)
	case '\n', '\v', '\f':
		t.down(1)
	case '\b':
		t.right(-1)
	case '\t':
		t.right(tabStop - t.x%tabStop)
	case 0x0e, 0x0f:
		t.pen.shifted = b == 0x0e
	}
}

func (t *tracker) column(x int) {
	t.x, t.xKnown, t.wrap = max(0, min(x, t.cols-1)), true, false
}

func (t *tracker) right(n int) {
	known := t.xKnown && !t.wrap // terminals differ in moving from a full row
	t.column(t.x + n)
	t.xKnown = known
}

func (t *tracker) row(y int) {
	first, last := 0, t.rows-1
	if t.origin {
		first, last = t.region()
	}
	t.y, t.yKnown, t.wrap = min(first+y, last), true, false
}

// down moves n rows down, or up if n is negative, and stops at the region's edge.
func (t *tracker) down(n int) {
	top, bottom := t.region()
	if t.y < top {
		top = 0
	}
	if t.y > bottom {
		bottom = t.rows - 1
	}
	t.y, t.wrap = max(top, min(t.y+n, bottom)), false
	t.yKnown = t.yKnown || t.y >= t.last()
}

func (t *tracker) home() {
	t.row(0)
	t.column(0)
}

func (t *tracker) save() { t.saved, t.hasSaved = t.cursor, true }

func (t *tracker) restore() {
	if !t.hasSaved {
		t.lose()
		return
	}
	t.cursor = t.saved
	t.wrap = false // the row may have been rewritten since
}

// setRegion follows DECSTBM, and says whether the region was a valid one.
func (t *tracker) setRegion(first, last int) bool {
	if last == 0 || last > t.last() {
		last = t.last() + 1
	}
	if max(first, 1) >= last {
		return false
	}
	t.top, t.end = max(first, 1)-1, last%(t.last()+1)
	t.home()
	return true
}

// setMode follows a private mode.
func (t *tracker) setMode(mode int, on bool) {
	switch {
	case mode == 6:
		t.origin = on
		t.home()
	case mode == 7:
		t.noWrap, t.wrap = !on, t.wrap && on
	case mode == 2004:
		t.paste = on
	case mode == 1048 && on:
		t.save()
	case mode == 1048:
		t.restore()
	case switchesScreen(mode):
		switch {
		case mode == 1049 && on && !t.alt:
			t.main = t.cursor
		case mode == 1049 && !on && t.alt:
			t.cursor = t.main
		case mode == 1049 && !on:
			t.lose()
		}
		t.alt, t.hasSaved, t.wrap = on, false, false // each screen has its own saved cursor
	}
}

func switchesScreen(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }

// move follows a control sequence that has no prefix or intermediate byte.
func (t *tracker) move(final byte, first, second int) {
	n := max(first, 1)
	switch final {
	case 'A':
		t.down(-n)
	case 'B', 'e':
		t.down(n)
	case 'C', 'a':
		t.right(n)
	case 'D':
		t.right(-n)
	case 'E':
		t.down(n)
		t.column(0)
	case 'F':
		t.down(-n)
		t.column(0)
	case 'G', '`':
		t.column(n - 1)
	case 'H', 'f':
		t.row(n - 1)
		t.column(second - 1)
	case 'd':
		t.row(n - 1)
	case 's':
		t.save()
	case 'u':
		t.restore()
	case 'I', 'Z', 'b', 'L', 'M':
		t.xKnown, t.wrap = false, false
	case 'J', 'K', 'P', 'X', '@', 'S', 'T':
		t.wrap = false
	}
}
