// Package transcript keeps the end of what was said and done, as plain text without secrets.
package transcript

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"goalrun/internal/text"
)

// Size is how many characters a Window keeps.
const Size = 40000

const (
	// maxEntry is how many characters Add keeps of one entry.
	maxEntry = 12000
	// keptBytes hold Size characters of any kind, so the buffer is trimmed without counting them.
	keptBytes = Size * utf8.UTFMax
)

// A Window is the last Size characters of its entries. It is safe for concurrent use.
type Window struct {
	masker text.Masker

	mu  sync.Mutex
	buf []byte
}

// New returns an empty Window that masks the secrets of an environment, given as os.Environ gives it.
func New(environ []string) *Window {
	return &Window{masker: text.NewMasker(environ)}
}

// Add appends a message, a tool result or lines of the screen, without escapes or
// secrets and ended with a newline. A huge entry loses its middle, so that it
// cannot push out the rest. An empty one is ignored.
func (w *Window) Add(entry string) {
	entry = w.prepare(entry)
	if len(entry) > maxEntry {
		entry = text.Clip(entry, maxEntry)
	}
	w.keep(entry)
}

// AddWhole is Add without the cut in the middle.
func (w *Window) AddWhole(entry string) { w.keep(w.prepare(entry)) }

// String returns the last Size characters.
func (w *Window) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return text.Tail(string(w.buf[max(0, len(w.buf)-keptBytes):]), Size)
}

// Reset empties the Window.
func (w *Window) Reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buf = w.buf[:0]
}

// prepare cleans before it masks, since an escape may sit inside a secret.
func (w *Window) prepare(entry string) string {
	if !isClean(entry) {
		entry = text.Clean(entry)
	}
	return w.masker.Mask(entry)
}

func (w *Window) keep(entry string) {
	if entry == "" {
		return
	}
	entry = entry[max(0, len(entry)-keptBytes):]
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.buf) > 2*keptBytes {
		w.buf = append(w.buf[:0], w.buf[len(w.buf)-keptBytes:]...)
	}
	w.buf = append(w.buf, entry...)
	if !strings.HasSuffix(entry, "\n") {
		w.buf = append(w.buf, '\n')
	}
}

// isClean is a quick test that text.Clean would leave s as it is.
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

// suspect is 1 for the first bytes of the characters that text.Clean changes.
var suspect = func() (set [256]uint8) {
	for b := range ' ' {
		set[b] = 1
	}
	set['\n'], set['\t'] = 0, 0
	set[0x7f], set[0xc2], set[0xe2] = 1, 1, 1
	return set
}()
