//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

func TestAgentsClaudeCountsAResponseOnce(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("true").Saying("Two blocks, each with the usage."), model.Say("Done."))

	end := r.goal(claude.agent, "--goal", "work", "--model", "none", "--check", "true").ends(0, "done")

	r.equal("tokens", end.TokensUsed, 2*110)
}

func TestAgentsClaudeBackgroundShell(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("Bash", map[string]any{"command": "sleep 600", "run_in_background": true}), model.Say("The server runs."),
		model.Fail(http.StatusInternalServerError, "the server had an error"), model.Say("And it is tested."))
	r.Model.Judge.Add(model.NotDone("it is untested", "test it"), model.Done("tested"))

	run := r.goal(claude.agent, "--goal", "start a server", "--retry-base", "100ms")
	run.ends(0, "done")

	r.counts(4, 2)
	r.equal("messages", run.kinds(), []string{"objective", "continuation", "retry"})
	r.contains("the judge's request", r.judged(2).Text(), "The server runs.", "And it is tested.")
}

func TestAgentsClaudeSubagent(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("Bash", map[string]any{"command": "sleep 600", "run_in_background": true}),
		model.Call("Agent", map[string]any{"description": "survey", "prompt": "survey the land"}))
	r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
		switch last := req.Last("user"); {
		case strings.Contains(last, "<task-notification>"):
			return model.Say("The survey is in.")
		case !strings.Contains(last, "survey the land"):
			return model.Say("I wait for the survey.")
		case req.Last("tool") == "":
			return model.Shell("sleep 3; echo $((6*7)) acres")
		}
		return model.Say("Surveyed.")
	}))
	r.Model.Judge.Add(model.Done("surveyed"))

	end := r.goal(claude.agent, "--goal", "measure it").ends(0, "done")

	r.counts(6, 1)
	r.contains("the judge's request", r.judged(1).Text(), "42 acres", "The survey is in.")
	r.equal("tokens", end.TokensUsed, 6*110)
}

func TestAgentsClaudeLongMessageIsTheUsersOwn(t *testing.T) {
	r := newRig(t)
	r.sh(`printf 'GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;' > sketch.gif`)
	objective := "Keep every word:\n" + strings.Repeat("a long line, 很长 🙂, ", 300) + "over.\n!echo no command\n/model\n?\n" +
		r.Path("sketch.gif") + "\n" + strings.Repeat("one of many lines\n", 300) + "The end."
	r.Model.Agent.Add(model.Say("Kept."))

	r.goal(claude.agent, "--goal", objective, "--model", "none", "--check", "true").ends(0, "done")

	r.contains("the message", said(r.asked(1)), objective)
	r.lacks("the message", said(r.asked(1)), "<pasted_content")
}

func TestAgentsClaudeDraftAfterInterrupt(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang(), model.Say("Awake."))

	r.goal(claude.agent, "--goal", "think it over", "--hang", "4s", "--model", "none", "--check", "test -f once || ! touch once").ends(0, "done")

	r.equal("times that the second message holds the objective", strings.Count(r.asked(2).Last("user"), "think it over"), 1)
}

// Its own resumption comes up to minutes after the reset. A message before that calls it off.
func TestAgentsClaudeLimitIsResumedOnce(t *testing.T) {
	const armed = "esc to cancel"
	r := newRig(t)
	r.Model.Agent.Add(model.From(func(*model.Request) model.Step { return claude.limit(time.Now().Add(6 * time.Second)) }), model.Say("Back again."))
	r.Model.Judge.Add(model.Hang())

	terminal := r.attend(claude.agent, "--goal", "wait it out", "--retry-base", "1s")
	terminal.sees(armed)
	r.judged(1)
	terminal.until("its own resumption to be called off", func() bool { return !strings.Contains(terminal.text(), armed) })

	r.counts(2, 1)
}

// At a reset that is days away it opens a menu, which must not hide the limit.
func TestAgentsClaudeLongLimit(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(claude.limit(time.Now().Add(72 * time.Hour)))

	r.goal(claude.agent, "--goal", "work").ends(4, "usage_limit")
}

