package text

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons why Read refuses its input.
var (
	ErrTooLarge = errors.New("it is too large")
	ErrNotText  = errors.New("it is not UTF-8 or UTF-16 text")
)

// Read returns the text of a file as people save one: UTF-8, or UTF-16 with a
// byte order mark, with any line ends. It reads at most limit+1 bytes.
func Read(r io.Reader, limit int) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(raw) > limit {
		return "", ErrTooLarge
	}
	s, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrNotText, err)
	}
	if !utf8.ValidString(s) || strings.ContainsRune(s, 0) {
		return "", ErrNotText
	}
	return Clean(s), nil
}
