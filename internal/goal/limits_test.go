package goal

import (
	"strings"
	"testing"
	"time"
)

func continued(n int) string { return "objective" + strings.Repeat(" judge continuation", n) }

func TestRounds(t *testing.T) {
	follow(t, map[string]rule{
		"max 2 is three turns and three verdicts": {with: maxOf(2), moves: moves(set, times(3, round)), log: continued(2) + " judge", status: MaxRounds, rounds: 2, reason: "no roof"},
		"the last turn can be done":               {with: maxOf(1), moves: moves(set, round, ended, done), log: continued(1) + " judge", status: Done, rounds: 1},
		"resume at the cap grants max more": {
			with: maxOf(1), moves: moves(set, times(2, round), do(Resume{}), times(2, round)),
			log: continued(1) + " judge resume judge continuation judge", status: MaxRounds, rounds: 2,
		},
		"a lower max withdraws a continuation that is due": {
			moves: moves(set, round, hold, round, do(SetMax{1}), release), log: continued(1) + " judge", status: MaxRounds, rounds: 1,
		},
	})
}

func TestStallsAndWaits(t *testing.T) {
	waits := func(d time.Duration) move {
		return seq(settle, checked(false), verdict(Judged{Reason: "CI runs", Wait: d}), wake)
	}
	follow(t, map[string]rule{
		"three turns without progress": {moves: moves(set, times(3, idling)), log: continued(2) + " judge", status: Stalled, rounds: 2},
		"progress resets the count":    {moves: moves(set, times(2, idling), round, times(2, idling)), log: continued(5), status: Active, rounds: 5},
		"stall 0 is off":               {with: func(s *State) { s.Settings.Stall = 0 }, moves: moves(set, times(6, idling)), log: continued(6), status: Active, rounds: 6},
		"a turn that is judged twice is one stall": {
			moves: moves(set, idling, hold, idling, do(SetModel{"other"}), checked(false), notDone, release),
			log:   continued(1) + " judge judge continuation", status: Active, rounds: 2,
		},
		"a wait is at most 30 minutes": {moves: moves(set, waits(5*time.Hour)), log: "objective judge 30m wakeup", status: Active},
		"six waits are free": {
			moves: moves(set, times(7, waits(time.Minute))), log: "objective" + strings.Repeat(" judge 1m wakeup", 6) + " judge 1m continuation", status: Active, rounds: 1,
		},
		"a turn of the agent's own ends the wait": {
			moves: moves(set, ended, verdict(Judged{Wait: time.Minute}), do(Started{}), pass(2*time.Minute), ended, done), log: "objective judge judge", status: Done,
		},
	})
}

func TestTime(t *testing.T) {
	timeout := func(s *State) { s.Settings.Timeout = 10 * time.Minute }
	follow(t, map[string]rule{
		"timeout in mid-turn":       {with: timeout, moves: moves(set, wake), log: "objective 10m", status: Timeout, reason: "10m"},
		"resume restarts the clock": {with: timeout, moves: moves(set, wake, do(Resume{}), wake), log: "objective 10m resume 10m", status: Timeout},
		"a pause does not count": {
			with: timeout, moves: moves(set, pass(4*time.Minute), do(Stop{}), pass(time.Hour), do(Resume{}), wake), log: "objective resume 6m", status: Timeout,
		},
		"a hung turn is interrupted, and judged": {moves: moves(set, wake, do(Settled{Interrupted: true}), checked(true), done), log: "objective 1h interrupt judge", status: Done},
		"one that ignores that is restarted":     {moves: moves(set, wake, wake), log: "objective 1h interrupt 30s restart resume", status: Active},
		"a turn that talks is not hung": {
			moves: moves(set, func(s *sim) {
				s.now = s.now.Add(time.Hour)
				do(Tick{Heard: s.now.Add(-10 * time.Minute)})(s)
			}, wake),
			log: "objective 50m interrupt", status: Active,
		},
		"nor is a dialog": {moves: moves(set, do(Dialog{"Allow?"}), pass(3*time.Hour)), log: "objective", status: Blocked},
	})
}

func TestBudget(t *testing.T) {
	spend := do(Used{Tokens: 1050, Cached: 5000})
	follow(t, map[string]rule{
		"it steers the running turn, once": {
			with: budgetOf(2000, true), moves: moves(set, times(4, spend), round),
			log: "objective steer:budget_limit judge", status: Budget, reason: "4200 tokens", last: []string{"2100 of 2000", "build a house"},
		},
		"else it is one last turn, which is judged": {
			with: budgetOf(2000, false), moves: moves(set, spend, spend, round, round), log: "objective judge budget_limit judge", status: Budget,
		},
		"done is done, whatever it cost": {with: budgetOf(1000, false), moves: moves(set, spend, ended, done), log: "objective judge", status: Done},
		"it must be raised before a resume": {
			with:  budgetOf(1000, true),
			moves: moves(set, spend, round, refused(Resume{}, "1050 of 1000"), do(SetBudget{1050}), refused(Resume{}, "raise it"), do(SetBudget{2000}, Resume{}), spend),
			log:   "objective steer:budget_limit judge resume steer:budget_limit", status: Active,
		},
		"a stopped goal spends nothing": {with: budgetOf(1000, true), moves: moves(set, do(Stop{}), spend, do(Resume{})), log: "objective resume", status: Active, last: []string{"1000 of 1000"}},
	})
}
