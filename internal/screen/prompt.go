package screen

import "slices"

// prompt tells a second, equal answer from a repaint, for a program that reads
// a line and then clears the screen. Their bytes are the same; the sign is that
// a line was entered and the screen came back with nothing new on it.
type prompt struct {
	waiting bool   // since the last Flush the cursor has not left the line on which it rested
	entered bool   // it left by a newline
	key     uint64 // of that line, as it was
}

func (s *Screen) notePrompt() {
	r := s.grid[s.y]
	s.history.prompt = prompt{waiting: s.x > 0, key: r.view.key}
}

func (p *prompt) leave(byNewline bool) {
	if p.waiting {
		p.waiting, p.entered = false, byNewline
	}
}

// answersAgain reports whether the first frame after a clear is such an answer.
func (p *prompt) answersAgain(frame []entry) bool {
	entered := p.entered
	p.entered = false
	return entered && !slices.ContainsFunc(frame, func(e entry) bool { return e.key != 0 && e.key != p.key && !e.given })
}
