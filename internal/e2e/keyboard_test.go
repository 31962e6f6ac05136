package e2e

import (
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

const kittyEsc = "\x1b[27u\x1b[27;1:3u"

func TestKeyboardGoalPausesForAnAnswer(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		const objective = "把服务部署好，并且写上文档"
		r.Model.Agent.Add(model.Say("Which port?"), model.Fail(401, "invalid api key"), model.Say("Deployed."), model.Say("Welcome."))
		r.Model.Judge.Add(model.Blocked("需要端口号"), model.Done("it is up"))

		s := r.sit(a)
		s.says("/goal " + objective)
		s.stands("blocked: reply to go on")
		s.sees("需要端口号")
		s.staysAt(1, 1)
		s.says("8080")
		s.stands("error: reply to go on")
		s.sees("invalid api key")
		s.says("try again")
		s.stands("goal 0/15 · done")

		s.says("thanks")
		s.sees("Welcome.")
		s.staysAt(4, 2)
		r.equal("the messages", r.asked(4).Texts("user"), []string{objective, "8080", "try again", "thanks"})
		s.quits()
	})
}

func TestKeyboardVerbs(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.Model.Agent.Default(model.Say("Some of it."))
		r.Model.Judge.Add(model.Hang(), model.Done("swept"))

		s := r.sit(a)
		s.hasNoGoal()
		s.says("/goal help")
		s.sees("/goal check: CMD")
		s.says("/goal plan")
		s.sees("Usage: /goal plan INTENT")
		if a.name == pi.name {
			s.writes("/goal res")
			s.sees("→ resume")
			s.press("\t")
			s.holds("/goal resume")
			s.press(enter)
		} else {
			s.says("/goal resume")
		}
		s.sees("there is no goal")
		s.says("/goal max 0")
		s.sees("max must be a whole number")
		r.counts(0, 0)

		s.says("/goal clear the cache")
		r.equal("the first message", r.asked(1).Last("user"), "clear the cache")
		s.stands("goal 0/15 · judging")
		r.judged(1)
		s.says("/goal max 7")
		s.stands("goal 0/7")
		s.says("/goal budget 50k")
		s.stands("/50k tokens")
		s.says("/goal stop")
		s.stands("stopped: /goal resume goes on")
		r.equal("the judge's call was cancelled", r.judged(1).Cancelled(), true)

		s.says("/goal edit: sweep the floor")
		s.sees("The objective is changed.")
		s.says("/goal check: until test -f swept; do sleep 0.1; done")
		s.sees("The check is now")
		s.says("/goal model scripted-other")
		s.sees("The judge is now scripted-other.")
		s.says("/goal")
		s.sees("goal:    sweep the floor")
		s.staysAt(1, 1)

		s.says("/goal resume")
		r.contains("the message", r.asked(2).Last("user"), "sweep the floor")
		s.stands("running the check")
		r.write("swept", "")
		s.stands("goal 0/7 · done, verified")
		r.equal("the judge", r.judged(2).Model, "scripted-other")

		s.says("/goal clear")
		s.loses("goal 0/7")
		s.quits()
		r.equal("the status", r.status().Status, "cleared")
		r.contains("the refusal", r.verb(2, "resume").printed(), "no goal")
		if a.name != pi.name { // pi's restarts are tested with its branches.
			r.sit(a).hasNoGoal()
		}
		r.lacks("what the agent got", r.received()+r.asked(2).Text(), "/goal max", "/goal stop")
	})
}

func TestKeyboardPastedGoalAndItsReplacement(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		const objective = "Do these:\n1. 第一步\n\n2. the last step"
		r.Model.Agent.Default(model.Say("Begun."))
		r.Model.Judge.Add(model.Hang(), model.Done("fine"))

		s := r.sit(a)
		s.writes("/goal")
		s.press(" ")
		s.paste(strings.ReplaceAll(objective, "\n", "\r"))
		s.holds("the last step")
		r.counts(0, 0)
		s.press(enter)
		r.equal("the first message", r.asked(1).Last("user"), objective)
		r.judged(1)

		s.says("/goal something else")
		s.sees("Replace the unfinished goal")
		s.says("no")
		s.sees("The goal stays as it was.")
		s.paste("/goal the new one")
		s.holds("the new one")
		s.press(enter)
		s.sees("Replace the unfinished goal")
		s.says("yes")
		s.stands("done")
		r.equal("the messages", r.asked(2).Texts("user"), []string{objective, "the new one"})
	})
}

