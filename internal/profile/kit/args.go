// Package kit holds what the agents' profiles share: editing a command line,
// following status reports and a session record, and asking an agent once.
package kit

import (
	"path/filepath"
	"slices"
	"strings"

	"goalrun/internal/text"
)

var flagWord = text.NewPattern(`^--?[A-Za-z][\w.-]*(=|$)`)

// A Syntax says how an agent reads its command line. A flag that it does not
// list takes the next word, unless that is a flag too.
type Syntax struct {
	Names    []string // of the command and its package, to find it behind a launcher such as npx
	Switches []string // flags that take no value
	Lists    []string // flags that take every word up to the next flag
}

// A Line is a parsed command line. Its methods never change it.
type Line struct {
	Command []string // the words that start the agent
	args    []arg
	rest    []string // "--" and what follows
}

// An arg is a flag with its values or, with no flag, a word of its own.
type arg struct {
	flag          string
	values, typed []string
}

// Parse splits the command line that a person gave.
func (s Syntax) Parse(argv []string) Line {
	i := s.commandEnd(argv)
	l := Line{Command: slices.Clip(argv[:i])}
	for i < len(argv) && argv[i] != "--" {
		start := i
		i++
		if !flagWord().MatchString(argv[start]) {
			l.args = append(l.args, arg{values: argv[start:i], typed: argv[start:i]})
			continue
		}
		flag, value, joined := strings.Cut(argv[start], "=")
		a := arg{flag: flag}
		if joined {
			a.values = []string{value}
		}
		for more := !joined && !slices.Contains(s.Switches, flag); more; more = slices.Contains(s.Lists, flag) {
			if i == len(argv) || argv[i] == "--" || flagWord().MatchString(argv[i]) {
				break
			}
			a.values = append(a.values, argv[i])
			i++
		}
		a.typed = argv[start:i]
		l.args = append(l.args, a)
	}
	l.rest = argv[i:]
	return l
}

// commandEnd is the index behind the word that names the agent. With no such
// word, the first is a wrapper that takes the agent's arguments.
func (s Syntax) commandEnd(argv []string) int {
	return 1 + max(0, slices.IndexFunc(argv, func(word string) bool {
		name, _, _ := strings.Cut(filepath.Base(word), "@")
		script := word != argv[0] && slices.Contains([]string{"node", "bun", "sh", "bash"}, filepath.Base(argv[0])) && word == argv[1]
		return slices.Contains(s.Names, name) || script && !flagWord().MatchString(word)
	}))
}

// Has reports whether any of the flags is given.
func (l Line) Has(flags ...string) bool { return len(l.Only(flags...).args) > 0 }

// Values returns the values of the flags, in order. The flag "" stands for the
// words that belong to no flag, here and in Only and Without.
func (l Line) Values(flags ...string) (values []string) {
	l = l.Only(flags...)
	for _, a := range l.args {
		values = append(values, a.values...)
	}
	return append(values, l.rest[min(1, len(l.rest)):]...)
}

// Value is the last of Values, or "".
func (l Line) Value(flags ...string) string {
	if values := l.Values(flags...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Only keeps these flags, with their values.
func (l Line) Only(flags ...string) Line { return l.filter(flags, true) }

// Without drops these flags, with their values. Without("") drops an opening prompt.
func (l Line) Without(flags ...string) Line { return l.filter(flags, false) }

func (l Line) filter(flags []string, keep bool) Line {
	l.args = slices.DeleteFunc(slices.Clone(l.args), func(a arg) bool { return slices.Contains(flags, a.flag) != keep })
	if slices.Contains(flags, "") != keep {
		l.rest = nil
	}
	return l
}

// Argv returns the command line, with extra words behind its flags and before any "--".
func (l Line) Argv(extra ...string) []string {
	argv := slices.Clone(l.Command)
	for _, a := range l.args {
		argv = append(argv, a.typed...)
	}
	return slices.Concat(argv, extra, l.rest)
}
