package screen

import (
	"slices"
	"strings"
)

const (
	// minPage rows that vanish together were a page of text. Fewer were edited in place.
	minPage = 3
	// maxRemembered caps the rows that are recognised when they come back into view.
	maxRemembered = 2048
)

// merger is what history remembers of rows that are out of view.
type merger struct {
	aligner
	gone    []uint64       // keys of the rows that left by the top
	covered map[uint64]int // keys of given rows that vanished otherwise, since the last Flush
	to      []int          // for each old row, its new row or -1
	from    []int          // for each new row, its old row or -1
}

// merge gives the rows of old that have left the screen, and tells the rows of next which of them were given.
func (h *history) merge(old, next []entry) {
	if len(old) == 0 {
		return
	}
	matches := h.align(old, next)
	h.to, h.from = unmatched(h.to, len(old)), unmatched(h.from, len(next))
	for _, m := range matches {
		h.to[m.old], h.from[m.next] = m.next, m.old
	}
	h.markReplaced(old, next)

	// The first row that moved tells which way the text scrolled.
	var moved match
	if i := slices.IndexFunc(matches, func(m match) bool { return m.rise() != 0 }); i >= 0 {
		moved = matches[i]
	}
	scrolled := 0
	if moved.rise() > 0 {
		scrolled = moved.old
		h.passScrolled(old[:scrolled], filled(next[moved.next:]) > filled(old[moved.old:]))
	}
	if moved.rise() < 0 {
		for i := moved.old; i < len(old); i++ {
			if h.to[i] < 0 {
				h.cover(old[i])
			}
		}
	}
	h.passPage(old, scrolled)

	for j := range next {
		e := &next[j]
		switch i := h.from[j]; {
		case e.key == 0:
			e.uncovered = j < len(old) && old[j].uncovered
		case i >= 0:
			// In a reprint the place in the whole text decides, not the place on the screen.
			e.given = e.given || old[i].given && (!h.wiped || !h.erased)
			e.ticking = old[i].ticking
		case h.covered[e.key] > 0:
			h.covered[e.key]--
			e.given = true
		case moved.rise() < 0 && j < moved.next || j < len(old) && old[j].uncovered:
			e.given = e.given || slices.Contains(h.gone, e.key)
		}
	}
}

// markReplaced finds the rows that were edited in place: they ticked, keeping
// their shape, or grew. Numbered lines seem to when a page turns, but in crowds.
func (h *history) markReplaced(old, next []entry) {
	rise := 0 // of the nearest row above that both frames have
	for i := range old {
		if h.to[i] >= 0 {
			rise = i - h.to[i]
		}
		if old[i].key == 0 || h.to[i] >= 0 {
			continue
		}
		isNew := func(j int) bool { return j >= 0 && j < len(next) && next[j].key != 0 && h.from[j] < 0 }
		grew := isNew(i-rise) && old[i].text != "" && strings.HasPrefix(next[i-rise].text, old[i].text)
		ticked := isNew(i) && old[i].shape == next[i].shape
		if !ticked && !grew {
			continue
		}
		alike := 0
		for k := range old {
			if old[k].key != 0 && old[k].shape == old[i].shape && (h.to[k] < 0 || h.to[k] == replaced) {
				alike++
			}
		}
		if alike < minPage {
			old[i].ticking, h.to[i] = true, replaced
			if ticked {
				next[i].ticking = true
			}
		}
	}
}

// replaced stands in merger.to for a row that was edited in place.
const replaced = maxSize

// passScrolled gives the rows that vanished above text that moved up. If no
// text came in below, a status line may only have been taken away.
func (h *history) passScrolled(rows []entry, grew bool) {
	above := 0
	for i := range rows {
		if e := &rows[i]; h.to[i] < 0 && e.key != 0 && (grew || !e.ticking) {
			h.passAbove(rows[above:i])
			h.leave(e)
			above = i + 1
		}
	}
}

// passPage gives the rows from start on that vanished, if they make a page: the
// text moved by more than a screen, was cleared, or was covered.
func (h *history) passPage(old []entry, start int) {
	end := h.pageEnd(old, start)
	if end == 0 {
		return
	}
	h.passAbove(old[:start])
	for i := start; i < end; i++ {
		e := &old[i]
		if h.to[i] == replaced || e.key == 0 && len(h.partial) == 0 {
			continue
		}
		given := e.given
		h.passEntry(e)
		if j := h.to[i]; j < 0 && !given {
			h.cover(*e)
			h.remember(e.key)
		} else if j >= 0 && j != i && h.alone(i, j) {
			h.from[j] = -1 // a line that two pages share by chance
		}
	}
	h.endLine()
}

// pageEnd returns the index after the last row of such a page, or 0 if there is none.
func (h *history) pageEnd(old []entry, start int) (end int) {
	lost, run, last, kept := 0, 0, 0, start
	for i := start; i < len(old); i++ {
		switch {
		case old[i].key == 0:
		case h.to[i] >= 0:
			run, kept = 0, kept+1
		case !old[i].ticking:
			lost, run, last = lost+1, run+1, i+1
			if run >= minPage {
				end = last
			}
		}
	}
	if h.wiped || kept == 0 || lost >= max(minPage, len(old)/3) {
		return last
	}
	return end
}

// alone reports whether neither neighbour of old row i went along with it to row j.
func (h *history) alone(i, j int) bool {
	return (i == 0 || h.to[i-1] != j-1 || j == 0) && (i+1 == len(h.to) || h.to[i+1] != j+1)
}

// passAbove gives rows that stay, such as a header, ahead of those that leave below them.
func (h *history) passAbove(rows []entry) {
	for i := range rows {
		if e := &rows[i]; e.key != 0 && !e.given && !e.ticking {
			h.passEntry(e)
		}
	}
}

// leave takes a row that left by the top.
func (h *history) leave(e *entry) {
	h.passEntry(e)
	h.remember(e.key)
}

func (m *merger) remember(key uint64) {
	if len(m.gone) == maxRemembered {
		m.gone = slices.Delete(m.gone, 0, maxRemembered/2)
	}
	m.gone = append(m.gone, key)
}

func (m *merger) cover(e entry) {
	if !e.given || e.key == 0 {
		return
	}
	if m.covered == nil || len(m.covered) == maxRemembered {
		m.covered = map[uint64]int{}
	}
	m.covered[e.key]++
}

func unmatched(list []int, n int) []int {
	list = list[:0]
	for range n {
		list = append(list, -1)
	}
	return list
}

// filled counts the rows with text.
func filled(rows []entry) (n int) {
	for i := range rows {
		if rows[i].key != 0 {
			n++
		}
	}
	return n
}