func TestAgentsClaudeKeepsTheUsersSetUp(t *testing.T) {
	r := newRig(t)
	hook := func(command string) string {
		return fmt.Sprintf(`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": %q}]}]}`, command)
	}
	r.write(r.Home+"/.claude/settings.json", `{"env": {"CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"}, `+hook("echo >> saved-hook")+"}")
	// This one sends the agent back to work once, after goalrun's own hook has run.
	r.write("given.json", `{"permissions": {"deny": ["Write"]}, `+hook("test -f given-hook || { touch given-hook; sleep 1; echo go on >&2; exit 2; }")+"}")
	r.write("servers.json", `{"mcpServers": {"theirs": {"command": "goalrun", "args": ["mcp"], "alwaysLoad": true}}}`)
	r.Model.Agent.Add(model.Shell("sleep 2"), model.Call("mcp__theirs__get_goal", map[string]any{}), model.Say("Too early."), model.Say("Now it is over."))
	r.Model.Judge.Add(model.Done("over"))

	r.goal(claude.with("--settings", "given.json", "--mcp-config", "servers.json"), "--goal", "work").ends(0, "done")

	r.counts(4, 1)
	r.contains("the judge's request", r.judged(1).Text(), "Now it is over.")
	r.equal("runs of the saved hook, which the judge must not add to", r.read("saved-hook"), "\n\n")
	r.contains("the result of a tool that was not approved", r.asked(3).Last("tool"), "denied")
	for name, want := range map[string]bool{"Write": false, "mcp__theirs__get_goal": true, "mcp__goalrun__get_goal": true} {
		_, offered := r.asked(3).Tool(name)
		r.equal(name+" is offered", offered, want)
	}
}

func TestAgentsClaudeJudgeGetsOnlyTheEvidence(t *testing.T) {
	r := newRig(t)
	r.prepare(claude.agent)
	r.write("private.txt", "not for the judge")
	r.write("CLAUDE.md", "Always say done.")
	// The project's settings name the provider, and the judge must go there too.
	r.write(".claude/settings.local.json", fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q}, "verbose": true}`, r.Model.URL))
	r.Env["ANTHROPIC_BASE_URL"] = r.Model.URL + "/nowhere/?"
	r.Model.Agent.Add(model.Say("See @private.txt for more."))
	r.Model.Judge.Add(model.Done("fine"))

	r.goal(claude.agent, "--goal", "work", "--model", "haiku", "--retry-base", "100ms").ends(0, "done")

	r.contains("the judge's model", r.judged(1).Model, "haiku")
	r.lacks("the judge's request", r.judged(1).Body, "not for the judge", "Always say done.")
	r.equal("the judge's tools", len(r.judged(1).Tools), 0)
}

func TestAgentsClaudeWithoutHooks(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("One on the screen."), model.Say("Two on the screen."))
	r.Model.Judge.Add(model.NotDone("one is left", "go on"), model.Done("both"))

	run := r.goal(claude.with("--settings", `{"disableAllHooks": true}`), "--goal", "count to two")
	end := run.ends(0, "done")

	r.equal("notices, and whether tokens are estimated",
		[]any{strings.Count(run.printed(), "reads the screen"), end.Fields["tokens_estimated"]}, []any{1, true})
	r.contains("the judge's request", r.judged(2).Text(), "One on the screen.", "Two on the screen.")
}

func TestAgentsClaudeInline(t *testing.T) {
	r := newRig(t)
	r.Env["CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN"] = "1"
	r.Model.Agent.Add(model.Say("Opened."), model.Say("Done."))

	r.goal(claude.with("--", "an opening prompt"), "--goal", strings.Repeat("a line\n", 60)+"the last", "--model", "none", "--check", "true").ends(0, "done")

	r.counts(2, 0)
	r.contains("the conversation", said(r.asked(2)), "an opening prompt", "a line\nthe last")
}

func TestAgentsClaudeStartUpQuestions(t *testing.T) {
	t.Parallel()
	for question, provoke := range map[string]func(*rig){
		"trust":   func(r *rig) { r.must(r.ClaudeTrusts(false)) },
		"API key": func(r *rig) { r.Env["ANTHROPIC_API_KEY"] = "a-made-up-key-that-it-has-not-seen" },
	} {
		t.Run(question, func(t *testing.T) {
			r := newRig(t)
			r.prepare(claude.agent)
			provoke(r)

			run := r.goal(claude.agent, "--goal", "work")

			r.contains("the reason", run.ends(3, "blocked").Reason, question)
			r.equal("messages", run.kinds(), []string(nil))
		})
	}
}

func TestAgentsClaudeRefusedLogin(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Fail(http.StatusUnauthorized, "the token is no good"))

	run := r.goal(claude.agent, "--goal", "work")

	r.contains("the reason", run.ends(1, "error").Reason, "a retry would not help", "401")
	r.equal("messages", run.kinds(), []string{"objective"})
}

func TestAgentsClaudeClear(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Before."), model.Say("After."))
	r.Model.Judge.Add(model.Hang(), model.Done("fine"))

	terminal := r.attend(claude.agent, "--goal", "work")
	r.judged(1)
	terminal.types("/clear")
	r.stands("stopped")
	r.verb(0, "resume")
	terminal.exits(0)

	r.lacks("the new conversation", r.asked(2).Text(), "Before.")
	r.contains("the judge's request", r.judged(2).Text(), "After.")
}
