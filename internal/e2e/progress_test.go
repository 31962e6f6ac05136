package e2e

import (
	"testing"

	"goalrun/internal/e2e/model"
)

// Each turn makes the same tool call and says the same words, so only the disk can show progress.
func TestWhatCountsAsProgress(t *testing.T) {
	t.Parallel()
	const stalled, goesOn = "stalled", "max_rounds"
	for name, c := range map[string]struct {
		git                  bool
		command, check, want string
	}{
		"work outside git":          {false, "echo more >> notes", "true", goesOn},
		"only commits":              {true, "git commit -q --allow-empty -m more", "true", goesOn},
		"one dirty file":            {true, "echo more >> notes", "true", goesOn},
		"a new timestamp":           {true, "date +%s%N", "true", stalled},
		"the same content, written": {false, "echo same > notes", "true", stalled},
		"what a check writes":       {true, "true", "date +%s%N >> checked", stalled},
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, []agent{quick, pi}, func(r *rig, a agent) {
				r.write("notes", "first\n")
				if c.git {
					r.must(r.Git())
				}
				r.Model.Agent.Default(everyTurn(model.Shell(c.command)))
				r.Model.Judge.Default(model.NotDone("not yet", "go on"))
				r.goal(a, "--goal", "work", "--check", c.check, "--stall", "2", "--max", "3").ends(4, c.want)
			})
		})
	}
}

// everyTurn makes one tool call in each turn, and then ends it.
func everyTurn(call model.Step) model.Step {
	return model.From(func(req *model.Request) model.Step {
		if req.Messages[len(req.Messages)-1].Role == "tool" {
			return model.Say("That is it for now.")
		}
		return call
	})
}

func TestRedirectedOutputIsNoProgress(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Say("Thinking about it."))
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	r.start("sh", "-c", quote(r.commandLine(quick, "--goal", "work", "--record", "run.cast"))+" >night.log 2>&1").exits(4)
	r.equal("status and rounds", []any{r.status().Status, r.status().Rounds}, []any{"stalled", 3})
}

func TestNewToolCallsAreProgress(t *testing.T) {
	r := newRig(t)
	for _, command := range []string{"ls", "pwd", "id"} {
		r.Model.Agent.Add(model.Shell(command), model.Say("Reading on."))
	}
	r.Model.Judge.Default(model.NotDone("not yet", "go on"))
	r.goal(pi, "--goal", "study", "--stall", "1", "--max", "2").ends(4, "max_rounds")
}
