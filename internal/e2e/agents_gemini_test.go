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

var (
	carefulGemini = agent{name: "gemini", command: []string{"gemini"}, prepare: func(r *rig) error { return r.UseGemini() }}
	gemini        = carefulGemini.with("--approval-mode", "yolo")

	geminiSubject = subject{
		agent:   gemini,
		version: "0.72.0",
		config:  []string{".gemini/settings.json", ".gemini/trustedFolders.json"},
		latest:  []string{"--resume", "latest"},
		ready:   "Type your message",
		picker:  "Select Model",
		careful: func(*rig) agent { return carefulGemini },
		dialog:  "Allow execution of",
		approve: enter,
		hint:    "--approval-mode yolo",
		outage:  func(*rig) model.Step { return model.Drop() }, // it never gives up on a status 500
		trespass: func(path string) []model.Step {
			return []model.Step{
				model.Call("run_shell_command", map[string]any{"command": "touch " + path}),
				model.Call("write_file", map[string]any{"file_path": path, "content": "x"}),
			}
		},
		except: map[string]exception{
			"UsageLimit": {"it states a reset only to the minute, and only one that is minutes away", geminiDailyQuota},
			"Tools":      {"it takes no MCP server for one run", geminiShellTools},
		},
	}
)

func init() { subjects = append(subjects, geminiSubject) }

// geminiDailyQuota rides out a limit with no stated reset, and answers no dialog to do so.
func geminiDailyQuota(r *rig, s subject) {
	r.Model.Agent.Add(model.Say("The walls stand."), model.FailWith(http.StatusTooManyRequests, `{"error": {
		"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota.",
		"details": [{"@type": "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]}}`), model.Say("The roof is on."))
	r.Model.Judge.Add(model.NotDone("the roof is missing", "build it"), model.Done("it stands"))

	run := r.goal(s.agent, "--goal", "build a house", "--retry-base", "50ms")
	run.reaches("usage_limit")
	wentOn(r, run)

	r.equal("messages", run.kinds(), []string{"objective", "continuation", "retry"})
	r.equal("the model", r.asked(3).Model, r.asked(1).Model)
}

func geminiShellTools(r *rig, s subject) {
	r.Model.Agent.Add(model.Shell("goalrun tool get_goal"), model.Say("Read."), model.From(func(req *model.Request) model.Step {
		_, command, _ := strings.Cut(req.Last("user"), "When all of it is done, run: ")
		command, _, _ = strings.Cut(command, "\n")
		return model.Shell(command)
	}), model.Say("Claimed."))

	r.goal(s.agent, "--goal", "use the tools", "--budget", "98765", "--model", "none").ends(0, "done")

	r.counts(4, 0)
	r.contains("get_goal's result", r.asked(2).Last("tool"), "use the tools", "98765")
}

func TestAgentsGeminiQuotaDialog(t *testing.T) {
	r := newRig(t)
	r.Env["TZ"] = "Asia/Shanghai" // which it calls GMT+8
	const wait = 2 * time.Hour
	r.Model.Agent.Add(
		model.Fail(http.StatusTooManyRequests, fmt.Sprintf("You exceeded your current quota. Please retry in %.0fs", wait.Seconds())),
		model.Say("Back again."))
	r.Model.Judge.Add(model.Done("it is back"))

	terminal := r.attend(gemini, "--goal", "wait it out", "--retry-base", "1s")
	r.stands("usage_limit")
	until, err := time.Parse(time.RFC3339, fmt.Sprint(r.status().Fields["until"]))
	r.must(err)
	if late := until.Sub(r.asked(1).Arrived) - wait; late < 0 || late > 2*time.Minute {
		t.Errorf("it sleeps until %v after the reset", late)
	}

	// The person need not wait: the goal goes on with their answer.
	terminal.sees("1. Keep trying")
	terminal.press(enter)
	terminal.exits(0)
	r.counts(2, 1)
	r.contains("the judge's request", r.judged(1).Text(), "Back again.")
}

func TestAgentsGeminiTrustDialog(t *testing.T) {
	r := newRig(t)
	r.prepare(gemini)
	r.write(r.Home+"/.gemini/trustedFolders.json", "{}")
	kept := geminiSubject.keepsConfig(r, gemini)

	run := r.goal(gemini, "--goal", "tidy up")
	end := run.ends(3, "blocked")

	r.contains("the reason", end.Reason, "Do you trust the files in this folder?")
	r.equal("messages", len(run.kinds()), 0)
	kept()
}

func TestAgentsGeminiQuestion(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Call("ask_user", map[string]any{
		"questions": []any{map[string]any{"question": "Which colour?", "header": "Colour", "type": "text"}},
	}))

	end := r.goal(gemini, "--goal", "paint it").ends(3, "blocked")

	r.contains("the reason", end.Reason, "Which colour?")
	r.counts(1, 0)
}

