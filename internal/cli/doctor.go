package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/text"
	"goalrun/internal/workspace"
	"goalrun/supervisor"
)

const (
	trialGoal     = "Answer with the one word: ready. Use no tool, and change nothing."
	trialWithin   = 5 * time.Minute
	versionWithin = 20 * time.Second
)

// versionLine is too short to be a warning.
var versionLine = text.NewPattern(`(?m)^.{0,30}\d\.\d.{0,40}$`)

// A trial is how far one turn of the agent has come.
type trial struct {
	typed, settled, judged bool
	trouble                string
	notices                []string
}

// doctor takes the agent through one real turn, and says which step failed. It keeps no run.
func doctor(in invocation) (int, error) {
	o, err := in.options()
	if err != nil {
		return 0, err
	}
	// The check is there to show that the turn's end was seen.
	o.Settings.Checks, o.Settings.Timeout, o.Notify = []string{"true"}, trialWithin, ""
	project, err := journal.Here()
	if err != nil {
		return 0, err
	}
	j, err := project.Create(o)
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(j.Path())
	signalled, stop := untilSignal()
	defer stop()
	ctx, enough := context.WithCancel(signalled)
	defer enough()

	var t trial
	set := goal.Set{ID: rand.Text(), Source: goal.ByFlag, Text: trialGoal}
	summary, _, err := supervisor.Run(ctx, supervisor.Config{Journal: j, Opening: []goal.Event{set}, Headless: true, Note: func(n goal.Note) {
		if t.follow(n) {
			enough()
		}
	}})
	if err != nil {
		return 0, err
	}
	t.trouble = cmp.Or(t.trouble, summary.Reason)
	path, _ := exec.LookPath(o.Command[0]) // the run has found it
	finding("agent", path+", "+agentVersion(signalled, o.Command))
	finding("profile", o.Profile)
	t.print(summary)
	// The agent may keep the goal with its conversation.
	if err := j.Forget(set.ID); err != nil || t.judged {
		return 0, err
	}
	return goal.ExitError, nil
}

// follow takes a step of the trial, and reports whether there is no more to learn.
func (t *trial) follow(n goal.Note) (over bool) {
	switch {
	case t.judged || t.trouble != "":
	case n.Event == "message":
		t.typed = true
	case n.Event == "check":
		t.settled = true
	case n.Event == "verdict":
		t.judged = true
	case n.Event == "error":
		t.trouble = n.Reason
	case n.Event == "notice":
		t.notices = append(t.notices, n.Text)
	}
	return t.judged || t.trouble != ""
}

func (t *trial) print(s goal.Summary) {
	record := fmt.Sprintf("the agent's own is the transcript; it counted %d tokens", s.TokensUsed)
	if s.Estimated {
		record = "none is read: the screen is the transcript, and tokens are estimated"
	}
	judge := "ok: " + s.Model + " answered with a verdict"
	if s.Model == goal.NoJudge {
		judge = "none: the checks alone decide"
	}
	for _, step := range []struct {
		name   string
		passed bool
		says   string
	}{
		{"ready", t.typed, "ok: it reached its prompt with no dialog"},
		{"turn", t.settled, "ok: it took a message, and the end of its turn was seen"},
		{"record", true, record},
		{"judge", t.judged, judge},
	} {
		if !step.passed {
			finding(step.name, "FAILED: "+t.trouble)
			break
		}
		finding(step.name, step.says)
	}
	for _, notice := range t.notices {
		finding("note", notice)
	}
}

// agentVersion asks the whole command, since its first word may be a launcher such as npx.
func agentVersion(ctx context.Context, command []string) string {
	var script strings.Builder
	for _, word := range command {
		if word == "--" {
			break
		}
		script.WriteString(text.Quote(word) + " ")
	}
	result := workspace.RunCheck(ctx, ".", script.String()+"--version", versionWithin, nil)
	if line := versionLine().FindString(result.Output); result.Passed && line != "" {
		return text.Line(line)
	}
	return "version unknown"
}

func finding(name, says string) {
	fmt.Printf("%-8s %s\n", name+":", strings.ReplaceAll(text.Clean(says), "\n", "\n         "))
}
