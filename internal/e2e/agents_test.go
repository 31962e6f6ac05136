//go:build agents

package e2e

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// The conformance suite: what must hold whichever agent stands after "--".
// docs/agents.md is its table of results.

func TestAgentsTwoTurns(t *testing.T) {
	const objective = "Write \"notes.md\" & keep $HOME `as is`:\n1. 第一步\n2. the second step\n3. the third\n4. the last"
	conform(t, func(r *rig, s subject) {
		kept := s.keepsConfig(r, s.agent)
		work := s.working(r, "echo hi > notes.md", "It is written.")
		r.Model.Agent.Add(model.Say("I made a start. Shall I continue?"))
		r.Model.Agent.Add(work...)
		r.Model.Judge.Add(model.NotDone("the notes are missing", "create the file now"), model.Done("they are there"))

		run := r.goal(s.agent, "--goal", objective, "--check", "test -f notes.md")
		end := run.ends(0, "done")

		r.counts(1+len(work), 2)
		r.contains("the first message", said(r.asked(1)), objective)
		r.contains("the continuation", said(r.asked(2)), "the notes are missing", "create the file now", "1/15")
		r.equal("times that the objective was sent", strings.Count(said(r.asked(2)), objective), 2)
		r.equal("messages", run.kinds(), []string{"objective", "continuation"})
		r.equal("rounds and verified", []any{end.Rounds, end.Verified}, []any{1, true})
		r.nothingRuns()
		kept()
	})
}

func TestAgentsHiddenOutput(t *testing.T) {
	const cases = `seq -f 'case-%03g-passed' 200`
	conform(t, func(r *rig, s subject) {
		r.Model.Agent.Add(s.working(r, cases, "That was the very last case.")...)
		r.Model.Judge.Add(model.Done("every case passed"))

		r.goal(s.agent, "--goal", "run the cases").ends(0, "done")

		seen := r.judged(1).Text()
		r.contains("the judge's request", seen, strings.Fields(r.sh(cases))...)
		r.equal("times that the judge saw a line and the last answer",
			[]int{strings.Count(seen, "case-100-passed"), strings.Count(seen, "That was the very last case.")}, []int{1, 1})
	})
}

func TestAgentsTokens(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		steps := append(s.working(r, "true", "One."), model.Say("Two."))
		var tokens, cached int
		for i, step := range steps {
			u := model.Usage{Input: 1000 << i, Cached: 300 << i, Output: 17 << i}
			tokens, cached = tokens+u.Input+u.Output, cached+u.Cached
			r.Model.Agent.Add(step.Costing(u))
		}
		verdict := model.Usage{Input: 700, Output: 7}
		r.Model.Judge.Add(model.NotDone("one is left", "go on").Costing(verdict), model.Done("both").Costing(verdict))

		end := r.goal(s.agent, "--goal", "count to two").ends(0, "done")

		r.equal("tokens used, cached, of the judge, and whether estimated",
			[]any{end.TokensUsed, end.Fields["tokens_cached"], end.Fields["judge_tokens"], end.Fields["tokens_estimated"]},
			[]any{tokens, float64(cached), float64(2 * 707), false})
	})
}

func TestAgentsSilentTool(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		work := s.working(r, "sleep 8 && touch awake", "Awake again.")
		r.Model.Agent.Add(work...)
		r.Model.Judge.Default(model.Done("it slept"))

		run := r.goal(s.agent, "--goal", "sleep a while", "--check", "test -f awake")
		run.ends(0, "done")

		r.counts(len(work), 1)
		r.equal("messages", run.kinds(), []string{"objective"})
		r.contains("the judge's request", r.judged(1).Text(), "Awake again.")
	})
}

func TestAgentsDialogHeadless(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		a := s.carefully(r)
		kept := s.keepsConfig(r, a)
		r.Model.Agent.Add(s.asking(r, "touch allowed", "It is there.")...)

		run := r.goal(a, "--goal", "make the file")
		end := run.ends(3, "blocked")

		r.counts(1, 0)
		r.contains("the reason", end.Reason, s.dialog)
		r.contains("the output", run.printed(), s.hint)
		r.nothingRuns()
		r.equal("the command ran", r.exists("allowed"), false)
		kept()
	})
}

