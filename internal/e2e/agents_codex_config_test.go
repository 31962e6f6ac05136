//go:build agents

package e2e

import (
	"fmt"
	"testing"

	"goalrun/internal/e2e/model"
	"goalrun/internal/e2e/sandbox"
)

// configureCodex puts top-level keys before the user's configuration.
func (r *rig) configureCodex(keys string) {
	r.prepare(codex)
	r.write(r.CodexConfig(), keys+"\n"+r.read(r.CodexConfig()))
}

func TestAgentsCodexKeepsWhatIsTheUsers(t *testing.T) {
	r := newRig(t)
	// goalrun's own MCP server stands in for one of the user's.
	r.write(r.Dir+"/server", "#!/bin/sh\necho started >> "+r.Dir+"/servers\nexec goalrun mcp\n")
	r.configureCodex(fmt.Sprintf(`notify = ["sh", "-c", "touch %[1]s/notified"]
hooks.Stop = [{ hooks = [{ type = "command", command = "echo stop >> %[1]s/hooks" }] }]
mcp_servers.own = { command = "%[1]s/server", env_vars = ["GOALRUN_SOCKET"] }`, r.Dir))
	r.write(r.Home+"/.codex/night.config.toml", `model_providers.scripted.http_headers = { profile = "night" }`)
	r.Model.Agent.Add(model.Call("mcp__own__get_goal", map[string]any{}), model.Say("Done."))
	r.Model.Judge.Add(model.Done("fine"))

	r.goal(codex.with("--dangerously-bypass-hook-trust", "-m", "gpt-6-luna", "-p", "night"),
		"--goal", "work", "--check", "until test -f "+r.Dir+"/notified; do sleep 0.1; done").ends(0, "done")

	r.contains("what the user's server said", r.asked(2).Last("tool"), "work")
	r.equal("runs of the user's hook and server, none of them the judge's",
		[]string{r.read(r.Dir + "/hooks"), r.read(r.Dir + "/servers")}, []string{"stop\n", "started\n"})
	r.equal("the models of agent and judge, and the judge's key and profile",
		[]string{r.asked(1).Model, r.judged(1).Model, r.judged(1).Header.Get("Authorization"), r.judged(1).Header.Get("Profile")},
		[]string{"gpt-6-luna", "gpt-6-luna", "Bearer " + sandbox.CodexKey, "night"})
}

// Codex reads flags both before and behind a subcommand, and goalrun adds some of each.
func TestAgentsCodexKeepsItsFlagsAroundASubcommand(t *testing.T) {
	r := newRig(t)
	a := carefulCodex.with("-c", `model_providers.scripted.http_headers.flag="kept"`, "--sandbox", "danger-full-access")
	r.Model.Agent.Add(model.Say("One."), model.Hang())
	r.Model.Agent.Add(codexSubject.work(r, "touch "+r.Home+"/outside", "Done.")...)
	r.Model.Judge.Default(model.Done("fine"))

	r.goal(a, "--goal", "begin").ends(0, "done")
	run := r.goal(a.with("resume", "--last"), "--goal", "go on")
	r.asked(2)
	r.killAgent(run)
	run.ends(0, "done")

	for what, req := range map[string]*model.Request{"the judge": r.judged(1), "your resume": r.asked(2), "goalrun's": r.asked(3)} {
		r.equal("the flag, for "+what, req.Header.Get("Flag"), "kept")
	}
	r.equal("the command ran without a sandbox", r.exists(r.Home+"/outside"), true)
}

func TestAgentsCodexJudgeIsReadOnlyWhateverTheConfiguration(t *testing.T) {
	for _, keys := range []string{`sandbox_mode = "danger-full-access"`, `default_permissions = ":danger-full-access"`} {
		t.Run(keys, func(t *testing.T) {
			r := newRig(t)
			r.configureCodex(keys)
			r.Model.Agent.Add(codexSubject.work(r, "touch "+r.Home+"/outside", "Done.")...)
			r.Model.Judge.Add(codexSubject.trespass(r.Path("judge-was-here"))...)
			r.Model.Judge.Add(model.Done("fine"))

			r.goal(carefulCodex, "--goal", "work").ends(0, "done")

			r.contains("the answer to the judge's patch", r.judged(2).Last("tool"), "read-only")
			r.equal("the agent and the judge wrote", []bool{r.exists(r.Home + "/outside"), r.exists("judge-was-here")}, []bool{true, false})
		})
	}
}

func TestAgentsCodexJudgesWithAModelOfItsCatalog(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Done."))
	r.Model.Judge.Add(model.Done("fine"))

	r.goal(codex, "--goal", "work", "--model", "gpt-6-luna").ends(0, "done")

	r.equal("the judge's model and path", []string{r.judged(1).Model, r.judged(1).Path}, []string{"gpt-6-luna", "/v1/responses"})
}

func TestAgentsCodexBehindALauncher(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("ready"))
	r.Model.Judge.Add(model.Done("fine"))
	a := carefulCodex
	a.command = []string{"env", "A=b", "codex", "--ask-for-approval", "never", "--sandbox", "workspace-write"}

	run := r.doctor(a, "--profile", "codex")
	run.exits(0)

	r.contains("the report", run.printed(), "codex-cli "+codexSubject.version, "it counted 110 tokens")
}
