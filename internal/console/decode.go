package console

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	bel, can, sub, esc, del = 0x07, 0x18, 0x1a, 0x1b, 0x7f

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

	maxSequence = 256 // bytes of a control sequence that are kept to be read

	// How long the rest may take to arrive, after:
	escapeWait   = 30 * time.Millisecond  // a lone ESC, which is otherwise the Esc key
	altWait      = 100 * time.Millisecond // ESC and an opening byte, otherwise a key with Alt
	sequenceWait = time.Second            // any other part of a sequence, string or character
	pasteWait    = 3 * time.Second        // a part of a paste
)

// event is a piece of input. The raw bytes of all events, in order, are the input.
type event struct {
	op   op
	text string
	raw  []byte
}

// decoder cuts input into events, however it is split across reads. Pastes and
// reply strings come out in pieces, so that their size costs no memory.
type decoder struct {
	rest              []byte
	inPaste, inString bool
}

// feed returns the events that p completes.
func (d *decoder) feed(p []byte) []event {
	d.rest = append(d.rest[:len(d.rest):len(d.rest)], p...) // a new array: earlier events keep theirs
	return d.drain(false)
}

// patience returns how long to wait for more input before calling expire, or 0 for ever.
func (d *decoder) patience() time.Duration {
	switch {
	case d.inPaste:
		return pasteWait
	case d.inString:
		return sequenceWait
	case len(d.rest) == 0:
		return 0
	case d.rest[len(d.rest)-1] == esc && len(d.rest) <= 2:
		return escapeWait
	case d.rest[0] == esc && len(d.rest) == 2:
		return altWait
	}
	return sequenceWait
}

// expire returns what is left as events, since no more of it will come.
func (d *decoder) expire() []event {
	events := d.drain(true)
	if d.inPaste {
		events = append(events, event{op: opPasteEnd})
	}
	d.inPaste, d.inString = false, false
	return events
}

func (d *decoder) drain(final bool) []event {
	var events []event
	for len(d.rest) > 0 {
		e, n := d.next(d.rest, final)
		if n == 0 && !final {
			break
		}
		if n == 0 {
			e, n = unfinished(d.rest)
		}
		e.raw, d.rest = d.rest[:n:n], d.rest[n:]
		events = append(events, e)
	}
	return events
}

// unfinished reads the beginning of something that never got its end.
func unfinished(p []byte) (event, int) {
	switch {
	case p[0] != esc:
		return press(utf8.RuneError, 0), len(p)
	case len(p) == 1 || p[1] == esc:
		return event{op: opEscape}, 1
	case len(p) == 2:
		return legacyKey(rune(p[1]), alt), 2
	}
	return event{op: opReport}, len(p)
}

// next returns the first event in p and its length, or 0 if it is incomplete.
func (d *decoder) next(p []byte, final bool) (event, int) {
	switch {
	case d.inPaste:
		return d.paste(p, final)
	case d.inString:
		return d.replyString(p, final)
	case p[0] != esc:
		return character(p, 0, 0)
	case len(p) == 1:
		return event{}, 0
	}
	switch p[1] {
	case esc: // Esc and then something else, unless it is Alt with an arrow
		if len(p) < 4 && strings.HasPrefix("[", string(p[2:])) {
			return event{}, 0
		}
		if p[2] == '[' && p[3] >= 'A' && p[3] <= 'D' {
			return csiKey("1;3" + string(p[3])), 4
		}
		return event{op: opEscape}, 1
	case '[':
		return d.csi(p)
	case 'O', ']', 'P', '_':
		if len(p) == 2 {
			return event{}, 0
		}
		if p[1] == 'O' && p[2] == 'M' { // the keypad's Enter
			return event{op: opEnter}, 3
		}
		if p[1] == 'O' && p[2] >= 'A' && p[2] <= 'z' {
			return lookUp(letterKeys, p[2], opMove), 3
		}
		// A reply is told from Alt-], Alt-P and Alt-_ by how it goes on.
		if p[1] != 'O' && strings.IndexByte("0123456789>!+$=GLl", p[2]) >= 0 {
			d.inString = true
			return event{op: opReport}, 3
		}
	}
	return character(p, 1, alt)
}

func character(p []byte, skip, mods int) (event, int) {
	if !utf8.FullRune(p[skip:]) {
		return event{}, 0
	}
	r, n := utf8.DecodeRune(p[skip:])
	return legacyKey(r, mods), skip + n
}

func (d *decoder) csi(p []byte) (event, int) {
	end := 2
	for end < len(p) && end < maxSequence && p[end] >= ' ' && p[end] < '@' {
		end++
	}
	whole := func(e event, n int) (event, int) {
		if len(p) < n {
			return event{}, 0
		}
		return e, n
	}
	switch {
	case end == len(p):
		return event{}, 0
	case p[end] < '@' || p[end] > '~': // broken off
		return unfinished(p[:end])
	case end == 2 && p[end] == 'M': // X10 mouse: three bytes of any value follow
		return whole(event{op: opReport}, 6)
	case end == 2 && p[end] == '[': // a function key of the Linux console
		return whole(event{op: opMove}, 4)
	case string(p[:end+1]) == pasteStart:
		d.inPaste = true
		return event{op: opPasteStart}, end + 1
	case string(p[:end+1]) == pasteEnd:
		return event{op: opPasteEnd}, end + 1
	}
	return csiKey(string(p[2 : end+1])), end + 1
}

func (d *decoder) paste(p []byte, final bool) (event, int) {
	n := bytes.Index(p, []byte(pasteEnd))
	if n == 0 {
		d.inPaste = false
		return event{op: opPasteEnd}, len(pasteEnd)
	}
	if n < 0 {
		n = len(p)
		// Keep back what may be the start of the end mark or of a character.
		for i := max(0, len(p)-len(pasteEnd)); i < len(p) && !final; i++ {
			if strings.HasPrefix(pasteEnd, string(p[i:])) || !utf8.FullRune(p[i:]) {
				n = i
				break
			}
		}
	}
	return event{op: opPasteText, text: string(p[:n])}, n
}

// replyString reads on in an OSC, DCS or APC string. Any control character
// ends it, so that a broken reply cannot swallow Enter or Ctrl-C.
func (d *decoder) replyString(p []byte, final bool) (event, int) {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	switch {
	case n > 0:
		return event{op: opReport}, n
	case p[0] == esc && len(p) == 1:
		return event{}, 0
	}
	d.inString = false
	switch {
	case p[0] == bel:
		return event{op: opReport}, 1
	case p[0] == esc && p[1] == '\\':
		return event{op: opReport}, 2
	}
	return d.next(p, final)
}
