package screen

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode/utf8"
)

// A Cast records output as asciicast v2, one write an event. It is not safe for concurrent use.
type Cast struct {
	out   *json.Encoder
	now   func() time.Time
	start time.Time
	held  []byte // the first bytes of a UTF-8 character, which JSON cannot carry alone
	err   error
}

// NewCast writes the header of a recording that starts now.
func NewCast(w io.Writer, cols, rows int, now func() time.Time) *Cast {
	c := &Cast{out: json.NewEncoder(w), now: now, start: now()}
	c.out.SetEscapeHTML(false)
	c.err = c.out.Encode(struct {
		Version   int   `json:"version"`
		Width     int   `json:"width"`
		Height    int   `json:"height"`
		Timestamp int64 `json:"timestamp"`
	}{2, cols, rows, c.start.Unix()})
	return c
}

// Output records what the program printed.
func (c *Cast) Output(p []byte) {
	p = append(c.held, p...)
	whole := len(p)
	for i := max(0, len(p)-utf8.UTFMax+1); i < len(p); i++ {
		if !utf8.FullRune(p[i:]) {
			whole = i
			break
		}
	}
	if whole > 0 {
		c.event("o", string(p[:whole]))
	}
	c.held = append(p[:0], p[whole:]...)
}

// Resize records a change of size.
func (c *Cast) Resize(cols, rows int) { c.event("r", fmt.Sprintf("%dx%d", cols, rows)) }

// Err returns the first write error. Nothing is recorded after it.
func (c *Cast) Err() error { return c.err }

func (c *Cast) event(kind, data string) {
	if c.err == nil {
		c.err = c.out.Encode([]any{float64(c.now().Sub(c.start).Microseconds()) / 1e6, kind, data})
	}
}
