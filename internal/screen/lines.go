package screen

import "bytes"

const (
	maxLine  = 32 << 10 // bytes past which a line is given in pieces
	maxBatch = 8 << 10  // bytes of lines that are given together: too few for a transcript to cut them
)

// passEntry adds a row of a frame to the current line. A row of nothing but borders ends the line.
func (h *history) passEntry(e *entry) {
	if e.key != 0 || e.wrapped || len(h.partial) > 0 {
		h.partial = append(h.partial, e.text...)
		h.fresh = h.fresh || !e.given && e.key != 0
	}
	e.given = true
	h.endRow(e.wrapped)
}

func (h *history) endRow(wrapped bool) {
	if !wrapped {
		h.endLine()
	} else if len(h.partial) >= maxLine {
		// Cut at a space if there is one near, so that a secret stays whole to be masked.
		cut := len(h.partial)
		if i := bytes.LastIndexByte(h.partial, ' '); i > maxLine/2 {
			cut = i + 1
		}
		h.give(h.partial[:cut])
		h.partial = append(h.partial[:0], h.partial[cut:]...)
	}
}

func (h *history) endLine() {
	h.give(h.partial)
	h.partial, h.fresh = h.partial[:0], false
}

func (h *history) give(line []byte) {
	line = trimRow(line, false)
	if len(line) == 0 || isSpinner(line) {
		return
	}
	if repeated := h.repeats(line); h.fresh && !repeated {
		if len(h.batch)+len(line) > maxBatch {
			h.deliver()
		}
		h.batch = append(append(h.batch, '\n'), line...)
	}
}

func (h *history) deliver() {
	if len(h.batch) > 0 {
		h.hook(string(h.batch[1:]))
		h.batch = h.batch[:0]
	}
}

// trimRow drops trailing spaces, unless the line goes on after them.
func trimRow(text []byte, wrapped bool) []byte {
	if wrapped {
		return text
	}
	return bytes.TrimRight(text, " ")
}
