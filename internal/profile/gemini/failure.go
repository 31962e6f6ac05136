package gemini

import (
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/text"
)

var (
	// failureMenu is the whole of the dialog that offers to go on after a failed
	// request. A question of the model's ends otherwise, with its keys.
	failureMenu = text.NewPattern(`(?s)^(.*?)\n(?:/stats .*|/model .*)?(?:● )?1\. (?:Keep trying|Switch to ).*\d\. Stop$`)
	noModel     = text.NewPattern(`^Model "|^It seems like you don't have access`)
	// zone follows a reset, which is in this machine's zone whatever name it has there.
	zone = text.NewPattern(`(\d:\d\d [AP]M) \S+\.`)
)

// failure reads the dialog in which a turn waits after a failed request. It returns nil for any other.
func failure(box string, now time.Time) *fault.Fault {
	m := failureMenu().FindStringSubmatch(box)
	if m == nil {
		return nil
	}
	f := fault.Classify(0, zone().ReplaceAllString(m[1], "$1."), now)
	if noModel().MatchString(m[1]) {
		f.Kind = fault.Fatal
	}
	if !f.Until.IsZero() {
		f.Until = f.Until.Add(time.Minute) // its seconds were cut off
	}
	return &f
}

var banner = text.NewPattern(`(?s)^✕ (\[API Error: .*?)(\n\n|$)`)

// shownError is the provider's error in which the conversation on the screen ends, if it does.
func shownError(v agent.View) *fault.Fault {
	rows := v.Rows[:max(0, last(v.Rows, input().MatchString))]
	i := last(rows, func(row string) bool {
		return input().MatchString(row) || entry().MatchString(row) && !strings.HasPrefix(row, "ℹ")
	})
	if m := banner().FindStringSubmatch(strings.Join(rows[max(0, i):], "\n")); m != nil {
		return new(fault.Classify(0, m[1], v.Now))
	}
	return nil
}
