package codex

import (
	"encoding/json"
	"time"

	"goalrun/internal/fault"
	"goalrun/internal/text"
)

// A failure is the error that ended a turn.
type failure struct {
	Message string
	Info    json.RawMessage `json:"codex_error_info"` // a name, or an object under one
}

// hopeless are the names of errors that no retry mends.
var hopeless = text.NewPattern(`^"(unauthorized|bad_request|invalid_prompt|model_not_found|\w+_policy(_violation)?|\w+_(spend_limit|budget)_exceeded)"$`)

// fault lets the message decide between a limit and exhausted credit, since
// Codex calls both usage_limit_exceeded. The message gives a reset only to the minute.
func (e failure) fault(reset, now time.Time) fault.Fault {
	f := fault.Classify(0, e.Message, now)
	switch {
	case hopeless().Match(e.Info):
		f.Kind = fault.Fatal
	case f.Kind == fault.UsageLimit && reset.After(now):
		f.Until = reset
	}
	return f
}

type rateLimits struct{ Primary, Secondary window }

type window struct {
	UsedPercent float64 `json:"used_percent"`
	ResetsAt    int64   `json:"resets_at"`
}

// reset is when the last of the windows that are used up opens again.
func (l rateLimits) reset() (reset time.Time) {
	for _, w := range []window{l.Primary, l.Secondary} {
		if at := time.Unix(w.ResetsAt, 0); w.UsedPercent >= 100 && at.After(reset) {
			reset = at
		}
	}
	return reset
}
