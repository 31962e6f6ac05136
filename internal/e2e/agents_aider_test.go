//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
	"goalrun/internal/e2e/sandbox"
)

var (
	carefulAider = agent{name: "aider", command: []string{"aider"}, prepare: func(r *rig) error { return r.UseAider() }, endpoint: true}
	// Unasked, aider runs no command of the model's: only its test command, after an edit.
	aider = carefulAider.with("--yes-always", "--auto-test", "--test-cmd", "sh ../work.sh")
)

func init() {
	subjects = append(subjects, subject{
		agent:     aider,
		version:   "0.86.2",
		profile:   "generic",
		config:    []string{".aider.conf.yml"},
		ready:     "diff>",
		interrupt: "\x03",
		careful:   func(*rig) agent { return carefulAider },
		work: func(r *rig, command, answer string) []model.Step {
			r.write(r.Dir+"/work.sh", command+"; sleep 2") // aider drops what it has not read when a command exits
			return []model.Step{model.Say("edited.txt\n```\n<<<<<<< SEARCH\n=======\nedited\n>>>>>>> REPLACE\n```\n\n" + answer)}
		},
		ask: func(_ *rig, command, answer string) []model.Step {
			return []model.Step{model.Say(answer + "\n\n```bash\n" + command + "\n```\n")}
		},
		dialog:  "Run shell command?",
		approve: "y" + enter,
		hint:    "its own flag",
		outage:  func(*rig) model.Step { return aiderFailure(http.StatusInternalServerError, "the server had an error") },
		limit: func(reset time.Time) model.Step {
			return aiderFailure(http.StatusTooManyRequests, fmt.Sprintf("You have hit your usage limit, as this long message has to say, resets_at: %d", reset.Unix()))
		},
		except: map[string]exception{
			"Tokens": {"the screen gives an estimate", func(r *rig, s subject) {
				r.oneTurn()
				end := r.goal(s.agent, "--goal", "work").ends(0, "done")
				r.equal("tokens were counted, as an estimate", []any{end.TokensUsed > 0, end.Fields["tokens_estimated"]}, []any{true, true})
			}},
			"KillAndResume": {"only its own flag brings the conversation back", func(r *rig, s subject) {
				s.agent = s.with("--restore-chat-history")
				interrupted(r, s).signal(syscall.SIGKILL)
				r.nothingRuns()
				r.start("goalrun", "resume", "--json").ends(0, "done")
				r.counts(3, 2)
				r.contains("the conversation", strings.Join(r.asked(3).Texts("assistant"), "\n"), "The walls stand.")
			}},
			"KilledAgent": {"it starts a new conversation", func(r *rig, s subject) {
				run := interrupted(r, s)
				r.killAgent(run)
				run.ends(0, "done")
				r.counts(3, 2)
				r.contains("the first message after the restart", r.asked(3).Last("user"), "build a house")
				r.contains("the judge's request", r.judged(2).Text(), "The walls stand.", "The roof is on.")
			}},
			"Picker": {"it has none, but it completes a draft in a menu", aiderDraft},
			"Tools": {"it has no tools, so a check has to decide", func(r *rig, s subject) {
				r.Model.Agent.Add(s.working(r, "true", "Edited.")...)
				r.goal(s.agent, "--goal", "edit", "--model", "none", "--check", "test -s edited.txt").ends(0, "done")
				r.counts(1, 0)
			}},
			"OwnJudge": {"goalrun knows nothing of its login", func(r *rig, s subject) {
				run := r.goal(s.withoutEndpoint(), "--goal", "work", "--model", "auto")
				run.exits(2)
				r.contains("the error", run.printed(), "--model PROVIDER/MODEL")
			}},
		},
	})
}

// aiderFailure is an error that aider's HTTP client does not itself try again.
func aiderFailure(status int, message string) model.Step {
	return model.Fail(status, message).Header("X-Should-Retry", "false")
}

func aiderDraft(r *rig, s subject) {
	verdict := make(chan struct{})
	r.Model.Agent.Add(model.Say("One."), model.Say("Two."))
	r.Model.Judge.Add(model.NotDone("2 is missing", "say 2").After(verdict), model.Done("both"))

	terminal := r.attend(s.agent, "--goal", "count to 2")
	r.judged(1)
	terminal.press("/mode")
	terminal.sees("/models")
	close(verdict)
	r.never("typing over the draft", 5*time.Second, func() bool { return len(r.Model.Agent.Requests()) > 1 })
	terminal.press("\x15")
	terminal.exits(0)

	r.counts(2, 2)
	r.lacks("the continuation", r.asked(2).Last("user"), "/mode")
}

// Between the error and the prompt stand a line of advice, a rule and the files of the chat.
func TestAgentsAiderRefusedKey(t *testing.T) {
	r := newRig(t)
	r.write("notes.md", "notes\n")
	r.Model.Agent.Add(aiderFailure(http.StatusUnauthorized, "Incorrect API key provided"))

	end := r.goal(aider.with("notes.md"), "--goal", "work").ends(1, "error")

	r.contains("the reason", end.Reason, "Incorrect API key provided")
	r.counts(1, 0)
}

// A real line editor is harder to read than the fake agent: it previews, completes and redraws.
func TestAgentsInterpreters(t *testing.T) {
	root, err := sandbox.Root()
	if err != nil {
		t.Fatal(err)
	}
	t.Parallel()
	for name, c := range map[string]struct {
		command   []string
		work, ask string // work is silent for a while, and then prints 42000
	}{
		"bash": {
			[]string{"bash", "--norc"},
			`PS1='other\$ '; sleep 5; echo $((6*7))000`, `read -p "Delete it? [y/N] " answer`,
		},
		"python": {
			[]string{root + "/.tools/aider/bin/python"},
			`import sys, time; time.sleep(2); print(6*7000)`, `input("Delete it? [y/N] ")`,
		},
		"node": {
			[]string{root + "/.tools/gemini/node_modules/.bin/node"},
			`child_process.execSync("sleep 5"); 6*7000`, `process.stdout.write("Delete it? [y/N] "); child_process.execSync("sleep 600")`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Model.Judge.Add(model.Done("it printed"))
			a := program(c.command...)

			r.goal(a, "--goal", c.work).ends(0, "done")
			r.contains("the judge's request", r.judged(1).Text(), "42000")

			end := r.goal(a, "--goal", c.ask).ends(3, "blocked")
			r.contains("the reason", end.Reason, "Delete it? [y/N]")
		})
	}
}
