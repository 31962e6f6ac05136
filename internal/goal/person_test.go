package goal

import (
	"testing"

	"goalrun/plan"
)

func TestThePersonOutranksTheLoop(t *testing.T) {
	esc := do(Leave{"you pressed Esc"})
	follow(t, map[string]rule{
		"an interrupted turn":         {moves: moves(set, do(Settled{Interrupted: true})), log: "objective", status: Stopped},
		"Esc while judging":           {moves: moves(set, ended, esc, done), log: "objective judge", status: Stopped},
		"Esc while cooling down":      {moves: moves(set, agentFails(transient), esc, pass(1e12)), log: "objective", status: Stopped},
		"Esc leaves blocked as it is": {moves: moves(set, ended, blocked, esc), log: "objective judge", status: Blocked, reason: "which colour?"},
		"stop withdraws a due message": {
			moves: moves(set, hold, round, do(Stop{}), release), log: "objective judge", status: Stopped,
		},
		"a stop word":                 {moves: moves(set, do(Message{" 停。"})), log: "objective", status: Stopped},
		"a longer message is none":    {moves: moves(set, do(Message{"stop using tabs"})), log: "objective", status: Active},
		"a message overtakes verdict": {moves: moves(set, ended, do(Message{"also a door"}), done), log: "objective judge", status: Active},
		"a message resumes blocked":   {moves: moves(set, ended, blocked, do(Message{"red"}), ended, done), log: "objective judge judge", status: Done},
		"but not stopped":             {moves: moves(set, do(Stop{}, Message{"hello"}), settle), log: "objective", status: Stopped},
		"a reply spends no round":     {moves: moves(set, ended, blocked, do(Reply{"red"})), log: "objective judge reply", status: Active, last: []string{"red"}},
		"a reply in mid-turn waits":   {moves: moves(set, do(Reply{"red"}, Reply{"and tall"}), settle), log: "objective reply", status: Active, last: []string{"red\n\nand tall"}},
		"a reply to a new process restates the goal": {
			moves: moves(set, ended, blocked, do(Recovered{}, Reply{"red"})), log: "objective judge reply", status: Active, last: []string{"red", "build a house"},
		},
		"resume keeps the rounds": {moves: moves(set, round, do(Recovered{}), stands(Stopped), do(Resume{})), log: continued(1) + " resume", status: Active, rounds: 1},
		"nothing resumes done or cleared": {
			moves: moves(set, ended, done, refused(Resume{}, "is done"), refused(Reply{"more"}, "is done"), do(Clear{}), refused(Resume{}, "no goal")),
			log:   "objective judge forget", status: Cleared,
		},
		"another answer resumes nothing": {
			moves: moves(set, do(Stop{}, Set{ID: "h", Text: "dig a well"}), refused(Reply{"how deep?"}, "yes or no")),
			log:   "objective", status: Stopped,
		},
		"replacing asks first": {
			moves: moves(set, round, do(Set{ID: "h", Text: "dig a well"}, Reply{"no"}, Set{ID: "h", Text: "dig a pond"}, Reply{"yes"})),
			log:   continued(1) + " objective", status: Active, last: []string{"dig a pond"},
		},
	})
}

func TestSettings(t *testing.T) {
	follow(t, map[string]rule{
		"edit steers the running turn": {with: steering, moves: moves(set, do(Edit{"a hut"})), log: "objective steer:objective_updated", status: Active, last: []string{"a hut"}},
		"else it waits for the settle, and spends no round": {
			moves: moves(set, do(Edit{"a hut"}), round), log: "objective judge objective_updated", status: Active, last: []string{"a hut"},
		},
		"edit, check and model each have the turn judged again": {
			moves: moves(set, ended, do(Edit{"a hut"}), done, checked(false), do(SetCheck{"true"}), done, checked(false, true), do(SetModel{"m"}), done, checked(false, true), done),
			log:   "objective judge judge judge judge", status: Done,
		},
		"max holds for later goals": {moves: moves(do(SetMax{7}), set, round), log: continued(1), status: Active, rounds: 1, last: []string{"1/7"}},
		"flags that are as they were leave a verb's setting": {
			moves: moves(set, do(SetMax{7}, Stop{}, Reflagged{defaults(), defaults()}, Resume{}), round),
			log:   "objective resume judge continuation", status: Active, rounds: 1, last: []string{"1/7"},
		},
		"flags that have changed replace it": {
			moves: moves(set, do(SetMax{7}, Stop{}, Reflagged{defaults(), Settings{Max: 9, Model: "auto", Budget: 500}}, Resume{}), round),
			log:   "objective resume judge continuation", status: Active, rounds: 1, last: []string{"1/9", "500 of 500"},
		},
	})
}

func TestPlanning(t *testing.T) {
	intend := do(Set{ID: "p", Source: ByFlag, Text: "add notes", Plan: true, PlanPath: "plans/notes.md"})
	wrote := func(p plan.Plan, err error) move {
		return func(s *sim) { do(Settled{}, PlanRead{Turn: s.Turn + 1, Plan: p, Err: err, Said: "Which store?"})(s) }
	}
	planned, asked := wrote(plan.Plan{Goal: "notes work", Exit: "make test", Command: true}, nil), wrote(plan.Plan{}, plan.ErrNone)
	checks := func(n int) move {
		return func(s *sim) {
			if len(s.Checks) != n {
				s.t.Errorf("the checks are %q, want %d", s.Checks, n)
			}
		}
	}
	follow(t, map[string]rule{
		"agreement": {
			moves: moves(intend, planned, stands(Confirming), do(Reply{"好的。"}), checks(1)), log: "planning kickoff", status: Active, last: []string{"notes work", "`make test`", "plans/notes.md"},
		},
		"prose is no check": {moves: moves(intend, wrote(plan.Plan{Goal: "g", Exit: "test passes"}, nil), do(Reply{"yes"}), checks(0)), log: "planning kickoff", status: Active},
		"a change":          {moves: moves(intend, planned, do(Reply{"ok but skip stage 2"})), log: "planning planning", status: Planning, last: []string{"skip stage 2"}},
		"refusal":           {moves: moves(intend, planned, do(Reply{"no"})), log: "planning forget", status: Cleared},
		"resume is no yes":  {moves: moves(intend, planned, do(Stop{}, Resume{})), log: "planning", status: Confirming},
		"--yes":             {with: func(s *State) { s.Settings.Yes = true }, moves: moves(intend, planned), log: "planning kickoff", status: Active},
		"three fileless rounds": {
			moves: moves(intend, times(2, asked, stands(Blocked), do(Reply{"files"})), asked), log: "planning planning planning", status: Error, last: []string{"Which store?", "files"},
		},
		"new flags keep the frozen exit": {
			moves: moves(intend, planned, do(Reply{"yes"}, Stop{}, Reflagged{defaults(), Settings{Max: 15, Checks: []string{"make lint"}}}), checks(2)), log: "planning kickoff", status: Stopped,
		},
	})
}
