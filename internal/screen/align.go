package screen

import "slices"

// A match says that a row of the old frame is a row of the new one.
type match struct{ old, next int }

// rise is how far the row has moved up.
func (m match) rise() int { return m.old - m.next }

// aligner keeps its buffers between frames.
type aligner struct {
	matches []match
	table   []uint16
}

// align returns a longest sequence of rows with text that both frames share.
// Where text repeats, it prefers rows that stayed, then rows that moved up.
func (a *aligner) align(old, next []entry) []match {
	a.matches = a.matches[:0]
	keep := func(i, j int) {
		if old[i].key != 0 {
			a.matches = append(a.matches, match{i, j})
		}
	}
	start, oldEnd, nextEnd := 0, len(old), len(next)
	for ; start < min(oldEnd, nextEnd) && old[start].key == next[start].key; start++ {
		keep(start, start)
	}
	for min(oldEnd, nextEnd) > start && old[oldEnd-1].key == next[nextEnd-1].key {
		oldEnd, nextEnd = oldEnd-1, nextEnd-1
	}

	// table[i*w+j] is the most rows that from[i:] and to[j:] share.
	from, to := old[start:oldEnd], next[start:nextEnd]
	w := len(to) + 1
	size := (len(from) + 1) * w
	a.table = slices.Grow(a.table[:0], size)[:size]
	clear(a.table)
	for i := len(from) - 1; i >= 0; i-- {
		key, here, below := from[i].key, a.table[i*w:], a.table[(i+1)*w:]
		for j := len(to) - 1; j >= 0; j-- {
			if key != 0 && key == to[j].key {
				here[j] = below[j+1] + 1
			} else {
				here[j] = max(below[j], here[j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(from) && j < len(to); {
		switch {
		case from[i].key != 0 && from[i].key == to[j].key:
			keep(start+i, start+j)
			i, j = i+1, j+1
		case to[j].key != 0 && a.table[(i+1)*w+j] >= a.table[i*w+j+1]:
			i++
		default:
			j++
		}
	}
	for ; oldEnd < len(old); oldEnd, nextEnd = oldEnd+1, nextEnd+1 {
		keep(oldEnd, nextEnd)
	}
	return a.matches
}
