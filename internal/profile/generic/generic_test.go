package generic

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit/kittest"
)

const (
	idle = time.Second
	long = patience * idle
	cols = 60
)

var line = strings.Repeat("─", cols) + "\n"

// A bench shows the profile screens, on a clock of its own.
type bench struct {
	agent.Profile
	v     agent.View
	child bool
}

func newBench(t *testing.T, setup agent.Setup) *bench {
	setup.Idle = idle
	b := &bench{Profile: New(setup)}
	_, _, err := b.Command("")
	kittest.Must(t, err)
	b.v = agent.View{Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Cols: cols, CursorVisible: true, Spawned: func() bool { return b.child }}
	return b
}

// show puts up a screen, with the cursor at its end, and reads it after a while.
func (b *bench) show(screen string, wait time.Duration) agent.Reading {
	v := &b.v
	v.Now = v.Now.Add(time.Millisecond)
	v.Rows, v.Changed = strings.Split(screen, "\n"), v.Now
	v.Row = len(v.Rows) - 1
	v.Before = v.Rows[v.Row]
	b.Read(*v)
	v.Now, v.Reports = v.Now.Add(wait), nil
	return b.Read(*v)
}

// send gets to a prompt, and submits a message there.
func (b *bench) send(prompt, message string) *bench {
	b.show(prompt, long)
	b.v.Message, b.v.Entered = message, b.v.Now
	return b
}

func describe(r agent.Reading) string {
	if r.State == agent.Idle {
		return [...]string{agent.NoPrompt: "elsewhere", agent.Empty: "empty", agent.Draft: "draft"}[r.Prompt]
	}
	return [...]string{agent.Starting: "starting", agent.Working: "working", agent.InDialog: "dialog"}[r.State]
}

func TestStart(t *testing.T) {
	for _, c := range []struct {
		screen string
		still  time.Duration
		want   string
	}{
		{">>> ", idle / 2, "starting"},
		{">>> ", idle, "empty"},
		{"Loading...", long - 1, "starting"},
		{"Welcome\n", long - 1, "starting"},
		{"Welcome\n", long, "empty"},
		{"No git repo found, create one? (Y)es/(N)o [Yes]: ", idle, "dialog"},
		{"Enter passphrase for key: ", idle, "dialog"},
		{"Trust this folder?\n❯ 1. Yes\n  2. No\n", idle, "dialog"},
		{"Press Enter to continue\n", idle, "dialog"},
	} {
		kittest.Equal(t, c.screen+describe(newBench(t, agent.Setup{}).show(c.screen, c.still)), c.screen+c.want)
	}
}

func TestTurn(t *testing.T) {
	for name, c := range map[string]struct {
		prompt, screen string
		still          time.Duration
		child          bool
		want           string
	}{
		"at the prompt":              {"> ", "Done.\n> ", idle, false, "empty"},
		"only just at the prompt":    {"> ", "Done.\n> ", idle / 2, false, "working"},
		"a prompt that counts":       {"In [9]: ", "Done.\nIn [10]: ", idle, false, "empty"},
		"a server left running":      {"> ", "Started.\n> ", idle, true, "empty"},
		"a question in prose":        {"> ", "Shall I continue? (yes/no)\n> ", idle, false, "empty"},
		"silent":                     {"> ", "Thinking\n", long - 1, false, "working"},
		"silent for long":            {"> ", "Thinking\n", long, false, "elsewhere"},
		"silent, with a child":       {"> ", "Testing\n", time.Hour, true, "working"},
		"waiting to retry":           {"> ", "Retrying in 32.0 seconds...\n", 32 * time.Second, false, "working"},
		"a retry that never came":    {"> ", "Retrying in 32.0 seconds...\n", 32*time.Second + long, false, "elsewhere"},
		"a child's question":         {"> ", "Overwrite? [y/N] ", idle, true, "dialog"},
		"aider's question":           {"diff> ", "Run shell command? (Y)es/(N)o/(D)on't ask again [Yes]: ", idle, false, "dialog"},
		"a question like the prompt": {"> ", "Really? > ", long, false, "dialog"},
		"a prompt of the family":     {"~$ ", "~/src$ ", long, false, "empty"},
		"a late first prompt":        {"", "Done.\ndiff> ", long, false, "empty"},
		"no prompt at all":           {"", "Done.\n", long, false, "empty"},
		"another program's prompt":   {"$ ", ">>> ", long, false, "elsewhere"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, agent.Setup{}).send(c.prompt, "work")
			b.child = c.child
			kittest.Equal(t, describe(b.show(c.screen, c.still)), c.want)
		})
	}
}

