package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapes matches CSI sequences, terminated control strings and short escapes.
var escapes = NewPattern(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// Clean removes escape sequences and every control character but tab and
// newline, and makes every line end a newline. The result is valid UTF-8.
func Clean(s string) string {
	if isClean(s) {
		return s
	}
	return scrub(s)
}

func scrub(s string) string {
	if strings.IndexByte(s, 0x1b) >= 0 {
		s = escapes().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, lineEnds.Replace(s))
}

// isClean is a quick test that Clean would leave s as it is.
func isClean(s string) bool {
	for i := 0; i < len(s); i++ {
		for rest := s[i:]; len(rest) > 8 && !anySuspect(rest); rest = rest[8:] {
			i += 8
		}
		if suspect[s[i]] == 0 {
			continue
		}
		if c, _ := utf8.DecodeRuneInString(s[i:]); unicode.IsControl(c) || c == '\u2028' || c == '\u2029' {
			return false
		}
	}
	return utf8.ValidString(s)
}

// anySuspect tests the first eight bytes of s with one branch.
func anySuspect(s string) bool {
	_ = s[7]
	return suspect[s[0]]|suspect[s[1]]|suspect[s[2]]|suspect[s[3]]|suspect[s[4]]|suspect[s[5]]|suspect[s[6]]|suspect[s[7]] != 0
}

// suspect is 1 for the first bytes of the characters that Clean changes.
var suspect = func() (set [256]uint8) {
	for b := range ' ' {
		set[b] = 1
	}
	set['\n'], set['\t'] = 0, 0
	set[0x7f], set[0xc2], set[0xe2] = 1, 1, 1
	return set
}()
