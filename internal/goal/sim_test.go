package goal

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/fault"
)

var epoch = time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC)

func defaults() Settings {
	return Settings{Max: 15, Model: "auto", Stall: 3, Hang: time.Hour, RetryBase: time.Minute}
}

// A sim is the machine with a fake clock, and a caller that types whatever is due.
type sim struct {
	State
	t       *testing.T
	now     time.Time
	holding bool // due messages are not typed
	due     *Send

	log   []string // of what the agent and the clock would show
	texts []string // of the messages
}

// A move is something that happens to a sim.
type move func(*sim)

func (s *sim) step(e Event) error {
	next, effects, err := Step(s.State, s.now, e)
	s.State = next
	for _, effect := range effects {
		switch e := effect.(type) {
		case Send:
			s.due = &e
		case Steer:
			s.log, s.texts = append(s.log, "steer:"+string(e.Kind)), append(s.texts, e.Text)
		case Judge:
			s.log = append(s.log, "judge")
		case Interrupt:
			s.log = append(s.log, "interrupt")
		case Restart:
			s.log = append(s.log, "restart")
		case Forget:
			s.log = append(s.log, "forget")
		}
	}
	if due := s.due; due != nil && !s.holding {
		if s.due = nil; s.step(Typing(*due)) == nil {
			s.log, s.texts = append(s.log, string(due.Kind)), append(s.texts, due.Text)
			_ = s.step(Started{})
		}
	}
	return err
}

func do(events ...Event) move {
	return func(s *sim) {
		s.t.Helper()
		for _, e := range events {
			if err := s.step(e); err != nil {
				s.t.Fatalf("%T was refused: %v", e, err)
			}
		}
	}
}

func refused(e Event, why string) move {
	return func(s *sim) {
		before := s.State
		if err := s.step(e); err == nil || !strings.Contains(err.Error(), why) {
			s.t.Errorf("%T gave %v, want a refusal with %q", e, err, why)
		}
		if diff := cmp.Diff(before, s.State); diff != "" {
			s.t.Errorf("the refused %T changed the state:\n%s", e, diff)
		}
	}
}

func seq(moves ...move) move {
	return func(s *sim) {
		for _, m := range moves {
			m(s)
		}
	}
}

func times(n int, moves ...move) move {
	return func(s *sim) {
		for range n {
			seq(moves...)(s)
		}
	}
}

func checked(progress bool, passed ...bool) move {
	return func(s *sim) {
		e := Checked{Turn: s.Turn, Progress: progress}
		for _, p := range passed {
			e.Results = append(e.Results, Result{Command: "make test", Passed: p, Summary: "exit 1", Output: "FAIL: TestRoof"})
		}
		do(e)(s)
	}
}

func verdict(v Judged) move {
	return func(s *sim) {
		v.Turn = s.Turn
		do(v)(s)
	}
}

func judgeFails(f fault.Fault) move { return func(s *sim) { do(JudgeFailed{s.Turn, f})(s) } }

func agentFails(f fault.Fault) move { return do(Settled{Fault: &f}) }

// wake moves the clock to the machine's deadline.
func wake(s *sim) {
	s.log = append(s.log, Duration(s.Deadline().Sub(s.now)))
	s.now = s.Deadline()
	do(Tick{})(s)
}

func pass(d time.Duration) move {
	return func(s *sim) {
		s.now = s.now.Add(d)
		do(Tick{})(s)
	}
}

func hold(s *sim) { s.holding = true }

func release(s *sim) {
	s.holding = false
	do(Tick{})(s)
}

func stands(status Status) move {
	return func(s *sim) {
		if got, _ := s.Shown(); got != status {
			s.t.Errorf("after %v the status is %s, want %s", s.log, got, status)
		}
	}
}

var (
	set     = do(Set{ID: "g", Source: ByFlag, Text: "build a house"})
	settle  = do(Settled{})
	ended   = seq(settle, checked(true)) // a turn, up to its verdict
	notDone = verdict(Judged{Reason: "no roof", Next: "add a roof"})
	done    = verdict(Judged{Done: true, Reason: "it stands"})
	blocked = verdict(Judged{Blocked: true, Reason: "which colour?"})
	round   = seq(ended, notDone)
	idling  = seq(settle, checked(false), notDone)

	transient = fault.Fault{Kind: fault.Transient, Text: "500"}
	fatal     = fault.Fault{Kind: fault.Fatal, Text: "401 bad key"}
)

func limitUntil(t time.Time) fault.Fault {
	return fault.Fault{Kind: fault.UsageLimit, Text: "usage limit reached", Until: t}
}

// A rule is one row of a table: after these moves, the goal stands so.
type rule struct {
	with   func(*State)
	moves  []move
	log    string
	status Status
	rounds int
	reason string   // part of it
	last   []string // parts of the last message
}

func follow(t *testing.T, rules map[string]rule) {
	for name, r := range rules {
		t.Run(name, func(t *testing.T) {
			s := &sim{State: New(defaults()), t: t, now: epoch}
			s.Abilities.Tools = true
			if r.with != nil {
				r.with(&s.State)
			}
			seq(r.moves...)(s)
			status, reason := s.Shown()
			if diff := cmp.Diff([]any{r.log, r.status, r.rounds}, []any{strings.Join(s.log, " "), status, s.Rounds}); diff != "" {
				t.Errorf("log, status and rounds (-want +got):\n%s", diff)
			}
			if !strings.Contains(reason, r.reason) {
				t.Errorf("the reason is %q, want %q in it", reason, r.reason)
			}
			for _, part := range r.last {
				if last := s.texts[len(s.texts)-1]; !strings.Contains(last, part) {
					t.Errorf("the last message lacks %q:\n%s", part, last)
				}
			}
		})
	}
}

func moves(m ...move) []move { return m }

func maxOf(n int) func(*State) { return func(s *State) { s.Settings.Max = n } }

func noJudge(s *State) { s.Settings.Model = NoJudge }

func steering(s *State) { s.Abilities.Steer = true }

func budgetOf(n int, steer bool) func(*State) {
	return func(s *State) { s.Settings.Budget, s.Abilities.Steer = n, steer }
}
