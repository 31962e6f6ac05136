// Package text keeps what a person, an agent or a judge wrote as plain text:
// decoded, free of escapes and secrets, and cut by characters rather than bytes.
package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Line is Clean on one line, with each run of white space as one space.
func Line(s string) string {
	return strings.Join(strings.Fields(Clean(s)), " ")
}

// Head returns the first n characters of s.
func Head(s string, n int) string {
	for i := range s {
		if n <= 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// Tail returns the last n characters of s.
func Tail(s string, n int) string {
	if len(s) <= n {
		return s
	}
	i := len(s)
	for ; n > 0 && i > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:i])
		i -= size
	}
	return s[i:]
}

// Brief returns s on one line of at most n characters, with an ellipsis if it was cut.
func Brief(s string, n int) string {
	s = Line(s)
	if Head(s, n) == s {
		return s
	}
	return Head(s, n-1) + "…"
}

// Clip cuts s to at most n characters by leaving out its middle, and says so there.
func Clip(s string, n int) string {
	const note = "\n[... %d characters left out ...]\n"
	if len(s) <= n { // spares counting the characters
		return s
	}
	total := utf8.RuneCountInString(s)
	if total <= n {
		return s
	}
	keep := n - len(fmt.Sprintf(note, total))
	if keep <= 0 {
		return Tail(s, n)
	}
	return Head(s, keep/2) + fmt.Sprintf(note, total-keep) + Tail(s, keep-keep/2)
}

var plainWord = NewPattern(`^[\w./:@%+,-]+$`)

// Quote returns s as one word of a shell command.
func Quote(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
