package goal

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"goalrun/internal/fault"
	"goalrun/plan"
)

// A walk throws random events at the machine, and keeps its own account of what must hold.
type walk struct {
	State
	rng   *rand.Rand
	now   time.Time
	sends []Send // all that were ever due

	halted        bool // stop or clear was the person's last word
	failing       bool // a check failed in the latest results that were taken
	continuations int  // typed for this goal
	allowed       int
}

func pick[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

func (w *walk) event() Event {
	rng := w.rng
	turn, yes := w.Turn-rng.IntN(5)/4*(1+rng.IntN(3)), func() bool { return rng.IntN(3) == 0 }
	f := pick(rng, transient, transient, fatal, limitUntil(time.Time{}), fault.Fault{Kind: fault.Overflow})
	checks := Checked{Turn: turn, Progress: !yes()}
	for _, command := range w.Checks {
		checks.Results = append(checks.Results, Result{Command: command, Passed: yes()})
	}
	flow := map[Phase]Event{
		Working:  pick[Event](rng, Settled{}, Settled{}, Used{Tokens: 200}),
		Checking: checks,
		Judging:  Judged{Turn: turn, Done: yes(), Blocked: rng.IntN(9) == 0, Wait: pick(rng, 0, 0, 0, time.Minute)},
		Reading:  PlanRead{Turn: turn, Plan: plan.Plan{Goal: "g", Exit: "make", Command: yes()}, Err: pick(rng, nil, nil, plan.ErrNone)},
		Cooling:  Tick{},
		Waiting:  Tick{},
		Sending:  Tick{},
	}
	if n := len(w.sends); n > 0 {
		flow[Sending] = Typing(w.sends[max(0, n-1-rng.IntN(5)/4)])
	}
	if e := flow[w.Phase]; e != nil && rng.IntN(4) > 0 {
		return e
	}
	id := fmt.Sprint(rng.Uint64())
	return pick[Event](rng, flow[Checking], flow[Judging], flow[Reading], flow[Sending], JudgeFailed{turn, f},
		Started{}, Settled{}, Settled{Interrupted: true}, Settled{Fault: &f}, Died{}, Tick{}, Used{Tokens: 400}, Dialog{"Allow?"}, Dialog{}, Dialog{},
		Set{ID: id, Text: "a goal", Plan: yes()}, Create{ID: id, Objective: "its own", Replace: yes()}, Claim{Status: pick(rng, ClaimComplete, ClaimBlocked)},
		Stop{}, Clear{}, Leave{}, Resume{}, Resume{}, Recovered{}, Unanswered{}, Message{pick(rng, "hello", "stop")}, Reply{pick(rng, "yes", "no", "red")},
		SetMax{1 + rng.IntN(4)}, SetModel{pick(rng, "auto", NoJudge)}, SetBudget{1 + rng.IntN(5000)}, SetCheck{pick(rng, "", "make", "make")}, Edit{"another"})
}

// stale reports whether an event is the result of work that was dropped.
func (w *walk) stale(e Event) bool {
	switch e.(type) {
	case Checked, Judged, JudgeFailed, PlanRead, Typing:
		return int(reflect.ValueOf(e).FieldByName("Turn").Int()) != w.Turn
	}
	return false
}

// step returns what went wrong, if anything.
func (w *walk) step(e Event) string {
	was, stale := w.State, w.stale(e)
	frozen, _ := json.Marshal(was)
	next, effects, err := Step(was, w.now, e)
	if after, _ := json.Marshal(was); !slices.Equal(frozen, after) {
		return "Step changed the state that it was given"
	}
	if stale || err != nil {
		next.At, next.Active = was.At, was.Active
		if len(effects) > 0 || !reflect.DeepEqual(was, next) {
			return "a stale or refused event had an effect"
		}
		return ""
	}
	w.State = next
	_, byModel := e.(Create)
	if next.ID != was.ID && (!byModel || !was.Unfinished()) {
		w.continuations, w.allowed, w.failing = 0, next.Settings.Max, false
	}
	switch e := e.(type) {
	case Stop, Clear:
		w.halted = true
	case Set, Resume, Reply, Message: // the person speaks again
		w.halted = false
		if was.Status == MaxRounds && next.Running() && next.ID == was.ID {
			w.allowed = max(w.allowed, w.continuations+next.Settings.Max)
		}
	case SetMax:
		w.allowed = e.N
	case Checked:
		if was.Phase == Checking {
			w.failing = slices.ContainsFunc(e.Results, func(r Result) bool { return !r.Passed })
		}
	case Typing:
		if e.Kind == KindContinuation {
			if w.continuations++; w.continuations > w.allowed {
				return "more continuations than max"
			}
		}
	}
	for _, effect := range effects {
		if send, ok := effect.(Send); ok {
			w.sends = append(w.sends, send)
		}
		if n, ok := effect.(Note); ok && n.Event == "message" && w.halted {
			return "a message after stop or clear"
		}
	}
	switch finished := next.Status == Done && was.Status != Done; {
	case finished && (w.failing || len(next.Results) != len(next.Checks)):
		return "done, though a check failed or was not run"
	case (next.Phase == Cooling || next.Phase == Waiting) && (next.Deadline().IsZero() || next.Deadline().Sub(w.now) > 25*time.Hour):
		return "a wait without a bound"
	}
	next.StatusLine(w.now)
	next.Question()
	return ""
}

func TestPromisesHoldInAnyOrderOfEvents(t *testing.T) {
	reached := map[Status]bool{}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		settings := defaults()
		settings.Max, settings.Checks, settings.Timeout = 1+rng.IntN(4), pick(rng, nil, []string{"a", "b"}), pick(rng, 0, time.Hour)
		settings.Budget = pick(rng, 0, 300)
		w := &walk{State: New(settings), rng: rng, now: epoch}
		w.Abilities = Abilities{Steer: seed%2 == 0, Tools: true}
		var trail []string
		for range 200 {
			w.now = w.now.Add(pick(rng, 0, time.Second, time.Second, 10*time.Minute))
			e := w.event()
			trail = append(trail, fmt.Sprintf("\n%s/%s: %T%.60s", w.Status, w.Phase, e, fmt.Sprint(e)))
			if wrong := w.step(e); wrong != "" {
				t.Fatalf("seed %d: %s, after%s", seed, wrong, trail[max(0, len(trail)-12):])
			}
			reached[w.Status] = true
		}
	}
	for _, status := range []Status{Planning, Confirming, Active, UsageLimit, Blocked, Error, Stopped, Cleared, Done, MaxRounds, Budget, Timeout} {
		if !reached[status] {
			t.Errorf("no walk reached %s", status)
		}
	}
}
