package goal

import (
	"fmt"
	"strings"
	"time"

	"goalrun/internal/text"
	"goalrun/plan"
)

// A Note is an effect that tells what happened: a line of --json, of the
// journal and of the log. Its JSON fields are public.
type Note struct {
	Event   string     `json:"event"`
	Round   int        `json:"round,omitzero"`
	Max     int        `json:"max,omitzero"`
	Status  Status     `json:"status,omitzero"`
	Kind    string     `json:"kind,omitzero"`
	From    string     `json:"from,omitzero"`
	Text    string     `json:"text,omitzero"`
	Steered bool       `json:"steered,omitzero"`
	Command string     `json:"command,omitzero"`
	Passed  *bool      `json:"passed,omitzero"`
	Summary string     `json:"summary,omitzero"`
	Done    *bool      `json:"done,omitzero"`
	Blocked *bool      `json:"blocked,omitzero"`
	Reason  string     `json:"reason,omitzero"`
	Next    string     `json:"next,omitzero"`
	Tokens  int        `json:"tokens_used,omitzero"`
	Until   time.Time  `json:"until,omitzero"`
	Path    string     `json:"path,omitzero"`
	Plan    *plan.Plan `json:"plan,omitzero"`
	Run     string     `json:"run,omitzero"`
}

// Verdict is a verdict in a word or two.
func (n Note) Verdict() string {
	switch {
	case n.Done != nil && *n.Done:
		return "done"
	case n.Blocked != nil && *n.Blocked:
		return "blocked"
	default:
		return "not done"
	}
}

// String is the note for a person: plain text, on one line unless it shows a plan or a question.
func (n Note) String() string {
	switch n.Event {
	case "start":
		return "run " + n.Run + ": " + text.Brief(n.Command, 200)
	case "message":
		if Kind(n.Kind) == KindContinuation {
			return fmt.Sprintf("round %d/%d: sent the continuation", n.Round, n.Max)
		}
		return "sent the " + n.Kind + " message: " + text.Brief(n.Text, 80)
	case "check":
		verb := "failed"
		if n.Passed != nil && *n.Passed {
			verb = "passed"
		}
		return fmt.Sprintf("check %s: %s (%s)", verb, text.Brief(n.Command, 200), n.Summary)
	case "verdict":
		return joined("verdict", n.Verdict(), text.Line(n.Reason))
	case "claim":
		return joined("the agent claims "+n.Kind, text.Line(n.Reason))
	case "wait":
		return joined("waiting until "+clock(n.Until), text.Line(n.Reason))
	case "error":
		if n.Until.IsZero() {
			return text.Line(n.Reason)
		}
		return joined("the "+n.From+" failed; next try at "+clock(n.Until), text.Brief(n.Reason, 500))
	case "plan":
		return text.Clean(strings.Join(plan.Preview(*n.Plan, n.Path), "\n"))
	case "status":
		return joined("goal "+string(n.Status), text.Clean(n.Reason))
	default:
		return text.Clean(n.Text)
	}
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

// joined puts colons between the parts that are not empty.
func joined(first string, rest ...string) string {
	for _, part := range rest {
		if part != "" {
			first += ": " + part
		}
	}
	return first
}