func TestKeyboardMessageOutranksTheVerdict(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.Model.Agent.Default(model.Say("As you say."))
		r.Model.Judge.Default(model.Hang())

		s := r.sit(a)
		s.says("/goal work")
		for i, message := range []string{"use tabs", "停"} {
			r.judged(i + 1)
			s.says(message)
			r.equal("the message, and whether the judge's call was cancelled",
				[]any{r.asked(i + 2).Last("user"), r.judged(i + 1).Cancelled()}, []any{message, true})
		}
		s.stands("goal 0/15 · stopped")
		s.staysAt(3, 2)
	})
}

func TestKeyboardEscStopsTheGoal(t *testing.T) {
	for form, key := range map[string]string{"legacy": esc, "kitty": kittyEsc} {
		t.Run(form, func(t *testing.T) {
			forEach(t, bothInterfaces, func(r *rig, a agent) {
				r.Model.Agent.Add(model.Hang(), model.Say("Half."))
				r.Model.Agent.Default(model.Fail(503, "overloaded"))
				r.Model.Judge.Add(model.Hang())

				s := r.sit(a)
				stops := func() {
					r.t.Helper()
					s.press(key)
					s.stands("stopped: /goal resume goes on")
					s.staysAt(len(r.Model.Agent.Requests()), len(r.Model.Judge.Requests()))
				}
				s.says("/goal work")
				r.asked(1)
				s.stands("working")
				stops()
				r.equal("the agent's call was cancelled", r.asked(1).Cancelled(), true)

				s.says("/goal resume")
				r.judged(1)
				stops()
				r.equal("the judge's call was cancelled", r.judged(1).Cancelled(), true)

				s.says("/goal resume")
				s.stands("cooling down")
				first := s.statusLine()
				s.until("the countdown to move", func() bool { return s.statusLine() != first })
				r.contains("the status line", s.statusLine(), "cooling down", "s left")
				stops()

				r.Model.Agent.Default(model.Say("All."))
				r.Model.Judge.Add(model.Done("whole"))
				s.says("/goal resume")
				s.stands("goal 0/15 · done")
			})
		})
	}
}

func TestKeyboardEscInPisOwnRetryWait(t *testing.T) {
	r := newRig(t)
	r.prepare(pi)
	r.must(r.PiSettings(`"retry": {"baseDelayMs": 600000}`))
	r.Model.Agent.Default(model.Fail(429, "rate limit"))

	s := r.sit(pi, "--retry-base", "10ms")
	for i, key := range []string{esc, kittyEsc} {
		s.says([]string{"/goal work", "/goal resume"}[i])
		s.sees("Retrying")
		s.press(key)
		s.stands("stopped")
		s.loses("Retrying")
		s.staysAt(i+1, 0)
	}
}

func TestKeyboardOtherInputIsNeitherEscNorADraft(t *testing.T) {
	noise := []string{
		"\x1b[D", "\x1bOC", "\x1b[B", "\x1b[1;1:3A", "\x1b[27;1:3u", "\x1b[<35;10;5M", "\x1b[<64;10;5M", "\x1b[O", "\x1b[I",
		"\x1b[?62;22c", "\x1b[12;1R", "\x1b]11;rgb:0000/0000/0000\x1b\\",
	}
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		turn, verdict := make(chan struct{}), make(chan struct{})
		r.Model.Agent.Add(model.Say("Half.").After(turn), model.Say("All."))
		r.Model.Judge.Add(model.NotDone("half", "the rest").After(verdict), model.Done("whole"))

		s := r.sit(a)
		s.says("/goal work")
		for i, release := range []chan struct{}{turn, verdict} {
			r.asked(1)
			s.stands([]string{"working", "judging"}[i])
			for _, input := range noise {
				s.press(input)
			}
			s.staysAt(1, i)
			close(release)
		}
		s.stands("goal 1/15 · done")
		r.lacks("the screen", s.raw.String(), "waiting for you")
		r.lacks("the continuation", r.asked(2).Last("user"), "rgb:", "[<")
	})
}

