package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// coolDowns lists the kinds of the errors that a run has ridden out.
func (r *run) coolDowns() (kinds []string) {
	for _, e := range r.events("error") {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func TestSix429sSpendNoRound(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(slices.Repeat([]model.Step{model.Fail(http.StatusTooManyRequests, "slow down")}, 6)...)
	r.oneTurn()

	run := r.goal(pi, "--goal", "work", "--retry-base", "10ms")
	end := run.ends(0, "done")

	r.counts(7, 1)
	r.equal("rounds, messages and errors", []any{end.Rounds, run.kinds(), run.coolDowns()}, []any{0, []string{"objective", "retry"}, []string{"transient"}})
	r.lacks("the conversation", r.asked(7).Text(), "slow down")
}

func TestLasting500sEndAfterFiveCoolDowns(t *testing.T) {
	forEach(t, []agent{pi, quick, lineAgent}, func(r *rig, a agent) {
		r.Model.Agent.Default(model.Fail(http.StatusInternalServerError, "the server had an error"))

		run := r.goal(a, "--goal", "work", "--retry-base", "10ms")
		end := run.ends(1, "error")

		r.equal("cool-downs, rounds and verdicts", []int{len(run.coolDowns()), end.Rounds, len(r.Model.Judge.Requests())}, []int{5, 0, 0})
		r.contains("the reason", end.Reason, "the server had an error")
		r.nothingRuns()
	})
}

func TestLoginErrorEndsAtOnce(t *testing.T) {
	forEach(t, []agent{pi, quick, lineAgent}, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Fail(http.StatusUnauthorized, "Incorrect API key provided"))
		end := r.goal(a, "--goal", "work").ends(1, "error")
		r.counts(1, 0)
		r.contains("the reason", end.Reason, "401", "Incorrect API key provided")

		r.oneTurn()
		r.start("goalrun", "resume", "--json").ends(0, "done")
	})
}

func TestProseAboutAnErrorIsNoError(t *testing.T) {
	forEach(t, []agent{pi, lineAgent}, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("The client now retries on a 429 rate limit error."))
		r.Model.Judge.Add(model.Done("it retries"))
		run := r.goal(a, "--goal", "work")
		run.ends(0, "done")
		r.equal("errors", run.coolDowns(), []string(nil))
	})
}

func TestErrorPatternNamesAnAgentsOwnBanner(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("~~ upstream hiccup ~~"))
	r.oneTurn()
	run := r.goal(lineAgent, "--goal", "work", "--retry-base", "10ms", "--error-pattern", "^~~ upstream")
	run.ends(0, "done")
	r.equal("messages", run.kinds(), []string{"objective", "retry"})
}

func TestUsageLimitSleepsUntilItsReset(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.From(func(req *model.Request) model.Step {
		return model.Fail(http.StatusTooManyRequests, fmt.Sprintf("usage limit reached, resets_at: %d", req.Arrived.Unix()+4))
	}))
	r.oneTurn()

	run := r.goal(quick, "--goal", "work", "--retry-base", "10ms")
	run.reaches("usage_limit")

	r.equal("rounds", run.ends(0, "done").Rounds, 0)
	if early := r.asked(1).Arrived.Unix() + 4 - r.asked(2).Arrived.Unix(); early > 0 {
		t.Errorf("the retry came %d s before the reset", early)
	}
}

func TestAgentThatDiesGoesOnInItsConversation(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("The walls stand."), model.Shell("sleep 600 & kill -9 $PPID; wait"), model.Say("The roof is on."))
	r.Model.Judge.Add(model.NotDone("no roof", "build it"), model.Done("it stands"))

	run := r.goal(pi, "--goal", "build a house")
	end := run.ends(0, "done")

	r.equal("messages and rounds", []any{run.kinds(), end.Rounds}, []any{[]string{"objective", "continuation", "resume"}, 1})
	r.contains("the conversation", r.asked(3).Text(), "The walls stand.")
	r.contains("the message", r.asked(3).Last("user"), "build a house")
	r.nothingRuns()
}

func TestThirdDeathInARowIsAnError(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(die(-int(syscall.SIGKILL)))
	end := r.goal(quick, "--goal", "work").ends(1, "error")
	r.counts(3, 0)
	r.contains("the reason", end.Reason, "3 times", "SIGKILL")
}

func TestHungTurnIsInterruptedAndJudged(t *testing.T) {
	forEach(t, []agent{pi, quick}, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Hang())
		r.Model.Judge.Add(model.Done("it was done before it hung"))
		run := r.goal(a, "--goal", "work", "--hang", "5s")
		run.ends(0, "done")
		r.equal("errors and messages", [][]string{run.coolDowns(), run.kinds()}, [][]string{{"hang"}, {"objective"}})
	})
}

func TestHungAgentThatIgnoresTheInterruptIsRestarted(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("sleep 600"))
	r.oneTurn()
	run := r.goal(quick, "--goal", "work", "--hang", "3s")
	run.ends(0, "done")
	r.equal("errors", run.coolDowns(), []string{"hang", "death"})
	r.nothingRuns()
}

func TestVerdictsWaitSpendsNoRound(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("The job is queued."))
	r.Model.Judge.Add(model.Verdict{Reason: "the job runs", Wait: 1}.Step())
	r.oneTurn()

	run := r.goal(quick, "--goal", "work", "--stall", "1")

	r.equal("rounds and messages", []any{run.ends(0, "done").Rounds, run.kinds()}, []any{0, []string{"objective", "wakeup"}})
	if waited := r.asked(2).Arrived.Sub(r.judged(1).Arrived); waited < time.Second {
		t.Errorf("it waited only %v", waited)
	}
}
