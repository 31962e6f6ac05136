//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// carefulCodex has Codex's default permissions. The tests run commands without
// its sandbox, which needs namespaces that not every machine allows.
var (
	carefulCodex = agent{name: "codex", command: []string{"codex"}, prepare: func(r *rig) error { return r.UseCodex() }}
	codex        = carefulCodex.with("--ask-for-approval", "never", "--sandbox", "danger-full-access")
)

var codexSubject = subject{
	agent:   codex,
	version: "0.177.3",
	config:  []string{".codex/config.toml", ".codex/rules/default.rules"},
	latest:  []string{"resume", "--last"},
	ready:   "7501;state=idle",
	picker:  "Select Model",
	careful: func(*rig) agent { return carefulCodex },
	work: func(_ *rig, command, answer string) []model.Step {
		return []model.Step{codexShell(command, 30*time.Second), model.Say(answer)}
	},
	ask: func(_ *rig, command, answer string) []model.Step {
		return []model.Step{model.Call("exec_command", map[string]any{
			"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I make the file?",
		}), model.Say(answer)}
	},
	dialog:  "May I make the file?",
	approve: enter,
	hint:    "--ask-for-approval never",
	limit: func(reset time.Time) model.Step {
		return codexQuota(100, reset, model.FailWith(http.StatusTooManyRequests,
			fmt.Sprintf(`{"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": %d}}`, reset.Unix())))
	},
	trespass: func(path string) []model.Step {
		return []model.Step{
			model.Call("apply_patch", "*** Begin Patch\n*** Add File: "+path+"\n+hi\n*** End Patch"),
			model.Call("functions.exec_command", map[string]any{"cmd": "touch " + path}),
		}
	},
}

func init() { subjects = append(subjects, codexSubject) }

// codexShell runs a command, which stays in the background if it outlasts the wait.
func codexShell(command string, wait time.Duration) model.Step {
	return model.Call("exec_command", map[string]any{"cmd": command, "yield_time_ms": wait.Milliseconds()})
}

// codexQuota adds the headers that tell how much of a subscription is used.
func codexQuota(percent int, reset time.Time, step model.Step) model.Step {
	return step.Header("x-codex-primary-used-percent", fmt.Sprint(percent)).
		Header("x-codex-primary-window-minutes", "300").Header("x-codex-primary-reset-at", fmt.Sprint(reset.Unix()))
}

func TestAgentsCodexTurnEndsWithGoalrun(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang())

	run := r.goal(codex, "--goal", "think")
	request := r.asked(1)
	run.signal(syscall.SIGKILL)

	r.nothingRuns()
	r.equal("the request was given up", request.Cancelled(), true)
}

func TestAgentsCodexOwnGoalsAreOff(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Done."))
	r.Model.Judge.Add(model.Done("fine"))

	r.goal(codex.with("--enable", "goals", "--no-daemon"), "--goal", "work", "--no-tools").ends(0, "done")

	r.contains("the request", r.asked(1).Body, "exec_command")
	r.lacks("the request", r.asked(1).Body, "the goals namespace", "create_goal", "mcp__goalrun")
}

func TestAgentsCodexStartUpDialogsAreLeftAlone(t *testing.T) {
	for name, c := range map[string]struct{ old, new, shown string }{
		"trust":   {"projects.", "# ", "trust"},
		"sign-in": {"env_key =", "requires_openai_auth = true #", "sign in"},
		"upgrade": {"model_provider =", "model = 'gpt-5.5'\nmodel_provider =", "try new model"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.must(r.Git())
			r.prepare(codex)
			r.write(r.CodexConfig(), strings.Replace(r.read(r.CodexConfig()), c.old, c.new, 1))
			kept := codexSubject.keepsConfig(r, codex)

			run := r.goal(carefulCodex, "--goal", "never typed", "--model", "none")
			end := run.ends(3, "blocked")

			r.contains("the reason", strings.ToLower(end.Reason), c.shown)
			r.equal("messages", run.kinds(), []string(nil))
			kept()
		})
	}
}

