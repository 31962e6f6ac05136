package screen

import "slices"

// History takes a row when it leaves: until then it may be a spinner, or half a line.
//
// On the main screen a row leaves by scrolling off. On the alternate screen,
// and across a clear, the program moves text by painting it again, so one frame
// is compared with the next to see what left (merge.go). Frames end at points
// in the byte stream, never at the end of a write.

type history struct {
	hook  func(string)
	batch []byte // lines that the hook has yet to get, each behind a newline

	partial []byte // the rows that have left of a line that has not ended
	fresh   bool   // some of them have not been given
	scratch []byte

	frame, spare  []entry // the alternate screen as last captured, or the main one before a clear
	painted       bool    // text has been printed since the last capture
	firstY, lastY int     // the first and the last row edited since then
	wiped, erased bool    // since then the screen has been cleared; the scrollback has been erased
	prompt        prompt
	merger
	reprint
}

// Flush gives Hooks.Lines what is visible and has not been given. Call it when
// the screen has settled. Those rows are not given again.
func (s *Screen) Flush() {
	s.flush()
	s.history.endReprint()
	s.notePrompt()
	s.history.deliver()
}

func (s *Screen) flush() {
	h := &s.history
	if h.hook == nil {
		return
	}
	// The rows stay on the screen, so what has left of their first line must still await them.
	s.capture()
	partial, past := slices.Clone(h.partial), len(h.past)
	for i := range h.frame {
		h.passEntry(&h.frame[i])
	}
	h.endLine()
	h.partial = partial
	clear(h.covered)
	if !s.Alt() {
		h.past = h.past[:min(past, len(h.past))]
		s.release()
	}
}

// capture takes what is visible as the next frame.
func (s *Screen) capture() {
	h := &s.history
	if h.hook == nil {
		return
	}
	if s.Alt() && h.fillBlanks(s.grid) {
		return
	}
	next := h.spare[:0]
	for _, r := range s.grid {
		h.read(r)
		next = append(next, entry{view: r.view, given: r.given != "" && r.given == r.view.text})
	}
	if h.expected != nil {
		h.markReprinted(next)
	}
	h.merge(h.frame, next)
	if h.wiped && h.prompt.answersAgain(next) {
		h.endReprint()
		for i := range next {
			next[i].given = false
		}
	}
	h.frame, h.spare = next, h.frame
	h.painted, h.wiped, h.erased = false, false, false
}

// fillBlanks is the short way to capture a frame in which only blank rows have
// changed, as under a flood. It reports false, and does nothing, for any other.
func (h *history) fillBlanks(grid []*row) bool {
	if len(h.frame) != len(grid) || len(h.covered) > 0 || h.wiped {
		return false
	}
	for y, r := range grid {
		if e := &h.frame[y]; !r.viewed && (e.key != 0 || e.uncovered) {
			return false
		}
	}
	for y, r := range grid {
		if !r.viewed {
			h.read(r)
			h.frame[y] = entry{view: r.view}
		}
	}
	h.painted = false
	return true
}

// read brings a row's view up to date.
func (h *history) read(r *row) {
	if !r.viewed {
		h.scratch = r.appendText(h.scratch[:0], 0, maxSize)
		r.view, r.viewed = newView(h.scratch, r.wrapped), true
	}
}

// release hands a frame just captured back to the main screen's rows, which carry it as they scroll.
func (s *Screen) release() {
	h := &s.history
	for y, e := range h.frame {
		if s.grid[y].given = ""; e.given {
			s.grid[y].given = e.text
		}
	}
	h.frame = h.frame[:0]
}

// leaveMain takes a row that scrolls off the main screen.
func (s *Screen) leaveMain(r *row) {
	h := &s.history
	if h.hook == nil {
		return
	}
	start := len(h.partial)
	if len(h.frame) > 0 {
		// The first row to leave after a clear, a reprint aside, settles what became of the wiped ones.
		h.scratch = r.appendText(h.scratch[:0], 0, maxSize)
		if !h.mayExpect(h.scratch) {
			s.capture()
			s.release()
			start = len(h.partial)
		}
	}
	h.partial = r.appendText(h.partial, 0, maxSize)
	h.fresh = h.fresh || string(trimRow(h.partial[start:], r.wrapped)) != r.given
	h.endRow(r.wrapped)
}

// beforeEdit captures the alternate screen when a program that marks no frames
// starts to paint anew: it goes back up, or back over the only row it has painted.
func (s *Screen) beforeEdit() {
	h := &s.history
	if h.painted && !s.InFrame() && (s.y < h.lastY || s.y == h.firstY && s.y == h.lastY && s.x == 0) {
		s.capture()
	}
	if !h.painted {
		h.firstY = s.y
	}
	h.lastY = s.y
}

// hold captures a screen that is about to be painted over, for comparison with what follows.
func (s *Screen) hold() {
	h := &s.history
	if h.painted || len(h.frame) == 0 {
		s.capture()
	}
	for _, r := range s.grid {
		r.given = ""
	}
	if len(h.partial) > 0 { // its end may be painted over
		end := slices.IndexFunc(h.frame, func(e entry) bool { return !e.wrapped })
		h.retire(h.frame[:end+1])
	}
}

// retire passes a line of a held frame now. Its rows remain only as landmarks for the next frame.
func (h *history) retire(line []entry) {
	for i := range line {
		h.passEntry(&line[i])
		line[i].text = ""
	}
	h.endLine()
}

// beforeSwitch gives the screen that is about to be hidden, so that order is kept.
func (s *Screen) beforeSwitch() {
	h := &s.history
	s.Flush()
	h.frame, h.gone, h.partial = h.frame[:0], h.gone[:0], h.partial[:0]
	if s.Alt() {
		h.startReprint() // agents print the conversation as they leave
	} else {
		h.past, h.overflowed = nil, false
	}
}

// scrollAlt moves the frame along with rows that scroll up by n, or down by -n.
func (s *Screen) scrollAlt(top, bottom, n int) {
	h := &s.history
	if h.hook == nil {
		return
	}
	if h.painted || len(h.frame) != len(s.grid) {
		s.capture()
	}
	region := h.frame[top : bottom+1]
	if n < 0 {
		rotate(region, len(region)+n)
		for i, e := range region[:-n] {
			h.cover(e)
			region[i] = entry{uncovered: true}
		}
		return
	}
	h.passAbove(h.frame[:top])
	for i := range region[:n] {
		h.leave(&region[i])
		region[i] = entry{}
	}
	rotate(region, n)
}
