package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"goalrun/internal/text"
)

const (
	maxMentions = 100  // @words looked at in one intent
	maxName     = 1024 // characters of a file's name
)

var (
	// mention matches an @ that begins a word, and captures the rest of its
	// line. Chinese has no spaces, so any Han character ends the word before.
	mention = text.NewPattern(`(?:^|[\s\p{Han}\p{Ps}\p{Pi}"'` + "`" + `，。：；、])([@＠])`)
	// nameEnd matches what may follow a file's name in a sentence.
	nameEnd = text.NewPattern(`[\s\p{Han}\p{Pe}\p{Pf}"'` + "`" + `,;!?，。：；、！？]|[.:](?:\s|$)|$`)
	// fileLike tells a file from a package, a decorator or a person's handle.
	fileLike = text.NewPattern(`(?i)^(?:(?:~|\.\.?)?/\S+|\S+?\.(?:md|markdown|mdx|txt|rst|adoc|org|pdf|docx?|html|csv|json|ya?ml|toml|go|py|rs|tsx?|jsx?|sh)\b)`)
)

// Reference returns the first file that an intent names with @, or "". The
// result is absolute, or relative to dir, as the person wrote it. A name that
// opens the intent, or looks like a file's, must exist.
func Reference(intent, dir string) (string, error) {
	intent = strings.TrimSpace(text.Clean(intent))
	first := ""
	for _, at := range mention().FindAllStringSubmatchIndex(intent, maxMentions) {
		rest, _, _ := strings.Cut(text.Head(intent[at[3]:], maxName), "\n")
		rest = strings.TrimLeft(rest, `"'“`)
		if rest == "" || rest[0] == ' ' {
			continue
		}
		name, info := lookUp(rest, dir)
		opens := at[2] == 0
		switch {
		case info != nil && info.Mode().IsRegular():
			if first == "" {
				first = name
			}
		case info != nil && opens:
			return "", fmt.Errorf("@%s is not a regular file; name the file to plan from", name)
		case info == nil && (opens || fileLike().MatchString(rest)):
			if name = fileLike().FindString(rest); name == "" {
				name = rest
			}
			return "", fmt.Errorf("cannot find the file @%s from %s; correct its path, or leave out the @", name, dir)
		}
	}
	return first, nil
}

// lookUp returns the longest beginning of s that names something on disk, so
// that a name may hold spaces and be followed by more words.
func lookUp(s, dir string) (string, os.FileInfo) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(s, "~/") {
		s = home + s[1:]
	}
	ends := nameEnd().FindAllStringIndex(s+" ", -1)
	for i := len(ends) - 1; i >= 0; i-- {
		name := s[:min(ends[i][0], len(s))]
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, name)
		}
		// In "@docs/计划.md" the folder "docs/" ends before a Han character,
		// but it does not stand in for the missing file.
		if info, err := os.Stat(path); err == nil && name != "" && (!info.IsDir() || !fileLike().MatchString(s) || name == strings.Fields(s)[0]) {
			return name, info
		}
	}
	return "", nil
}
