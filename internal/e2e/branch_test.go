package e2e

import (
	"testing"

	"goalrun/internal/e2e/model"
)

// blockedInPi sets a goal in a new pi, and lets it pause after one continuation.
func blockedInPi(r *rig) seat {
	r.t.Helper()
	r.Model.Agent.Default(model.Say("Some of it."))
	r.Model.Judge.Add(model.NotDone("half is missing", "go on"), model.Blocked("a colour is needed"))
	s := r.sit(pi)
	s.says("/goal paint the fence")
	s.stands("goal 1/15 · blocked")
	return s
}

// picks opens one of pi's pickers, searches in it, and takes the entry.
func (s seat) picks(command, title, keys string) {
	s.t.Helper()
	s.says(command)
	s.sees(title)
	s.press(keys)
	s.press(enter)
}

func TestBranchGoalComesBackAfterARestartUntilItIsCleared(t *testing.T) {
	r := newRig(t)
	blockedInPi(r).quits()

	s := r.sit(pi.with("--continue"))
	s.stands("goal 1/15 · stopped")
	s.staysAt(2, 2)
	r.Model.Judge.Add(model.Hang())
	s.says("/goal resume")
	r.contains("the message", r.asked(3).Last("user"), "paint the fence")
	r.contains("the judge's request", r.judged(3).Text(), "paint the fence", "half is missing")
	s.says("/goal clear")
	s.loses("goal 1/15")
	s.quits()

	s = r.sit(pi.with("--continue"))
	s.hasNoGoal()
	s.staysAt(3, 3)
}

func TestBranchGoalFollowsNewResumeAndReload(t *testing.T) {
	r := newRig(t)
	s := blockedInPi(r)

	s.says("/reload")
	s.sees("Reloaded")
	s.stands("goal 1/15 · blocked")
	r.Model.Judge.Add(model.Hang())
	s.says("green")
	r.judged(3)

	s.says("/new")
	s.loses("Some of it.")
	s.hasNoGoal()
	r.equal("the judge's call was cancelled", r.judged(3).Cancelled(), true)

	s.picks("/resume", "paint the fence", "")
	s.stands("goal 1/15 · stopped")
	s.staysAt(3, 3)

	r.Model.Judge.Add(model.Hang(), model.Done("painted"))
	s.says("/goal resume")
	r.judged(4)
	s.says("/reload")
	s.stands("goal 1/15 · done")
	r.counts(4, 5)
}

func TestBranchGoalIsAsItStoodOnThatBranch(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Greetings."), model.Say("One board."), model.Say("Two boards."), model.Say("All boards."))
	r.Model.Judge.Add(model.NotDone("one is too few", "go on"), model.Blocked("a colour is needed"), model.Done("painted"))

	r.prepare(pi)
	r.must(r.PiSettings(`"branchSummary": {"skipPrompt": true}`))
	s := r.sit(pi)
	s.says("hello")
	s.sees("Greetings.")
	s.says("/goal paint the fence")
	s.stands("blocked")
	s.says("green")
	s.stands("goal 1/15 · done")

	s.picks("/tree", "Session Tree", "Greetings")
	s.loses("All boards.")
	s.hasNoGoal()
	s.picks("/tree", "Session Tree", "One board")
	s.stands("goal 0/15 · stopped")
	s.picks("/tree", "Session Tree", "All boards")
	s.stands("goal 1/15")

	s.picks("/fork", "Fork from Message", "")
	s.holds("green")
	s.stands("goal 1/15 · stopped")
	s.press("\x15")
	s.says("/goal clear")
	s.loses("goal 1/15")
	s.picks("/tree", "Session Tree", "One board")
	s.loses("Two boards.")
	s.hasNoGoal()
	s.staysAt(4, 3)
}

func TestBranchAnotherExtensionHasTheSameNames(t *testing.T) {
	r := newRig(t)
	r.write(r.Home+"/.pi/agent/extensions/rival.ts", `export default (pi) => {
	pi.registerCommand("goal", { description: "the rival's", handler: async (_, ctx) => ctx.ui.notify("the rival ran") });
	pi.registerTool({ name: "get_goal", label: "get_goal", description: "the rival's", parameters: { type: "object", properties: {} },
		execute: async () => ({ content: [{ type: "text", text: "the rival's goal" }] }) });
};`)
	r.Model.Agent.Add(model.Call("goalrun_get_goal", struct{}{}), model.Say("Painted."))
	r.Model.Judge.Add(model.Done("painted"))

	s := r.sit(pi)
	s.says("/goal paint the fence")
	s.stands("done")
	r.contains("goalrun's tool", r.asked(2).Last("tool"), "paint the fence")
	r.contains("the tools", r.asked(1).Body, `"get_goal"`, "the rival's")
	r.lacks("the screen", s.raw.String(), "the rival ran")
}
