// Package transcript keeps the end of what was said and done, as plain text without secrets.
package transcript

import (
	"strings"
	"sync"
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
	w.keep(text.Clip(w.prepare(entry), maxEntry))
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
	return w.masker.Mask(text.Clean(entry))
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
