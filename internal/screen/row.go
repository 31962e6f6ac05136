package screen

import (
	"slices"
	"unicode/utf8"
)

// A cell is a rune, wideTail, or firstCluster plus an index into its row's clusters.
const (
	wideTail     = -1 // the right half of a wide character
	firstCluster = utf8.MaxRune + 1
	maxCluster   = 32 // bytes of one character with its combining marks
)

// A row holds only as much as has been written. Most rows are ASCII written from
// left to right, and stay bytes; any other edit first turns those into cells.
type row struct {
	plain    []byte
	cells    []rune
	clusters []string
	wrapped  bool // its line goes on in the next row

	given  string // what history got from this row of the main screen; it outlasts a repaint
	view   view   // the row as history last read it
	viewed bool   // view is up to date
}

func (r *row) clear() {
	r.plain, r.cells, r.clusters = r.plain[:0], r.cells[:0], r.clusters[:0]
	r.wrapped, r.viewed = false, false
}

// width is the number of columns written.
func (r *row) width() int { return len(r.plain) + len(r.cells) }

// write puts printable ASCII at x.
func (r *row) write(x int, text []byte) {
	if len(r.cells) == 0 && x <= len(r.plain) {
		r.plain = append(r.plain, text[copy(r.plain[x:], text):]...)
		return
	}
	cells := r.span(x, x+len(text))[:len(text)]
	for i, b := range text {
		cells[i] = rune(b)
	}
}

func (r *row) toCells() {
	for _, b := range r.plain {
		r.cells = append(r.cells, rune(b))
	}
	r.plain = r.plain[:0]
}

// span returns the cells from x up to end, for the caller to fill.
func (r *row) span(x, end int) []rune {
	r.toCells()
	n := len(r.cells)
	if x < n {
		r.split(x)
		r.split(end)
	}
	if end > n {
		r.cells = slices.Grow(r.cells, end-n)[:end]
		blank(r.cells[n:max(n, x)])
	}
	return r.cells[x:end]
}

// put writes a character of w columns at x.
func (r *row) put(x int, c rune, w int) {
	if x != len(r.cells) || len(r.plain) > 0 {
		cells := r.span(x, x+w)
		cells[w-1] = wideTail
		cells[0] = c
	} else if w == 1 {
		r.cells = append(r.cells, c)
	} else {
		r.cells = append(r.cells, c, wideTail)
	}
}

// split blanks a wide character that lies across the left edge of cell x.
func (r *row) split(x int) {
	if x > 0 && x < len(r.cells) && r.cells[x] == wideTail {
		r.cells[x-1], r.cells[x] = ' ', ' '
	}
}

// cut drops the cells from x on.
func (r *row) cut(x int) {
	r.plain = r.plain[:min(x, len(r.plain))]
	if x < len(r.cells) {
		r.split(x)
		r.cells = r.cells[:x]
	}
}

func (r *row) erase(x, end int) {
	if end >= r.width() {
		r.cut(x)
	} else {
		blank(r.span(x, end))
	}
}

func (r *row) insert(x, n, cols int) {
	r.toCells()
	if x >= len(r.cells) {
		return
	}
	r.split(x)
	n = min(n, cols-x)
	r.cut(cols - n)
	old := len(r.cells)
	r.span(old, old+n)
	copy(r.cells[x+n:], r.cells[x:old])
	blank(r.cells[x : x+n])
}

func (r *row) remove(x, n int) {
	r.toCells()
	if x < len(r.cells) {
		end := min(x+n, len(r.cells))
		r.span(x, end)
		r.cells = slices.Delete(r.cells, x, end)
	}
}

// combine adds a mark to the character that covers cell x.
func (r *row) combine(x int, mark rune) {
	r.toCells()
	if x >= len(r.cells) {
		r.span(x, x+1)[0] = ' '
	}
	if r.cells[x] == wideTail {
		x--
	}
	if c := r.cells[x]; c >= firstCluster {
		if cluster := &r.clusters[c-firstCluster]; len(*cluster)+utf8.RuneLen(mark) <= maxCluster {
			*cluster += string(mark)
		}
		return
	}
	if len(r.clusters) > 2*len(r.cells) {
		r.dropUnusedClusters()
	}
	r.clusters = append(r.clusters, string(r.cells[x])+string(mark))
	r.cells[x] = firstCluster + rune(len(r.clusters)-1)
}

func (r *row) dropUnusedClusters() {
	var used []string
	for x, c := range r.cells {
		if c >= firstCluster {
			r.cells[x] = firstCluster + rune(len(used))
			used = append(used, r.clusters[c-firstCluster])
		}
	}
	r.clusters = used
}

// appendText appends the text of the cells from x up to end.
func (r *row) appendText(b []byte, x, end int) []byte {
	end = min(end, r.width())
	if len(r.cells) == 0 {
		return append(b, r.plain[min(x, end):end]...)
	}
	for _, c := range r.cells[min(x, end):end] {
		switch {
		case uint32(c) < utf8.RuneSelf:
			b = append(b, byte(c))
		case c >= firstCluster:
			b = append(b, r.clusters[c-firstCluster]...)
		case c != wideTail:
			b = utf8.AppendRune(b, c)
		}
	}
	return b
}

func blank(cells []rune) {
	for i := range cells {
		cells[i] = ' '
	}
}
