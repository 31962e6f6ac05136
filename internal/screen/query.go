package screen

import (
	"fmt"
	"slices"
)

// The size of a cell in pixels, for programs that ask.
const cellWidth, cellHeight = 8, 16

func (s *Screen) reply(format string, args ...any) {
	if s.hooks.Reply != nil {
		s.hooks.Reply(fmt.Appendf(nil, format, args...))
	}
}

// answer replies to a CSI query. The kitty keyboard query gets no reply, which means no support.
func (s *Screen) answer(final byte) {
	type query struct {
		prefix, final byte
		n             int
	}
	n := s.param(0, 0)
	if final == 'p' {
		s.answerMode(n)
	}
	if s.inter != 0 {
		return
	}
	x, y := s.Cursor()
	if s.origin {
		y = max(y-s.top, 0)
	}
	switch (query{s.prefix, final, n}) {
	case query{0, 'c', 0}:
		s.reply("\x1b[?1;2c")
	case query{'>', 'c', 0}:
		s.reply("\x1b[>0;0;0c")
	case query{0, 'n', 5}:
		s.reply("\x1b[0n")
	case query{0, 'n', 6}:
		s.reply("\x1b[%d;%dR", y+1, x+1)
	case query{'?', 'n', 6}:
		s.reply("\x1b[?%d;%dR", y+1, x+1)
	case query{0, 't', 14}:
		s.reply("\x1b[4;%d;%dt", len(s.grid)*cellHeight, s.cols*cellWidth)
	case query{0, 't', 16}:
		s.reply("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case query{0, 't', 18}:
		s.reply("\x1b[8;%d;%dt", len(s.grid), s.cols)
	}
}

// answerMode replies to DECRQM. Modes past 2026 are followed only to be
// undone: the model neither joins graphemes nor sends reports.
func (s *Screen) answerMode(number int) {
	const unknown, set, reset = 0, 1, 2
	prefix, value := "", unknown
	known := func(on bool) {
		if value = reset; on {
			value = set
		}
	}
	if s.prefix == '?' {
		prefix = "?"
	}
	switch i := slices.Index(privateModes, number); {
	case s.prefix == 0 && number == 4:
		known(s.insert)
	case s.prefix != '?':
	case number == 6:
		known(s.origin)
	case number == 47 || number == 1047 || number == 1049:
		known(s.Alt())
	case i >= 0 && number <= privateModes[modeFrame]:
		known(s.changed(mode(i)) != mode(i).onByDefault())
	}
	s.reply("\x1b[%s%d;%d$y", prefix, number, value)
}

// answerColour replies to OSC 10 and 11: white text on black.
func (s *Screen) answerColour(number, rest, terminator string) {
	if number == "10" && (rest == "?" || rest == "?;?") {
		s.reply("\x1b]10;rgb:ffff/ffff/ffff%s", terminator)
	}
	if number == "11" && rest == "?" || number == "10" && rest == "?;?" {
		s.reply("\x1b]11;rgb:0000/0000/0000%s", terminator)
	}
}
