package screen

import "unicode"

// A view is a row's text with the hashes by which frames are compared.
type view struct {
	text    string
	wrapped bool
	key     uint64 // of all but spaces and borders, so a scroll bar changes nothing; 0 if there is no more
	shape   uint64 // of the letters alone, so a ticking line keeps it
}

func newView(row []byte, wrapped bool) view {
	const prime = 1099511628211
	v := view{text: string(trimRow(row, wrapped)), wrapped: wrapped}
	for _, c := range v.text {
		if c == ' ' || c >= 0x2500 && c < 0x25a0 {
			continue
		}
		v.key = (v.key ^ uint64(c)) * prime
		if unicode.IsLetter(c) {
			v.shape = (v.shape ^ uint64(c)) * prime
		}
	}
	return v
}

// An entry is a row of a frame.
type entry struct {
	view
	given     bool
	ticking   bool // it took the place of a row of the same shape
	uncovered bool // a scroll downwards opened it, so old text may come back here
}
