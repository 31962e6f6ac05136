package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit/kittest"
)

// A bench shows the profile screens and session files, on a clock of its own.
type bench struct {
	*profile
	t     *testing.T
	host  *kittest.Host
	chats string
	lines []string // of a real session: a turn with a command, a refused key, and a cancelled turn
	v     agent.View
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t}
	b.profile, b.host = start(t)
	home := os.Getenv("GEMINI_CLI_HOME") + "/.gemini"
	b.chats = home + "/tmp/project/chats"
	kittest.Must(t, os.MkdirAll(b.chats, 0o700))
	here, err := syscall.Getwd()
	kittest.Must(t, err)
	kittest.Must(t, os.WriteFile(home+"/projects.json", fmt.Appendf(nil, `{"projects": {%q: "project"}}`, here), 0o600))
	data, err := os.ReadFile("testdata/session.jsonl")
	kittest.Must(t, err)
	b.lines = strings.SplitAfter(string(data), "\n")
	b.v.Now = time.Date(2026, 12, 26, 4, 23, 20, 0, time.UTC)
	b.record.restart(b.v.Now)
	return b
}

// show puts up a screen, and reads it then and after a while.
func (b *bench) show(title, screen string, wait time.Duration) agent.Reading {
	b.v.Title, b.v.Rows, b.v.Changed = title, strings.Split(screen, "\n"), b.v.Now
	began := b.Read(b.v).Began
	b.v.Now = b.v.Now.Add(wait)
	r := b.Read(b.v)
	r.Began = r.Began || began
	return r
}

// write makes the real session's file end behind the first line that holds a text.
func (b *bench) write(name, through string) {
	var content string
	for _, line := range b.lines {
		if content += line; strings.Contains(line, through) {
			break
		}
	}
	path := filepath.Join(b.chats, name+".jsonl")
	kittest.Must(b.t, os.WriteFile(path, []byte(content), 0o600))
	kittest.Must(b.t, os.Chtimes(path, b.v.Now, b.v.Now))
}

// send gets to the prompt, and has goalrun's message taken.
func (b *bench) send(message string) {
	b.show(ready, heading+empty, time.Second)
	b.v.Message, b.v.Pasted, b.v.Entered = message, b.v.Now, b.v.Now
	kittest.Equal(b.t, b.show(working, empty, 0).Began, true)
	b.v.Pasted = time.Time{}
}

func TestFirstPromptIsNotTrusted(t *testing.T) {
	b := newBench(t)
	kittest.Equal(t, b.show(ready, empty, 10*time.Second).State, agent.Starting)
	kittest.Equal(t, b.show(ready, question, 0).State, agent.InDialog)
	kittest.Equal(t, b.show(ready, heading+empty, startQuiet).State, agent.Idle)

	kittest.Equal(t, newBench(t).show(ready, empty, loadQuiet).State, agent.Idle) // its header is turned off
}

func TestResumedPromptWaitsForItsHistory(t *testing.T) {
	b := newBench(t)
	_, _, _ = b.Command("ID")
	kittest.Equal(t, b.show(ready, heading+empty, time.Second).State, agent.Starting)
	kittest.Equal(t, b.show(ready, "⠋ Resuming session..."+empty, time.Minute).State, agent.Starting)
	kittest.Equal(t, b.show(ready, empty, startQuiet).State, agent.Idle)
}

func TestRealSession(t *testing.T) {
	b := newBench(t)
	b.send("run: seq 3; touch x")
	b.write("session", `"status":"success"`)
	kittest.Equal(t, b.show(ready, empty, time.Second).State, agent.Working) // the record has no answer yet
	b.show(working, empty, 0)
	b.write("session", "Tool done.")
	kittest.Equal(t, b.show(ready, empty, 40*time.Millisecond).State, agent.Working) // a queued message may follow
	kittest.Equal(t, b.show(ready, empty, endQuiet), agent.Reading{State: agent.Idle, Prompt: agent.Empty})
	kittest.Equal(t, b.host.Events, []agent.Event{
		agent.Session{ID: "abcdefgh-1234"},
		agent.Said{Role: agent.User, Text: "run: seq 3; touch x"},
		agent.Said{Role: agent.Assistant, Text: "Running it."},
		agent.Used{Tokens: 110},
		agent.Called{Name: "run_shell_command", Args: `{"command":"seq 3; touch x"}`},
		agent.Said{Role: agent.ToolResult, Text: "<untrusted_context>\nOutput: 1\n2\n3\nProcess Group PGID: 28516\n</untrusted_context>"},
		agent.Said{Role: agent.Assistant, Text: "Tool done."},
		agent.Used{Tokens: 110},
	})

	b.write("session", "This request failed") // too quick for the title to show
	r := b.show(ready, empty, endQuiet)
	kittest.Equal(t, []any{r.Began, r.State, r.Ending.Fault.Kind}, []any{true, agent.Idle, fault.Fatal})

	b.write("session", "step:reset")
	b.show(working, empty, time.Second)
	b.v.Keyed = b.v.Now
	b.write("session", "Request cancelled")
	kittest.Equal(t, b.show(ready, empty, endQuiet).Ending, agent.Settled{Interrupted: true})
}

func TestAnotherSessionIsNotTakenForTheRecord(t *testing.T) {
	b := newBench(t)
	b.send("a message that no session holds")
	b.write("another", "Tool done.")
	kittest.Equal(t, b.show(ready, empty, doubt).State, agent.Idle)
	kittest.Equal(t, b.host.Events, []agent.Event{agent.NoRecord{Why: "the agent's session record is missing"}})
}

func TestQuotaDialogEndsTheTurn(t *testing.T) {
	b := newBench(t)
	b.send("work")
	r := b.show(working, quota, time.Minute)
	kittest.Equal(t, []any{r.State, r.Prompt, r.Stuck, r.Ending.Fault.Kind}, []any{agent.Idle, agent.NoPrompt, true, fault.UsageLimit})

	b.v.Escaped = b.v.Now
	b.show(ready, quota, time.Second)
	kittest.Equal(t, b.host.Events, []agent.Event{agent.Escape{}})
}

func TestOwnCommandIsNoTurnAndItsPickerNoDialog(t *testing.T) {
	b := newBench(t)
	b.show(ready, heading+empty, time.Second)
	b.v.Keyed = b.v.Now.Add(time.Millisecond)
	for _, r := range []agent.Reading{b.show(working, empty, time.Second), b.show(ready, question, time.Minute)} {
		kittest.Equal(t, []any{r.State, r.Prompt, r.Began}, []any{agent.Idle, agent.NoPrompt, false})
	}
}
