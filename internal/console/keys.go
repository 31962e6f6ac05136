package console

import (
	"strconv"
	"strings"
	"unicode"
)

// Kind is what a key does.
type Kind int

// The kinds of key.
const (
	Typed     Kind = iota // text, a paste, backspace and other editing
	Moved                 // arrows, paging and other keys that write nothing
	Enter                 // without modifiers
	Escape                // the Esc key itself
	Interrupt             // Ctrl-C
	Suspend               // Ctrl-Z
	Quit                  // Ctrl-D
)

// Key is a key press or a paste on its way to the agent.
type Key struct {
	Kind Kind
	Text string // for Enter, the draft as far as it could be followed
}

// op is the meaning of a piece of input, whichever protocol carried it.
type op int

const (
	opReport  op = iota // mouse, focus, or the reply to a query
	opRelease           // a key let go, or a modifier on its own
	opPasteText
	opPasteEnd

	// Kind Typed.
	opPasteStart
	opText
	opNewline  // Enter with a modifier
	opLineFeed // Ctrl-J: a new line in most agents, Enter in a shell
	opTab
	opBackspace
	opDelete
	opCutWord
	opCutStart
	opCutEnd
	opEdit // may change the text in a way that cannot be followed

	// Kind Moved.
	opLeft
	opRight
	opWordLeft
	opWordRight
	opHome
	opEnd
	opOwnLine
	opMove

	// A Kind each, in the order of Kind.
	opEnter
	opEscape
	opInterrupt
	opSuspend
	opQuit
)

// kind returns the Kind of an op, and false if the op is no key press.
func (o op) kind() (Kind, bool) {
	switch {
	case o >= opEnter:
		return Enter + Kind(o-opEnter), true
	case o >= opLeft:
		return Moved, true
	}
	return Typed, o >= opPasteStart
}

// Modifier bits, as both the kitty protocol and xterm number them.
const (
	shift, alt, ctrl  = 1, 2, 4
	capsLock, numLock = 64, 128
)

// Key codes of the kitty protocol.
const (
	released                    = 3
	firstFunction, lastFunction = 57344, 63743
	firstLock, lastLock         = 57358, 57360
	firstModifier, lastModifier = 57441, 57454
	keypadZero                  = 57399
	keypad                      = "0123456789./*-+\r=,"
)

var (
	ctrlKeys = map[rune]op{
		'a': opHome, 'b': opLeft, 'c': opInterrupt, 'd': opQuit, 'e': opEnd, 'f': opRight, 'h': opBackspace,
		'i': opTab, 'k': opCutEnd, 'l': opMove, 'm': opEnter, 'o': opMove, 'u': opCutStart, 'w': opCutWord,
		'z': opSuspend, ']': opOwnLine,
	}
	altKeys = map[rune]op{'b': opWordLeft, 'f': opWordRight}
	// letterKeys go by the last byte of CSI or SS3, tildeKeys by the number before "~".
	letterKeys = map[byte]op{
		'A': opMove, 'B': opMove, 'C': opRight, 'D': opLeft, 'E': opMove, 'F': opEnd, 'H': opHome,
		'P': opMove, 'Q': opMove, 'S': opMove, 'Z': opMove,
	}
	tildeKeys  = map[int]op{1: opHome, 7: opHome, 4: opEnd, 8: opEnd, 3: opDelete}
	keypadKeys = map[rune]op{57417: opLeft, 57418: opRight, 57423: opHome, 57424: opEnd, 57426: opDelete}
)

func lookUp[K comparable](keys map[K]op, key K, otherwise op) event {
	if o, ok := keys[key]; ok {
		return event{op: o}
	}
	return event{op: otherwise}
}

// legacyKey reads a character as terminals send it with no protocol on.
func legacyKey(r rune, mods int) event {
	if r < ' ' && r != '\r' && r != '\t' && r != esc {
		return press(unicode.ToLower(r+'@'), mods|ctrl)
	}
	return press(r, mods)
}

// press gives the meaning of a key with modifiers.
func press(r rune, mods int) event {
	switch {
	case r == '\r' && mods == 0:
		return event{op: opEnter}
	case r == '\r':
		return event{op: opNewline, text: "\n"}
	case r == 'j' && mods == ctrl:
		return event{op: opLineFeed, text: "\n"}
	case r == esc && mods == 0:
		return event{op: opEscape}
	case r == '\t' && mods == 0:
		return event{op: opTab}
	case (r == del || r == '\b') && mods&^shift == 0:
		return event{op: opBackspace}
	case r == del || r == '\b':
		return event{op: opCutWord}
	case r >= firstFunction && r <= lastFunction:
		return lookUp(keypadKeys, r, opMove)
	case unicode.IsControl(r):
		return event{op: opMove}
	case mods&^shift == 0:
		return event{op: opText, text: string(r)}
	case mods == ctrl:
		return lookUp(ctrlKeys, unicode.ToLower(r), opEdit)
	case mods == alt:
		return lookUp(altKeys, r, opEdit)
	}
	return event{op: opEdit}
}

// csiKey reads a control sequence, given without its "ESC [".
func csiKey(seq string) event {
	params, final := seq[:len(seq)-1], seq[len(seq)-1]
	_, letter := letterKeys[final]
	if strings.Trim(params, "0123456789;:") != "" || !letter && final != 'u' && final != '~' {
		return event{op: opReport}
	}
	fields := strings.Split(params, ";")
	number := func(field, part int) int {
		if field < len(fields) {
			if parts := strings.Split(fields[field], ":"); part < len(parts) {
				n, _ := strconv.Atoi(parts[part]) // an empty part is 0
				return min(n, unicode.MaxRune)
			}
		}
		return 0
	}
	locks := max(number(1, 0)-1, 0)
	mods := locks &^ (capsLock | numLock)
	switch {
	case number(1, 1) == released:
		return event{op: opRelease}
	case final == 'u':
		var typed []rune
		for i := 0; number(2, i) > 0; i++ {
			typed = append(typed, rune(number(2, i)))
		}
		return kittyKey(rune(number(0, 0)), rune(number(0, 1)), rune(number(0, 2)), locks, string(typed))
	case final == '~' && number(0, 0) == 27: // modifyOtherKeys
		return press(rune(number(2, 0)), mods)
	case final == '~':
		return lookUp(tildeKeys, number(0, 0), opMove)
	case final == 'C' && mods&(alt|ctrl) != 0:
		return event{op: opWordRight}
	case final == 'D' && mods&(alt|ctrl) != 0:
		return event{op: opWordLeft}
	}
	return event{op: letterKeys[final]}
}

// kittyKey reads a key of the kitty protocol: its code, its code with Shift,
// its place on a US keyboard, and the text that it types. All but the first are optional.
func kittyKey(code, shifted, base rune, locks int, typed string) event {
	mods := locks &^ (capsLock | numLock)
	switch {
	case code >= firstModifier && code <= lastModifier, code >= firstLock && code <= lastLock:
		return event{op: opRelease}
	case typed != "" && mods&ctrl == 0 && !strings.ContainsFunc(typed, unicode.IsControl):
		return event{op: opText, text: typed}
	case code >= keypadZero && int(code-keypadZero) < len(keypad):
		code = rune(keypad[code-keypadZero])
	case mods&ctrl != 0 && base != 0 && code > unicode.MaxASCII:
		code = base
	case mods == shift && shifted != 0:
		code = shifted
	case mods&^shift == 0 && (mods == shift) != (locks&capsLock != 0):
		code = unicode.ToUpper(code)
	}
	return press(code, mods)
}