func TestKeyboardDraftAndPickerAreLeftAlone(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		verdicts := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{})}
		turn := make(chan struct{})
		r.Model.Agent.Add(model.Say("A bit."), model.Say("A bit more.").After(turn))
		r.Model.Agent.Default(model.Say("Some of it."))
		for _, release := range verdicts {
			r.Model.Judge.Add(model.NotDone("not yet", "the rest").After(release))
		}
		r.Model.Judge.Add(model.Done("whole"))

		s := r.sit(a, "--stall", "0")
		s.says("/goal work")
		waits := func(n int, what string) {
			r.t.Helper()
			close(verdicts[n-1])
			s.stands("waiting for " + what)
			s.staysAt(n, n)
		}

		r.judged(1)
		s.writes("half a 想法")
		waits(1, "your draft")
		s.says(" and its end")
		r.equal("the person's message", r.asked(2).Last("user"), "half a 想法 and its end")

		s.press("never mind") // in the middle of a turn
		close(turn)
		s.holds("never mind")
		waits(2, "your draft")
		s.press("\x15")
		r.contains("the continuation", r.asked(3).Last("user"), "1/15")

		r.judged(3)
		s.says("/model")
		s.sees(map[string]string{"pi": "scripted-other", "full": "Select a model"}[a.name])
		s.press("\x1b[B")
		waits(3, "you to go back to the prompt")
		s.press(esc)
		s.stands("goal 2/15 · done")
		r.lacks("the conversation", r.asked(4).Text(), "never mind")
		r.equal("the model", r.asked(4).Model, r.asked(1).Model)
		r.equal("picks", r.did("picked"), []string(nil))
	})
}

func TestKeyboardCtrlZAndFg(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.Model.Agent.Default(model.Say("Which port?"))
		r.Model.Judge.Add(model.Blocked("a port is needed"), model.Done("it is up"))

		r.prepare(a)
		s := seat{r.shell()}
		s.enter(quote(r.commandLine(a)))
		s.awaits(a)
		s.says("/goal deploy")
		s.stands("blocked")
		modes := s.modes()

		s.press("\x1a")
		s.prompts(shellPrompt + " ")
		s.restored()
		s.enter("echo $((6 * 7))th")
		s.sees("42th")

		s.enter("fg")
		s.stands("blocked")
		s.sees("Which port?")
		s.until("the agent's modes", func() bool { return len(s.modes()) == len(modes) })
		s.says("8080")
		s.stands("done")
		s.says("/quit")
		s.prompts(shellPrompt + " ")
		s.restored()
	})
}

func TestKeyboardTerminalSurvivesAKilledAgent(t *testing.T) {
	forEach(t, bothInterfaces, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("Which port?"))
		r.Model.Judge.Add(model.Blocked("a port is needed"))
		r.prepare(a)
		a.command = append([]string{"sh", "-c", `echo $$ > pid; exec "$@"`, "sh"}, a.command...)

		s := r.sit(a, "--profile", map[string]string{"pi": "pi", "full": "generic"}[a.name])
		s.says("/goal deploy")
		s.stands("blocked")
		r.contains("the modes in use", strings.Join(s.modes(), " "), "1000", "1006", "1049", "kitty")
		r.sh("kill -9 $(cat pid)")
		s.exits(128 + 9)
		s.restored()
		r.equal("what the terminal still needs", string(s.screen.Restore()), "")
		r.equal("the status line", s.statusLine(), "")
	})
}