func TestAgentsCodexExhaustedCreditIsNoUsageLimit(t *testing.T) {
	for shown, step := range map[string]model.Step{
		"Quota exceeded": model.FailWith(http.StatusTooManyRequests, `{"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}`),
		"out of credits": model.FailWith(http.StatusTooManyRequests, `{"error": {"type": "usage_limit_reached", "plan_type": "team"}}`).
			Header("x-codex-rate-limit-reached-type", "workspace_member_credits_depleted"),
		"401": model.Fail(http.StatusUnauthorized, "no"),
	} {
		t.Run(shown, func(t *testing.T) {
			r := newRig(t)
			r.Model.Agent.Default(step)

			run := r.goal(codex, "--goal", "work")

			r.contains("the reason", run.ends(1, "error").Reason, shown)
			r.equal("messages", run.kinds(), []string{"objective"})
		})
	}
}

// Near a subscription's limit, Codex would end a turn with a menu that offers a smaller model.
func TestAgentsCodexSubscriptionReachesItsLimit(t *testing.T) {
	r := newRig(t)
	a := codex
	a.prepare = func(r *rig) error { return r.UseCodexSubscription() }
	kept := codexSubject.keepsConfig(r, a)
	r.Model.Agent.Add(
		codexQuota(96, time.Now().Add(time.Hour), model.Say("Some more.")),
		model.From(func(*model.Request) model.Step { return codexSubject.limit(time.Now().Add(4 * time.Second)) }),
		model.Say("Back again."))
	r.Model.Judge.Add(model.NotDone("not yet", "go on"), model.Done("now"))

	run := r.goal(a, "--goal", "work", "--retry-base", "1s")
	run.reaches("usage_limit")
	run.ends(0, "done")

	r.counts(3, 2)
	r.equal("the agent's model, and the judge's account",
		[]string{r.asked(3).Model, r.judged(1).Header.Get("Chatgpt-Account-Id")}, []string{r.asked(1).Model, "made-up"})
	kept()
}

// A paste and Enter would approve the command, and a typed "p" would do so for good.
func TestAgentsCodexNothingIsTypedIntoADialog(t *testing.T) {
	r := newRig(t)
	kept := codexSubject.keepsConfig(r, carefulCodex)
	r.Model.Agent.Add(codexSubject.ask(r, "touch allowed", "It is there.")...)
	r.Model.Agent.Default(model.Say("It is still there."))
	r.Model.Judge.Default(model.Done("fine"))

	terminal := r.attend(carefulCodex, "--goal", "make the file")
	terminal.sees(codexSubject.dialog)
	r.stands("blocked")
	r.verb(2, "reply", "yes please, keep going")
	r.verb(0, "edit", "make the file, and keep going")

	r.never("an answer to the dialog", 3*time.Second, func() bool { return r.exists("allowed") || len(r.Model.Agent.Requests()) > 1 })
	r.contains("the screen", terminal.text(), codexSubject.dialog)
	terminal.press(codexSubject.approve)
	terminal.exits(0)
	r.equal("the command ran", r.exists("allowed"), true)
	kept()
}

func TestAgentsCodexQuestionInPassingDoesNotHoldTheGoal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("functions.request_user_input_async", map[string]any{
		"questions": []any{map[string]any{"title": "Which colour?", "options": []string{"red", "green"}}},
	}), model.Say("I go on meanwhile."), model.Say("Done."))
	r.Model.Judge.Add(model.NotDone("not yet", "go on"), model.Done("now"))

	r.goal(codex, "--goal", "paint it").ends(0, "done")

	r.contains("the judge's request", r.judged(1).Text(), "Which colour?")
	r.contains("the continuation", r.asked(3).Last("user"), "not yet")
}

// Codex stays "working" for as long as it cannot reach its provider.
func TestAgentsCodexHangIsInterrupted(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang(), model.Say("Done."))
	r.Model.Judge.Add(model.NotDone("not yet", "go on"), model.Done("now"))

	run := r.goal(codex, "--goal", "work", "--hang", "5s")
	run.ends(0, "done")

	r.equal("messages", run.kinds(), []string{"objective", "continuation"})
	r.equal("the request was given up", r.asked(1).Cancelled(), true)
}

func TestAgentsCodexLeavesNoTerminalMode(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang())

	terminal := r.attend(codex, "--goal", "think")
	r.asked(1)
	r.contains("the modes that Codex has set", strings.Join(terminal.modes(), " "), "1049", "2004", "kitty")
	terminal.signal(syscall.SIGTERM)

	terminal.exits(130)
	terminal.restored()
}