func TestQuestionThatTheMessageQuotes(t *testing.T) {
	const message = "if it asks Overwrite? [y/N] then tell me: shall I go on?"
	b := newBench(t, agent.Setup{}).send("> ", message)
	kittest.Equal(t, describe(b.show("Sent\n"+message, idle)), "working")
	kittest.Equal(t, describe(b.show("Overwrite? [y/N] ", idle)), "dialog")
}

func TestSettlePromptIsNotFooledByTheMessage(t *testing.T) {
	b := newBench(t, agent.Setup{SettlePrompt: regexp.MustCompile(`% $`)}).send("% ", "raise it by 5% ")
	kittest.Equal(t, describe(b.show("% raise it by 5% ", frameQuiet)), "working")
	kittest.Equal(t, describe(b.show("Raised.\n% ", frameQuiet)), "empty")
}

func TestReportsOutrankTheScreen(t *testing.T) {
	b := newBench(t, agent.Setup{}).send("> ", "work")
	for _, step := range []struct {
		report agent.Report
		still  time.Duration
		want   string
	}{
		{agent.Report{State: "working"}, time.Hour, "working"},
		{agent.Report{State: "blocked", ID: "tool"}, 0, "dialog"},
		{agent.Report{State: "done", ID: "tool"}, time.Hour, "working"},
		{agent.Report{State: "done"}, frameQuiet, "empty"},
	} {
		b.v.Reports = []agent.Report{step.report}
		kittest.Equal(t, describe(b.show("> ", step.still)), step.want)
	}
}

func TestEnding(t *testing.T) {
	const message = "explain this line: API Error: 429 rate limit"
	for name, c := range map[string]struct {
		screen string
		want   fault.Kind
	}{
		"a banner":             {"API Error: 500 overloaded\n\n", fault.Transient},
		"the user's pattern":   {"~~ hiccup\n", fault.Transient},
		"wrapped in a word":    {"API Error: the request has been refused with an invalid API \nkey\n", fault.Fatal},
		"wrapped at a word":    {"litellm.RateLimitError: OpenAIException - You have hit\nyour-usage-limit\n", fault.UsageLimit},
		"after a wide line":    {strings.Repeat("x", cols) + "\nAPI Error: 500 overloaded\n", fault.Transient},
		"with advice":          {" ░litellm.InternalServerError: an error\nThe API provider's servers are down or overloaded.\n\n" + line, fault.Transient},
		"above a list":         {"litellm.AuthenticationError: bad key\n\n" + line + "notes.md  main.go\n", fault.Fatal},
		"recovered":            {"API Error: 500 overloaded\nAll is done.\n", ""},
		"recovered, and ruled": {"litellm.Timeout: late\nRetrying in 1 s\n\nAll is done.\n" + line, ""},
		"above an older rule":  {"API Error: 500 overloaded\n" + line + "> again\n\nAll is done.\n", ""},
		"prose":                {"I fixed the 429 rate limit error.\n", ""},
		"a failing test":       {"Error: expected status 500 in api.test.ts\n", ""},
		"the message's echo":   {"API Error: 429 rate limit\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, agent.Setup{ErrorPattern: regexp.MustCompile(`^~~`)}).send("> ", message)
			r := b.show(c.screen+"> ", idle)
			var got fault.Kind
			if r.Ending.Fault != nil {
				got = r.Ending.Fault.Kind
			}
			kittest.Equal(t, []any{r.State, got}, []any{agent.Idle, c.want})
		})
	}
}
