package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// minSecret is the length below which a value is too common to mask.
const minSecret = 8

var (
	secretName = NewPattern(`(?i)(KEYS?|TOKENS?|_PAT|_PASS|_PWD|_AUTH|_DSN|COOKIE)(_|$)|SECRET|PASSW|PASSPHRASE|CREDENTIAL`)
	placeName  = NewPattern(`(?i)_(FILE|PATH|DIR|SOCK)$`)
	urlLogin   = NewPattern(`://[^/\s:@]*:([^/\s@]+)@`)
)

// A Masker hides the values of secret-looking environment variables.
// The zero Masker hides nothing.
type Masker struct{ pairs []string }

// NewMasker finds the secrets in an environment, given as os.Environ gives it.
func NewMasker(environ []string) Masker {
	var found [][2]string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if !secretName().MatchString(name) || placeName().MatchString(name) {
			login := urlLogin().FindStringSubmatch(value)
			if login == nil {
				continue
			}
			value = login[1]
		}
		// Line by line, because a key of several lines reaches a transcript so.
		for part := range strings.Lines(value) {
			if part = strings.TrimSpace(part); utf8.RuneCountInString(part) >= minSecret {
				found = append(found, [2]string{part, "[masked " + name + "]"})
			}
		}
	}
	// Longest first, so that a secret inside another leaves none of the longer one.
	slices.SortStableFunc(found, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var m Masker
	for _, pair := range found {
		m.pairs = append(m.pairs, pair[:]...)
	}
	return m
}

// Mask replaces each secret in s with the name of its variable.
func (m Masker) Mask(s string) string {
	for i := 0; i < len(m.pairs); i += 2 {
		s = strings.ReplaceAll(s, m.pairs[i], m.pairs[i+1])
	}
	return s
}

// MaskPart is Mask for a piece of a stream. It holds back an end that may be
// the beginning of a secret, for the caller to put before the next piece.
func (m Masker) MaskPart(s string) (masked, held string) {
	s = m.Mask(s)
	cut := len(s)
	for i := 0; i < len(m.pairs); i += 2 {
		for start := max(0, len(s)-len(m.pairs[i])); start < cut; start++ {
			if strings.HasPrefix(m.pairs[i], s[start:]) {
				cut = start
			}
		}
	}
	return s[:cut], s[cut:]
}
