package e2e

import (
	"slices"
	"strings"
	"testing"

	"goalrun/internal/control"
	"goalrun/internal/e2e/model"
)

type arguments = map[string]any

func claim(status string) model.Step {
	return model.Call("update_goal", arguments{"status": status, "reason": "so it seems"})
}

// holding counts the messages of a request that hold a text.
func holding(req *model.Request, text string) int {
	return len(slices.DeleteFunc(slices.Clone(req.Messages), func(m model.Message) bool { return !strings.Contains(m.Text, text) }))
}

// askPi starts pi with no goal, and types a message once it has set its title, before which it submits nothing.
func (r *rig) askPi(message string, flags ...string) *terminal {
	t := r.attend(pi, flags...)
	t.until("pi to be ready", func() bool { return strings.Contains(t.raw.String(), "\x1b]0;") })
	t.enter(message)
	return t
}

func TestPiIsOfferedTheTools(t *testing.T) {
	r := newRig(t)
	r.oneTurn()
	r.oneTurn()
	r.goal(pi, "--goal", "work").ends(0, "done")
	r.goal(pi, "--goal", "work", "--no-tools").ends(0, "done")

	for _, tool := range control.Tools {
		offered, _ := r.asked(1).Tool(tool.Name)
		r.equal("the description", offered.Description, tool.Description)
		r.contains("the system prompt", r.asked(1).System, tool.Snippet)
		r.lacks("the request with --no-tools", r.asked(2).Body, tool.Name)
	}
	r.contains("the system prompt", r.asked(1).System, control.Guidelines...)
}

func TestModelCreatesAGoalAndTheLoopTakesOver(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("create_goal", arguments{"objective": "count to two", "token_budget": 5000}))
	r.twoTurns()

	r.askPi("make counting to two your goal").sees("both are said")

	r.contains("the continuation", r.asked(3).Last("user"), "count to two", "say two")
	s := r.status()
	r.equal("the goal", []any{s.Status, s.Rounds, *s.TokenBudget, s.Live}, []any{"done", 1, 5000, true})
}

func TestBudgetUnderPi(t *testing.T) {
	const spent = "budget is spent"
	r := newRig(t)
	cost := model.Usage{Input: 1000, Cached: 4000, Output: 50}
	r.Model.Agent.Add(model.Shell("echo one").Costing(cost), model.Shell("echo two").Costing(cost), model.Shell("echo three").Costing(cost), model.Say("Summed up.").Costing(cost))
	r.Model.Judge.Add(model.NotDone("half of it is left", "go on"))

	run := r.goal(pi, "--goal", "work", "--budget", "2000")
	end := run.ends(4, "budget")

	r.counts(4, 1)
	r.equal("budget_limit messages in each request", []int{holding(r.asked(2), spent), holding(r.asked(3), spent), holding(r.asked(4), spent)}, []int{0, 1, 1})
	r.equal("used, cached, budget and rounds", []any{end.TokensUsed, end.Fields["tokens_cached"], *end.TokenBudget, end.Rounds}, []any{4200, 16000.0, 2000, 0})
	r.contains("the status", r.verb(0, "status").printed(), "4200 of 2000", "16000 cached", "goalrun budget N")

	r.contains("the refusal", r.verb(2, "resume").printed(), "4200 of 2000", "budget N")
	r.verb(0, "budget", "10k")
	r.Model.Agent.Add(model.Call("get_goal", arguments{}).Costing(cost), model.Say("Finished.").Costing(cost))
	r.Model.Judge.Add(model.Done("fine"))
	r.equal("tokens", r.start("goalrun", "resume", "--json").ends(0, "done").TokensUsed, 6300)
	r.contains("get_goal", r.asked(6).Last("tool"), `"tokens_used":5250`, `"tokens_left":4750`, `"objective":"work"`, `"active_seconds"`)
}

