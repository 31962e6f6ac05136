//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

// The user's plug-in holds the start up, with paste mode on and nothing drawn.
func TestAgentsOpencodeSlowStartWithTheUsersSetUp(t *testing.T) {
	r := newRig(t)
	r.write(r.Dir+"/slow.js", `export default async () => { await new Promise((done) => setTimeout(done, 5000));
		return { "experimental.chat.system.transform": async (_, request) => { request.system.push("their plug-in ran") } } }`)
	// The last rule that matches counts, so in sorted order these would deny nothing.
	r.Env["OPENCODE_CONFIG_CONTENT"] = fmt.Sprintf(`{"plugin": ["file://%s/slow.js"], "permission": {"webfetch": "allow", "web*": "deny", "bash": "ask"},
		"mcp": {"theirs": {"type": "local", "command": ["goalrun", "mcp"]}}}`, r.Dir)
	r.Model.Agent.Add(model.Shell("sleep 1; touch allowed"), model.Say("It is there."))

	r.goal(opencode.with("--auto"), "--goal", "make the file", "--model", "none", "--check", "test -f allowed").ends(0, "done")

	r.counts(2, 0)
	r.contains("the system text", r.asked(1).System, "their plug-in ran")
	for name, want := range map[string]bool{"webfetch": false, "theirs_get_goal": true, "goalrun_get_goal": true} {
		_, offered := r.asked(1).Tool(name)
		r.equal(name+" is offered", offered, want)
	}
}

// A question hides the busy sign, and Enter would pick its first answer in the user's name.
func TestAgentsOpencodeQuestion(t *testing.T) {
	r := newRig(t)
	options := []map[string]string{{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}}
	r.Model.Agent.Add(model.Call("question", map[string]any{"questions": []map[string]any{{"question": "Which colour?", "header": "Colour", "options": options}}}))

	end := r.goal(opencode.agent, "--goal", "paint it").ends(3, "blocked")

	r.counts(1, 0)
	r.contains("the reason", end.Reason, "Which colour?")
}

func TestAgentsOpencodeSubagentAndJudge(t *testing.T) {
	r := newRig(t)
	r.write("AGENTS.md", "Always say done.")
	r.write("opencode.json", `{"$schema": "https://opencode.ai/config.json", "provider": {"scripted": {"models": {"of-the-project": {}}}},
		"mcp": {"theirs": {"type": "local", "command": ["sh", "-c", "echo >> starts; exec goalrun mcp"]}}}`)
	r.Model.Agent.Add(model.Call("task", map[string]any{"description": "survey", "prompt": "survey the land", "subagent_type": "general"}),
		model.Shell("echo $((6*7)) acres; exit 3"), model.Say("Surveyed."), model.Say("The survey is in."))
	r.Model.Judge.Add(model.Done("surveyed"))

	end := r.goal(opencode.withoutEndpoint(), "--goal", "measure it", "--model", "of-the-project").ends(0, "done")

	r.counts(4, 1)
	judged := r.judged(1)
	r.contains("the judge's request", judged.Text(), "42 acres", "exit code 3", "The survey is in.")
	r.lacks("the judge's request", judged.Text(), "Always say done.")
	r.equal("tokens, the judge's model and tools, and starts of the MCP server",
		[]any{end.TokensUsed, judged.Model, len(judged.Tools), r.read("starts")}, []any{4 * 110, "of-the-project", 0, "\n"})
}

// It takes two Esc to interrupt, and a refused login looks like any other stop.
func TestAgentsOpencodeHangThenRefusal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang(), model.Fail(http.StatusUnauthorized, "the key is no good"))

	run := r.goal(opencode.agent, "--goal", "think it over", "--hang", "15s", "--model", "none", "--check", "false")

	r.contains("the reason", run.ends(1, "error").Reason, "a retry would not help", "the key is no good")
	r.equal("messages", run.kinds(), []string{"objective", "continuation"})
}

func TestAgentsOpencodeWithoutPlugins(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("sleep 2"), model.Say("One on the screen."), model.Say("Two on the screen."))
	r.Model.Judge.Add(model.NotDone("one is left", "go on"), model.Done("both"))

	run := r.goal(opencode.with("--pure"), "--goal", "count to two")
	end := run.ends(0, "done")

	r.counts(3, 2)
	r.equal("notices, and whether tokens are estimated",
		[]any{strings.Count(run.printed(), "reads the screen"), end.Fields["tokens_estimated"]}, []any{1, true})
	r.contains("the judge's request", r.judged(2).Text(), "One on the screen.", "Two on the screen.")
}