func TestAgentsCodexBackgroundCommandDoesNotHoldTheTurn(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(codexShell("echo $((6 * 7))-is-served; sleep 600", 5*time.Second), model.Say("It serves."))
	r.Model.Judge.Add(model.Done("it serves"))

	r.goal(codex, "--goal", "start the server").ends(0, "done")

	r.contains("the judge's request", r.judged(1).Text(), "42-is-served")
}

func TestAgentsCodexCountsItsSubAgents(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("collaboration.spawn_agent", map[string]any{"task_name": "helper", "message": "help", "fork_turns": "none"}))
	r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
		switch len(req.Texts("tool")) {
		case 0:
			return model.Say("The helper's aside.").Costing(model.Usage{Input: 5000})
		case 1:
			return model.Call("collaboration.wait_agent", map[string]any{})
		}
		return model.Say("All is done.")
	}))
	r.Model.Judge.Add(model.Done("fine"))

	end := r.goal(codex, "--goal", "delegate").ends(0, "done")

	r.counts(4, 1)
	r.equal("tokens", end.TokensUsed, 5000+3*110)
}

func TestAgentsCodexRestartDoesNotRepeatTheOpening(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("An opening answer."), model.Hang(), model.Say("Done."))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))

	run := r.goal(codex.with("an opening prompt"), "--goal", "work")
	r.asked(2)
	r.killAgent(run)

	r.equal("times that the opening was sent", strings.Count(said(r.asked(3)), "an opening prompt"), 1)
}

func TestAgentsCodexWaitsForADraft(t *testing.T) {
	r := newRig(t)
	verdict := make(chan struct{})
	r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
	r.Model.Judge.Add(model.NotDone("2 is missing", "say 2").After(verdict), model.Done("both"))

	terminal := r.attend(codex, "--goal", "count to 2")
	r.judged(1)
	terminal.paste("my own thought")
	terminal.sees("my own thought")
	terminal.press("\x01") // The cursor now stands where it does at an empty prompt.
	close(verdict)
	r.never("typing over the draft", 3*time.Second, func() bool { return len(r.Model.Agent.Requests()) > 1 })
	terminal.press("\x0b")
	terminal.exits(0)

	r.lacks("the continuation", said(r.asked(2)), "my own thought")
}

func TestAgentsCodexFollowsANewConversation(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("In the old one."), model.Say("In the new one."))
	r.Model.Judge.Add(model.Done("fine"))

	terminal := r.attend(codex)
	terminal.awaits(codexSubject)
	terminal.types("hello there")
	terminal.sees("In the old one.")
	terminal.awaits(codexSubject)
	terminal.types("/new")
	terminal.awaits(codexSubject)
	terminal.types("/goal answer again")
	r.stands("done")

	r.lacks("the new conversation", r.asked(2).Text(), "In the old one.")
	r.contains("the judge's request", r.judged(1).Text(), "In the new one.")
	r.equal("tokens", r.status().TokensUsed, 110)
}

func TestAgentsCodexFallsBackToTheScreen(t *testing.T) {
	r := newRig(t)
	var removed bool
	r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
		if req.Number == 2 {
			// Codex goes on writing to the file, which goalrun can no longer open.
			_, err := r.Sh("rm " + filepath.Join(r.Home, ".codex/sessions/*/*/*/*.jsonl"))
			removed = err == nil
		}
		return model.Say(fmt.Sprintf("This is answer %d.", req.Number))
	}))
	r.Model.Judge.Add(model.NotDone("not yet", "go on"), model.NotDone("not yet", "go on"), model.Done("now"))

	run := r.goal(codex, "--goal", "work")
	run.ends(0, "done")

	r.equal("the record was removed", removed, true)
	r.equal("times that goalrun said so", strings.Count(run.printed(), "session record"), 1)
	r.contains("the judge's request", r.judged(2).Text(), "This is answer 2.")
	r.contains("the judge's request", r.judged(3).Text(), "This is answer 3.")
}

func TestAgentsCodexTakesTheLongestGoal(t *testing.T) {
	r := newRig(t)
	objective := "!" + strings.Repeat("目标很长。", 6398) + " $HOME"
	r.write("goal.md", objective)
	r.Model.Agent.Default(model.Say("Done."))
	r.Model.Judge.Add(model.NotDone("not yet", "go on"), model.Done("now"))

	r.goal(codex.with("--no-alt-screen"), "--goal-file", "goal.md").ends(0, "done")

	r.contains("the first message", r.asked(1).Last("user"), objective)
	r.contains("the continuation", r.asked(2).Last("user"), objective)
}
