package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"goalrun/internal/text"
)

const (
	maxFile = 1 << 20 // bytes
	maxGoal = 32000   // characters, as for any objective
	joiners = "\u200c\u200d\ufe0f"
	// clockTick is longer than the step of the clock that dates files.
	clockTick = 20 * time.Millisecond
)

// ErrNone says that there is no new plan: the file is absent, has not been
// written since the stamp, or has no Goal.
var ErrNone = errors.New("no new plan file with a Goal line")

// Stamp identifies the present version of a file, or is "" if there is none.
// Any later write gives another stamp, even of the same text: for a file
// written this instant, Stamp waits the few milliseconds that make it so.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if age := time.Since(info.ModTime()); age >= 0 {
		time.Sleep(clockTick - age)
	}
	return version(info)
}

func version(info fs.FileInfo) string {
	return fmt.Sprintf("%d:%d", info.ModTime().UnixNano(), info.Size())
}

// Read returns the plan in a file that has been written since stamp was taken.
func Read(path, stamp string) (Plan, error) {
	content, err := load(path, stamp)
	switch {
	case errors.Is(err, ErrNone), errors.Is(err, fs.ErrNotExist):
		return Plan{}, ErrNone
	case errors.Is(err, text.ErrTooLarge):
		return Plan{}, fmt.Errorf("plan file %s is over 1 MB; ask for a shorter plan", path)
	case err != nil:
		return Plan{}, fmt.Errorf("cannot read plan file %s: %w; remove it and plan again", path, err)
	}
	lines := strings.Split(strings.TrimSpace(legible(content)), "\n")
	p := parse(lines)
	if p.Goal == "" {
		return Plan{}, ErrNone
	}
	if utf8.RuneCountInString(p.Goal) > maxGoal {
		return Plan{}, fmt.Errorf("the Goal in %s is over 32,000 characters; ask for one sentence", path)
	}
	for _, line := range lines[:min(len(lines), headLines)] {
		if short := text.Head(line, previewText); short != line {
			line = short + "…"
		}
		p.Head = append(p.Head, strings.TrimRight(line, " "))
	}
	return p, nil
}

func load(path, stamp string) (string, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case version(info) == stamp:
		return "", ErrNone
	}
	return text.Read(f, maxFile)
}

// legible keeps what is visible, and the joiners that are part of an emoji or of a word, as in Persian.
func legible(s string) string {
	var last rune
	return strings.Map(func(r rune) rune {
		if last < utf8.RuneSelf || !strings.ContainsRune(joiners, r) {
			r = visible(r)
		}
		last = r
		return r
	}, s)
}

// visible drops characters that show as nothing or reorder their neighbours,
// and makes every kind of space a plain one, so that what is shown is what is run.
func visible(r rune) rune {
	switch {
	case r != '\n' && unicode.IsSpace(r):
		return ' '
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}