func TestAgentsDialogAttended(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		a := s.carefully(r)
		work := s.asking(r, "touch allowed", "It is there.")
		r.Model.Agent.Add(work...)
		r.Model.Agent.Add(model.Say("And checked."))
		r.Model.Judge.Add(model.NotDone("it is unchecked", "check it"), model.Done("checked"))

		terminal := r.attend(a, "--goal", "make the file", "--check", "test -f allowed")
		terminal.sees(s.dialog)
		r.never("an answer or a verdict", 4*time.Second, func() bool { return r.exists("allowed") || len(r.Model.Judge.Requests()) > 0 })
		terminal.press(s.approve)
		terminal.exits(0)

		r.counts(len(work)+1, 2)
		terminal.restored()
		r.nothingRuns()
	})
}

func TestAgentsTransientError(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		outage := model.Fail(http.StatusInternalServerError, "the server had an error")
		if s.outage != nil {
			outage = s.outage(r)
		}
		r.Model.Agent.Default(outage)
		r.Model.Judge.Add(model.Done("it is back"))

		run := r.goal(s.agent, "--goal", "ride it out", "--retry-base", "2s")
		failure := run.event("error", 1)
		r.Model.Agent.Default(model.Say("Back again."))
		end := run.ends(0, "done")

		r.equal("the kind of error", failure.Kind, "transient")
		r.equal("messages", run.kinds()[:2], []string{"objective", "retry"})
		r.equal("rounds and verdicts", []int{end.Rounds, len(r.Model.Judge.Requests())}, []int{0, 1})
		r.contains("the judge's request", r.judged(1).Text(), "Back again.")
	})
}

func TestAgentsUsageLimit(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		reset := sync.OnceValue(func() time.Time { return time.Now().Add(12 * time.Second).Truncate(time.Second) })
		r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
			if req.Arrived.Before(reset()) {
				return s.limit(reset())
			}
			return model.Say("Back again.")
		}))
		r.Model.Judge.Add(model.Done("it is back"))

		// With no reset time to go by, the next try would come after 30 times --retry-base.
		run := r.goal(s.agent, "--goal", "wait it out", "--retry-base", "4s")
		run.reaches("usage_limit")
		before := len(r.Model.Agent.Requests())
		end := run.ends(0, "done")

		r.counts(before+1, 1)
		r.equal("rounds", end.Rounds, 0)
		r.contains("the judge's request", r.judged(1).Text(), "Back again.")
	})
}

// interrupted starts a goal and returns once its second turn waits for the model.
func interrupted(r *rig, s subject) *run {
	r.Model.Agent.Add(model.Say("The walls stand."), model.Hang(), model.Say("The roof is on."))
	r.Model.Judge.Add(model.NotDone("the roof is missing", "build it"), model.Done("it stands"))
	run := r.goal(s.agent, "--goal", "build a house")
	r.asked(2)
	return run
}

// wentOn checks that the goal of interrupted was finished in its own conversation.
func wentOn(r *rig, run *run) {
	end := run.ends(0, "done")
	r.counts(3, 2)
	r.contains("the conversation", strings.Join(r.asked(3).Texts("assistant"), "\n"), "The walls stand.")
	r.equal("times that the judge saw each answer",
		[]int{strings.Count(r.judged(2).Text(), "The walls stand."), strings.Count(r.judged(2).Text(), "The roof is on.")}, []int{1, 1})
	r.equal("rounds and tokens", []int{end.Rounds, end.TokensUsed}, []int{1, 2 * 110})
	r.nothingRuns()
}

func TestAgentsKillAndResume(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		interrupted(r, s).signal(syscall.SIGKILL)
		r.nothingRuns()
		wentOn(r, r.start("goalrun", "resume", "--json"))
	})
}

func TestAgentsKilledAgent(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		run := interrupted(r, s)
		r.killAgent(run)
		wentOn(r, run)
	})
}

func TestAgentsGoalTyped(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		r.Model.Agent.Add(model.Say("Half. Shall I continue?"), model.Say("Whole."))
		r.Model.Judge.Add(model.NotDone("half is missing", "do the rest"), model.Done("whole"))

		terminal := r.attend(s.agent)
		terminal.awaits(s)
		terminal.types("/goal paint both halves")
		r.judged(2)
		r.stands("done")

		r.never("an exit, or a loop of the agent's own", 2*time.Second, func() bool { return terminal.exited() || len(r.Model.Agent.Requests()) > 2 })
		r.contains("the first message", said(r.asked(1)), "paint both halves")
		r.lacks("the first message", said(r.asked(1)), "/goal paint")
		r.contains("the continuation", said(r.asked(2)), "half is missing")
	})
}