// After 30 silent seconds of a command that has printed, the title says Action Required.
func TestAgentsGeminiQuietCommandIsNoDialog(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Shell("echo started; until test -f go; do sleep 0.2; done"), model.Say("It ended."))
	r.Model.Judge.Add(model.Done("it ended"))

	run := r.goal(gemini, "--goal", "wait", "--record", r.Dir+"/cast")
	run.until("the title", func() bool {
		time.Sleep(50 * poll)
		return strings.Contains(r.read(r.Dir+"/cast"), "Action Required")
	})
	r.never("an end", 2*time.Second, run.exited)
	r.write("go", "")
	run.ends(0, "done")
}

func TestAgentsGeminiRefusedKey(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Fail(http.StatusBadRequest, "API key not valid. Please pass a valid API key."))

	end := r.goal(gemini, "--goal", "work").ends(1, "error")

	r.contains("the reason", end.Reason, "API key not valid")
	r.counts(1, 0)
}

func TestAgentsGeminiClearChangesTheRecord(t *testing.T) {
	r := newRig(t)
	verdict := make(chan struct{})
	r.Model.Agent.Add(model.Say("One."), model.Say("Two, afresh."))
	r.Model.Judge.Add(model.NotDone("2 is missing", "say 2").After(verdict), model.Done("both"))

	terminal := r.attend(gemini, "--goal", "count to 2")
	r.judged(1)
	terminal.types("/clear")
	terminal.until("an empty screen", func() bool { return !strings.Contains(terminal.text(), "One.") })
	close(verdict)
	terminal.exits(0)

	r.counts(2, 2)
	r.lacks("the new conversation", r.asked(2).Text(), "One.")
	r.contains("the judge's request", r.judged(2).Text(), "[assistant] Two, afresh.")
}

// The person's settings may take the title away and change the frames, and their hooks are theirs.
func TestAgentsGeminiSettings(t *testing.T) {
	r := newRig(t)
	r.prepare(gemini)
	r.Env["NO_COLOR"] = "1"
	r.must(r.GeminiSettings(fmt.Sprintf(`"ui": {"hideWindowTitle": true, "useAlternateBuffer": true},
		"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": "echo turn >> %s/hooked"}]}]}`, r.Dir)))
	objective := "Start.\n" + strings.Repeat("一行很长的要求。\n", 600) + "End, with @no/such/file."
	r.Model.Agent.Add(model.Say("One."), model.Shell("sleep 3"), model.Say("Two."))
	r.Model.Judge.Add(model.NotDone("only one", "say two"), model.Done("both are said"))

	r.goal(gemini, "--goal", objective).ends(0, "done")

	r.counts(3, 2)
	r.contains("the continuation", r.asked(2).Last("user"), objective)
	r.contains("the judge's request", r.judged(2).Text(), "[assistant] Two.")
	r.equal("turns that the hook saw", r.read(r.Dir+"/hooked"), "turn\nturn\n")
	r.equal("the judge's tools", len(r.judged(1).Tools), 1)
}

func TestAgentsGeminiWithoutItsRecord(t *testing.T) {
	r := newRig(t)
	r.prepare(gemini)
	r.write(r.Dir+"/wrapper", "#!/bin/sh\nGEMINI_CLI_HOME="+r.Home+` exec gemini "$@"`)
	r.Env["GEMINI_CLI_HOME"] = r.Dir // where goalrun looks in vain
	r.Model.Agent.Add(model.Say("One, on the screen."), model.Drop(), model.Say("Two, on the screen."))
	r.Model.Judge.Add(model.NotDone("only one", "say two"), model.Done("both are said"))

	run := r.goal(program(r.Dir+"/wrapper"), "--profile", "gemini", "--goal", "count", "--retry-base", "100ms")
	end := run.ends(0, "done")

	r.equal("messages", run.kinds(), []string{"objective", "continuation", "retry"})
	r.contains("the judge's request", r.judged(2).Text(), "One, on the screen.", "Two, on the screen.")
	r.equal("notices, and whether tokens are estimated",
		[]any{strings.Count(run.printed(), "reads the screen"), end.Fields["tokens_estimated"]}, []any{1, true})
}

// By default Gemini CLI asks a small model which one is to answer, and it never gives up on a status 500.
func TestAgentsGeminiRoutedModelThatKeepsFailing(t *testing.T) {
	r := newRig(t)
	r.Model.Aside(func(req *model.Request) (model.Step, bool) {
		return model.Say(`{"complexity_reasoning": "easy", "complexity_score": 1, "reasoning": "easy", "model_choice": "flash"}`), !req.Stream
	})
	r.Model.Agent.Add(model.Say("One."))
	r.Model.Agent.Default(model.Fail(http.StatusInternalServerError, "the server had an error"))
	r.Model.Judge.Add(model.NotDone("only one", "say two"), model.Blocked("the provider is down"))

	r.goal(gemini.with("--model", "auto"), "--goal", "count", "--hang", "10s").ends(3, "blocked")

	r.contains("the agent's model", r.asked(1).Model, "flash")
	r.equal("the judge's model", r.judged(1).Model, r.asked(1).Model)
}
