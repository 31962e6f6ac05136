package screen

import "fmt"

// script is bytes for the real terminal.
type script []byte

func (b *script) add(when bool, format string, args ...any) {
	if when {
		*b = fmt.Appendf(*b, format, args...)
	}
}

// Restore returns the bytes that undo each mode which the program has left
// set, and nothing if it left none. It does not change the Screen.
func (s *Screen) Restore() []byte {
	var b script
	b.add(s.state != ground, "\x18")
	b.add(s.state == inOSC || s.state == inString, "\x1b\\") // not every terminal ends a string at CAN

	// Leaving by mode 1049 brings back the cursor that was saved, with its pen and character sets.
	now, back := s.cursor, s.cursor
	if s.Alt() {
		s.kitty[1].undo(&b)
		b.add(true, "\x1b[?%dl", s.altMode)
		if s.altMode == 1049 {
			back = s.mainCursor
		}
	} else if k := s.kitty[1]; k.base != 0 || len(k.stack) > 0 {
		b.add(true, "\x1b[?1049h")
		k.undo(&b)
		b.add(true, "\x1b[?1049l")
	}
	s.kitty[0].undo(&b)

	// Both resets move the cursor. The real one need not be on the model's row, so the
	// terminal saves it, except in origin mode, which would be restored with it.
	if now.origin || back.origin {
		b.add(s.hasRegion(), "\x1b[r")
		b.add(true, "\x1b[?6l\x1b[%d;%dH", back.y+1, back.x+1)
	} else {
		b.add(s.hasRegion(), "\x1b7\x1b[r\x1b8")
	}
	b.add(now.pen != pen{} || back.pen != pen{}, "\x1b[0m")
	b.add(now.drawing[0] || back.drawing[0], "\x1b(B")
	b.add(now.drawing[1] || back.drawing[1], "\x1b)B")
	b.add(now.shift+back.shift > 0, "\x0f")
	b.add(s.insert, "\x1b[4l")
	b.add(s.keypad, "\x1b>")
	b.add(s.cursorStyle != 0, "\x1b[0 q")
	b.add(s.otherKeys != 0, "\x1b[>4;0m")
	s.switchModes(&b, false)
	return b
}

// Reapply returns the bytes that set again what Restore undid. An unfinished
// sequence or frame stays ended.
func (s *Screen) Reapply() []byte {
	var b script
	s.kitty[0].redo(&b)
	if s.Alt() {
		b.add(true, "\x1b[?%dh", s.altMode)
		s.kitty[1].redo(&b)
	}
	b.add(s.hasRegion(), "\x1b7\x1b[%d;%dr\x1b8", s.top+1, s.bottom+1)
	b.add(s.origin, "\x1b[?6h\x1b[%d;%dH", max(s.y-s.top, 0)+1, s.x+1)
	b.add(s.pen != pen{}, "%s", s.pen.sequence())
	b.add(s.drawing[0], "\x1b(0")
	b.add(s.drawing[1], "\x1b)0")
	b.add(s.shift > 0, "\x0e")
	b.add(s.insert, "\x1b[4h")
	b.add(s.keypad, "\x1b=")
	b.add(s.cursorStyle != 0, "\x1b[%d q", s.cursorStyle)
	b.add(s.otherKeys != 0, "\x1b[>4;%dm", s.otherKeys)
	s.switchModes(&b, true)
	return b
}

func (s *Screen) hasRegion() bool { return s.top > 0 || s.bottom < len(s.grid)-1 }

// switchModes sets each changed private mode to the program's value, or to its default.
func (s *Screen) switchModes(b *script, program bool) {
	for i, number := range privateModes {
		m, final := mode(i), 'l'
		if program != m.onByDefault() {
			final = 'h'
		}
		b.add(s.changed(m) && (!program || m != modeFrame), "\x1b[?%d%c", number, final)
	}
}

func (k keyboard) undo(b *script) {
	b.add(len(k.stack) > 0, "\x1b[<%du", len(k.stack))
	b.add(k.base != 0, "\x1b[=0u")
}

func (k keyboard) redo(b *script) {
	b.add(k.base != 0, "\x1b[=%du", k.base)
	for _, flags := range k.stack {
		b.add(true, "\x1b[>%du", flags)
	}
}