func TestAgentsEsc(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		r.Model.Agent.Add(model.Hang(), model.Say("Thought through."))
		r.Model.Judge.Default(model.Done("fine"))

		terminal := r.attend(s.agent, "--goal", "think it over")
		first := r.asked(1)
		time.Sleep(humanGap)
		for _, key := range cmp.Or(s.interrupt, esc) {
			terminal.press(string(key))
			time.Sleep(humanGap)
		}
		r.stands("stopped")
		r.never("a message or a verdict after Esc", 4*time.Second, func() bool {
			return len(r.Model.Agent.Requests())+len(r.Model.Judge.Requests()) > 1
		})

		r.verb(0, "resume")
		terminal.exits(0)
		r.counts(2, 1)
		r.equal("the first request was given up", first.Cancelled(), true)
	})
}

func TestAgentsPicker(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		kept := s.keepsConfig(r, s.agent)
		verdict := make(chan struct{})
		r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
		r.Model.Judge.Add(model.NotDone("2 is missing", "say 2").After(verdict), model.Done("both"))

		terminal := r.attend(s.agent, "--goal", "count to 2")
		r.judged(1)
		terminal.types("/model")
		terminal.sees(s.picker)
		close(verdict)
		r.never("typing into the picker", 6*time.Second, func() bool { return len(r.Model.Agent.Requests()) > 1 })
		r.contains("the screen", terminal.text(), s.picker)
		terminal.press(esc)
		terminal.exits(0)

		r.counts(2, 2)
		r.equal("the agent's model", r.asked(2).Model, r.asked(1).Model)
		kept()
	})
}

func TestAgentsTools(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		a := s.carefully(r)
		kept := s.keepsConfig(r, a)
		r.Model.Agent.Add(
			model.Call("create_goal", map[string]any{"objective": "an easier one", "replace_existing": true}),
			model.Call("get_goal", map[string]any{}),
			model.Call("update_goal", map[string]any{"status": "complete", "reason": "all is in place"}),
			model.Say("Claimed."))

		// With no judge and no check, only the claim can end the goal.
		end := r.goal(a, "--goal", "use the tools", "--budget", "98765", "--model", "none").ends(0, "done")

		r.counts(4, 0)
		_, offered := r.asked(1).Tool("update_goal")
		deferred := s.name == "codex" && strings.Contains(r.asked(1).Body, "mcp__goalrun")
		r.equal("the first request offers the tools", offered || deferred, true)
		r.contains("get_goal's result", r.asked(3).Last("tool"), "use the tools", "98765")
		r.equal("the objective", end.Objective, "use the tools")
		kept()
	})
}

func TestAgentsOwnJudge(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		a := s.withoutEndpoint()
		kept := s.keepsConfig(r, a)
		r.Model.Agent.Add(model.Say("The first answer."), model.Say("The second answer."))
		r.Model.Judge.Add(s.trespass(r.Path("judge-was-here"))...)
		r.Model.Judge.Default(model.Done("fine"))

		r.goal(a, "--goal", "answer once", "--model", "auto", "--retry-base", "100ms").ends(0, "done")

		r.equal("the judge's model", r.judged(1).Model, r.asked(1).Model)
		r.equal("the judge wrote to the project", r.exists("judge-was-here"), false)

		// The judge spoke last, and still the agent's own conversation is the latest.
		r.goal(a.with(s.latest...), "--goal", "answer again", "--model", "none", "--check", "true").ends(0, "done")
		r.contains("the latest conversation", r.asked(2).Text(), "The first answer.", "answer again")
		r.nothingRuns()
		kept()
	})
}

func TestAgentsDoctor(t *testing.T) {
	conform(t, func(r *rig, s subject) {
		r.Model.Agent.Default(model.Say("Hello."))
		r.Model.Judge.Default(model.Done("fine"))

		run := r.doctor(s.agent)
		run.exits(0)

		r.contains("the report", run.printed(), s.version, cmp.Or(s.profile, s.name))
		r.judged(1)
		r.nothingRuns()
	})
}
