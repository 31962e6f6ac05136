package goal

import (
	"testing"
)

func verified(want bool) move {
	return func(s *sim) {
		if s.Verified != want {
			s.t.Errorf("verified is %v", s.Verified)
		}
	}
}

func TestVerdicts(t *testing.T) {
	follow(t, map[string]rule{
		"no goal, no action": {moves: moves(do(Started{}), settle, do(Message{"hello"})), status: None},
		"done":               {moves: moves(set, ended, done, verified(false)), log: "objective judge", status: Done},
		"done and verified":  {moves: moves(set, settle, checked(true, true, true), done, verified(true)), log: "objective judge", status: Done},
		"the continuation stands alone": {
			with:  budgetOf(900, false),
			moves: moves(set, do(Used{Tokens: 200}), settle, checked(true, false), notDone),
			log:   "objective judge continuation", status: Active, rounds: 1,
			last: []string{"1/15", "no roof", "add a roof", "FAIL: TestRoof", "<objective>\nbuild a house\n</objective>", "700 of 900", "grants no permission"},
		},
		"one failing check overrules done": {
			moves: moves(set, settle, checked(true, true, false), done),
			log:   "objective judge continuation", status: Active, rounds: 1, reason: "`make test` failed",
		},
		"done with blocked is blocked": {moves: moves(set, ended, verdict(Judged{Done: true, Blocked: true})), log: "objective judge", status: Blocked},
		"a turn that the agent starts overtakes the verdict": {
			moves: moves(set, ended, func(s *sim) {
				stale := Judged{Turn: s.Turn, Done: true}
				do(Started{}, stale)(s)
			}),
			log: "objective judge", status: Active,
		},
		"a turn from before the goal is not judged": {
			moves: moves(do(Started{}), hold, set, settle, release), log: "objective", status: Active,
		},
		"a dialog shows as blocked and changes nothing": {
			moves: moves(set, do(Dialog{"Allow?"}), stands(Blocked), refused(Reply{"y"}, "never types"), do(Dialog{}), ended, done),
			log:   "objective judge", status: Done,
		},
		"a dialog that nobody answers": {moves: moves(set, do(Dialog{"Allow?"}, Unanswered{})), log: "objective", status: Blocked, reason: "Allow?"},
	})
}

func TestClaims(t *testing.T) {
	complete, stuck := do(Claim{Status: ClaimComplete}), do(Claim{Status: ClaimBlocked, Reason: "no key"})
	follow(t, map[string]rule{
		"complete must pass the judge": {
			moves: moves(set, complete, round), log: "objective judge continuation", status: Active, rounds: 1, last: []string{"not accepted"},
		},
		"blocked holds the third time in a row": {
			moves: moves(set, times(3, stuck, round)), log: "objective judge continuation judge continuation judge", status: Blocked, rounds: 2, reason: "no key",
		},
		"a turn without the claim resets the count": {
			moves: moves(set, times(2, stuck, round), round, stuck, round),
			log:   "objective judge continuation judge continuation judge continuation judge continuation", status: Active, rounds: 4,
		},
		"no judge: it goes on until the claim": {
			with: noJudge, moves: moves(set, ended, complete, ended, verified(false)), log: "objective continuation", status: Done, rounds: 1, reason: "agent's word",
			last: []string{"Call update_goal"},
		},
		"no judge: a failing check outweighs the claim": {
			with: noJudge, moves: moves(set, complete, settle, checked(true, false)), log: "objective continuation", status: Active, rounds: 1, last: []string{"not accepted", "make test"},
		},
		"no judge: blocked holds at once": {with: noJudge, moves: moves(set, stuck, ended), log: "objective", status: Blocked, reason: "no key"},
		"an agent without native tools is told the command": {
			with:  func(s *State) { s.Settings.Model, s.Abilities.Shell = NoJudge, "goalrun tool" },
			moves: moves(set), log: "objective", status: Active, last: []string{`goalrun tool update_goal '{"status":"complete"}'`},
		},
		"a claim does not outlive an edit": {
			with: noJudge, moves: moves(set, complete, do(Edit{"build two"}), ended), log: "objective objective_updated", status: Active,
		},
		"refusals": {
			moves: moves(refused(Claim{Status: ClaimComplete}, "no goal"), set, refused(Claim{Status: "done"}, `"complete" or "blocked"`),
				do(Stop{}), refused(Claim{Status: ClaimComplete}, "not running")),
			log: "objective", status: Stopped,
		},
	})
}

func TestCreate(t *testing.T) {
	create := func(budget int, replace bool) Create {
		return Create{ID: "m", Objective: "dig a well", Budget: budget, Replace: replace}
	}
	budget := func(want int) move {
		return func(s *sim) {
			if s.Budget != want {
				s.t.Errorf("the budget is %d, want %d", s.Budget, want)
			}
		}
	}
	follow(t, map[string]rule{
		"the loop takes over the running turn": {
			moves: moves(do(Started{}, create(0, false)), round), log: "judge continuation", status: Active, rounds: 1, last: []string{"dig a well"},
		},
		"never over a person's unfinished goal": {moves: moves(set, refused(create(0, true), "only the user")), log: "objective", status: Active},
		"over a done goal":                      {moves: moves(set, ended, done, do(Started{}, create(0, false))), log: "objective judge", status: Active},
		"over its own only when replacing":      {moves: moves(do(Started{}, create(0, false)), refused(create(0, false), "replace_existing")), status: Active},
		"replacing wins no rounds": {
			with: maxOf(1), moves: moves(do(Started{}, create(0, false)), round, do(create(0, true)), round), log: "judge continuation judge", status: MaxRounds, rounds: 1,
		},
		"a person's budget is not raised": {with: budgetOf(100, false), moves: moves(do(Started{}, create(500, false)), budget(100), do(create(900, true)), budget(100)), status: Active},
		"not in the turn that the person stopped": {
			moves: moves(set, do(Clear{}), refused(create(0, false), "just stopped")), log: "objective forget", status: Cleared,
		},
	})
}
