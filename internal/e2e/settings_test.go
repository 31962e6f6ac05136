package e2e

import (
	"encoding/binary"
	"maps"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"goalrun/internal/e2e/model"
)

// quick is the fake agent with no idle time to wait out.
var quick = pasteAgent.with("-status")

func TestGoalFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "# 目标 🚀\n\nShip it,\nwith tests."
	windows := strings.ReplaceAll(clean+"\n", "\n", "\r\n")
	wide := func(order binary.AppendByteOrder) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + windows)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for name, saved := range map[string]string{
		"clean": clean + "\n", "BOM": "\uFEFF" + clean, "CRLF": windows,
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian), "stdin": "\uFEFF" + windows,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.oneTurn()
			path := "-"
			if name != "stdin" {
				path = "my goal.md"
				r.write(path, saved)
			}
			end := r.startWith(strings.NewReader(saved), r.commandLine(quick, "--json", "--goal-file", path)...).ends(0, "done")
			r.equal("the objective and the first message", []string{end.Objective, r.asked(1).Last("user")}, []string{clean, "Message: " + clean})
		})
	}
}

func TestMaxComesFromFlagThenVariables(t *testing.T) {
	both := map[string]string{"GOALRUN_MAX": "5", "PI_GOAL_MAX": "4"}
	for name, c := range map[string]struct {
		env   map[string]string
		flags []string
		want  int
	}{
		"PI_GOAL_MAX": {map[string]string{"PI_GOAL_MAX": "4"}, nil, 4},
		"GOALRUN_MAX": {both, nil, 5},
		"flag":        {both, []string{"--max", "6"}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			maps.Copy(r.Env, c.env)
			r.oneTurn()
			r.equal("max", r.goal(quick, append(c.flags, "--goal", "work")...).ends(0, "done").Max, c.want)
		})
	}
}

func TestJudgeEndpointModelAndKey(t *testing.T) {
	const url = "$URL"
	for name, c := range map[string]struct {
		env, flags []string
		model, key string
	}{
		"flags": {
			[]string{"GOALRUN_API_KEY=made-up-1", "GOALRUN_MODEL=loser", "OPENAI_API_KEY=made-up-2"},
			[]string{"--base-url", url, "--model", "openai/as-given"}, "openai/as-given", "Bearer made-up-1",
		},
		"no provider's key goes to another endpoint": {
			[]string{"OPENAI_API_KEY=made-up-2"}, []string{"--base-url", url, "--model", "openai/m"}, "openai/m", "",
		},
		"GOALRUN variables": {[]string{"GOALRUN_BASE_URL=" + url, "GOALRUN_MODEL=winner", "PI_GOAL_MODEL=loser"}, nil, "winner", ""},
		"PI_GOAL_MODEL":     {[]string{"GOALRUN_BASE_URL=" + url, "PI_GOAL_MODEL=fallback"}, nil, "fallback", ""},
		"bare name": {
			[]string{"OPENAI_BASE_URL=" + url, "OPENAI_API_KEY=made-up-2"}, []string{"--model", "bare"}, "bare", "Bearer made-up-2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.oneTurn()
			fill := strings.NewReplacer(url, r.Model.BaseURL()).Replace
			for _, entry := range c.env {
				name, value, _ := strings.Cut(entry, "=")
				r.Env[name] = fill(value)
			}
			flags := []string{"--goal", "work"}
			for _, flag := range c.flags {
				flags = append(flags, fill(flag))
			}
			r.goal(quick.withoutEndpoint(), flags...).ends(0, "done")
			r.equal("model and key", []string{r.judged(1).Model, r.judged(1).Header.Get("Authorization")}, []string{c.model, c.key})
		})
	}
}

func TestJudgeTimesComeFromVariables(t *testing.T) {
	for name, env := range map[string]map[string]string{
		"GOALRUN": {"GOALRUN_JUDGE_TIMEOUT": "2s", "GOALRUN_RETRY_BASE": "10ms", "PI_GOAL_RETRY_BASE_MS": "600000"},
		"PI_GOAL": {"PI_GOAL_JUDGE_TIMEOUT_MS": "2000", "PI_GOAL_RETRY_BASE_MS": "10"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			maps.Copy(r.Env, env)
			r.Model.Judge.Add(model.Hang())
			r.oneTurn()
			// With the default timeout and cool-down, this would outlast the rig's patience.
			r.goal(quick, "--goal", "work").ends(0, "done")
			r.counts(1, 2)
		})
	}
}

func TestJudgeFailureIsNeverDone(t *testing.T) {
	for name, c := range map[string]struct {
		answer model.Step
		calls  int
	}{
		"prose":        {model.Say("Yes, it is done."), 3},
		"server error": {model.Fail(http.StatusInternalServerError, `{"done": true}`), 3},
		"dropped":      {model.Drop(), 3},
		"login":        {model.Fail(http.StatusUnauthorized, "bad key"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Model.Agent.Add(model.Say("Finished."))
			r.Model.Judge.Default(c.answer)
			r.goal(quick, "--goal", "work", "--check", "true", "--retry-base", "10ms").ends(1, "error")
			r.counts(1, c.calls)
		})
	}
}

func TestWithoutAJudgeTheChecksDecide(t *testing.T) {
	forEach(t, []agent{quick.withoutEndpoint(), pi}, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("All done!"), model.Shell("touch roof"), model.Say("Still at it."))

		end := r.goal(a, "--goal", "build", "--model", "none", "--check", "test -f roof").ends(0, "done")

		r.counts(3, 0)
		r.equal("verified", end.Verified, true)
	})
}

func TestEveryCheckMustPass(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("All done!"), model.Say("Truly done!"))
	r.Model.Judge.Default(model.Done("the agent says so"))

	run := r.goal(quick, "--goal", "build", "--max", "1", "--check", "echo a,b > listed", "--check", "false")
	end := run.ends(4, "max_rounds")

	r.equal("what the first check wrote", r.read("listed"), "a,b\n")
	r.equal("the second check", []any{run.event("check", 2).Command, run.event("check", 2).Passed}, []any{"false", false})
	r.equal("verified", end.Verified, false)
}

func TestCheckThatOverrunsFails(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("All done!"), model.Say("Truly done!"))
	r.Model.Judge.Default(model.Done("the agent says so"))

	run := r.goal(quick, "--goal", "build", "--max", "1", "--check", "sleep 600 & sleep 600", "--check-timeout", "300ms")
	run.ends(4, "max_rounds")

	r.contains("the check's summary", run.event("check", 1).Summary, "300ms")
	r.nothingRuns()
}

func TestSecretsReachNeitherJudgeNorDisk(t *testing.T) {
	const secret = "made-up-secret-value"
	forEach(t, []agent{quick, pi}, func(r *rig, a agent) {
		r.Env["DEPLOY_TOKEN"] = secret
		r.Model.Agent.Add(model.Shell("echo tool=$DEPLOY_TOKEN"), model.Say("Printed."))
		r.Model.Judge.Add(model.Done("fine"))

		r.goal(a, "--goal", "print", "--check", "echo check=$DEPLOY_TOKEN").ends(0, "done")

		r.contains("the tool's result", r.asked(2).Last("tool"), secret)
		r.lacks("the judge's request", r.judged(1).Text(), secret)
		r.lacks("the state folder", r.sh("find "+r.State+" -type f -exec cat {} +"), secret)
	})
}
