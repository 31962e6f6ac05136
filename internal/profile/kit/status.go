package kit

import (
	"time"

	"goalrun/internal/agent"
)

// maxBlocked bounds the memory that an agent's reports can take.
const maxBlocked = 64

// A Status follows an agent's status reports (OSC 7501). The zero Status has seen none.
type Status struct {
	agent.Report           // the latest about the agent itself
	Since        time.Time // when that was read

	blocked map[string]bool // separate records that wait for a person
}

// Take reads the reports of a view, and reports whether the agent began to work.
func (s *Status) Take(v agent.View) (began bool) {
	for _, r := range v.Reports {
		switch {
		case r.ID == "":
			began = began || r.State == "working" && s.State != "working"
			s.Report, s.Since = r, v.Now
		case r.State != "blocked":
			delete(s.blocked, r.ID)
		case s.blocked == nil:
			s.blocked = map[string]bool{r.ID: true}
		case len(s.blocked) < maxBlocked:
			s.blocked[r.ID] = true
		}
	}
	return began
}

// Dialog reports whether the agent, or one of its separate records, waits for
// an answer. A refused login is reported as blocked too, but it ends the turn.
func (s *Status) Dialog() bool {
	return s.State == "blocked" && s.Kind != "auth" || len(s.blocked) > 0
}