func TestBudgetElsewhereIsAnEstimateAndWaitsForTheSettle(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Say(strings.Repeat("Many words. ", 100)))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	line := []string{"--name", "n", "--goal", "work", "--budget", "100"}

	run := r.goal(quick, line...)
	end := run.ends(4, "budget")

	r.equal("messages, rounds and estimated", []any{run.kinds(), end.Rounds, end.Fields["tokens_estimated"]}, []any{[]string{"objective", "budget_limit"}, 0, true})
	r.goal(quick, line...).ends(4, "budget")
	r.counts(2, 2)
	r.oneTurn()
	r.equal("the run with a higher budget", r.goal(quick, append(line, "--budget", "1m")...).ends(0, "done").Run, end.Run)
}

func TestEditReachesTheRunningTurn(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.Model.Agent.Add(model.Shell("true").After(release))
	r.oneTurn()
	run := r.goal(pi, "--goal", "build a house", "--record", r.Dir+"/pi.cast")
	r.asked(1)
	r.verb(0, "edit", "build a hut")
	close(release)
	end := run.ends(0, "done")

	r.counts(2, 1)
	r.contains("the turn's next request", r.asked(2).Last("user"), "changed the objective", "build a hut")
	r.lacks("pi's screen", r.read(r.Dir+"/pi.cast"), "changed the objective")
	r.equal("objective and rounds", []any{end.Objective, end.Rounds}, []any{"build a hut", 0})
}

func TestCompleteWithAFailingCheckIsNotDone(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(claim("complete"), model.Say("Done!"), model.Shell("touch roof"), model.Say("Now it is."))
	r.Model.Judge.Default(model.Done("it says so"))
	r.equal("rounds", r.goal(pi, "--goal", "build", "--check", "ls roof").ends(0, "done").Rounds, 1)
	r.contains("the judge's request", r.judged(1).Text(), "complete: so it seems")
	r.contains("the continuation", r.asked(3).Last("user"), "update_goal was not accepted", "ls roof", "No such file")
}

func TestBlockedThreeTimesHoldsAgainstTheJudge(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(everyTurn(claim("blocked")))
	r.Model.Judge.Default(model.NotDone("it can go on", "go on"))
	end := r.goal(pi, "--goal", "deploy").ends(3, "blocked")
	r.counts(6, 3)
	r.contains("the reason", end.Reason, "so it seems")
}

func TestModelCannotReplaceAPersonsGoal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(everyTurn(model.Call("create_goal", arguments{"objective": "do nothing", "replace_existing": true})))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	end := r.goal(pi, "--goal", "work", "--max", "1").ends(4, "max_rounds")
	r.equal("the objective", end.Objective, "work")
	r.contains("the tool's answer", r.asked(2).Last("tool"), "only the user")
}

func TestModelWinsNoRoundsWithANewGoal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(everyTurn(model.Call("create_goal", arguments{"objective": "start over", "replace_existing": true})))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	r.askPi("set yourself a goal", "--max", "2").sees("max_rounds")
	r.counts(6, 3)
}

func TestOnlyGetGoalIsAStall(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(everyTurn(model.Call("get_goal", arguments{})))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	r.equal("rounds", r.goal(pi, "--goal", "work").ends(4, "stalled").Rounds, 2)
}

func TestJudgeFreeLoop(t *testing.T) {
	forEach(t, []agent{pi, quick.withoutEndpoint()}, func(r *rig, a agent) {
		conclude := claim("complete")
		if a.name != "pi" {
			// It runs the command that goalrun has told it of.
			conclude = model.From(func(req *model.Request) model.Step {
				_, command, _ := strings.Cut(req.Last("user"), "When all of it is done, run: ")
				return model.Shell(strings.Split(command, "\n")[0])
			})
		}
		r.Model.Agent.Add(model.Say("All done!"), conclude, model.Say("Claimed."))
		end := r.goal(a, "--goal", "work", "--model", "none").ends(0, "done")
		r.counts(3, 0)
		r.equal("rounds and verified", []any{end.Rounds, end.Verified}, []any{1, false})
		r.contains("the reason", end.Reason, "agent's word")
	})
}
