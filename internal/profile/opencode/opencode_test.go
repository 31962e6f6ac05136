package opencode

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit/kittest"
)

const (
	mode  = "  ┃  Build · demo mock"
	empty = "\n  ┃\n  ┃  |\n  ┃\n" + mode
	busy  = empty + "\n  ╹▀▀▀\n   ■⬝⬝  esc interrupt"
)

// view makes a View of a screen on which | is the cursor.
func view(screen string) agent.View {
	before, after, visible := strings.Cut(screen, "|")
	return agent.View{
		Rows: strings.Split(before+after, "\n"), Row: strings.Count(before, "\n"),
		Before: before[strings.LastIndex(before, "\n")+1:], CursorVisible: visible,
	}
}

// A bench is a profile whose plug-in has started.
type bench struct {
	*profile
	host kittest.Host
	t    *testing.T
	now  time.Time
}

func newBench(t *testing.T, args ...string) *bench {
	t.Setenv(configVar, "")
	b := &bench{t: t, now: time.Now()}
	b.profile = New(agent.Setup{Args: append([]string{"opencode"}, args...), Dir: t.TempDir(), Host: &b.host}).(*profile)
	b.send("start", `"models": ["mock/demo"]`)
	return b
}

// send signals for the main session. A later field outranks an earlier one.
func (b *bench) send(name, fields string) {
	_, err := b.Signal(nil, "agent/"+name, []byte(`{"pid": 1, "sessionID": "main", `+fields+`}`))
	kittest.Must(b.t, err)
}

func (b *bench) goes(status string) { b.send("session.status", `"status": {"type": "`+status+`"}`) }

func (b *bench) read(after time.Duration, screen string) agent.Reading {
	b.now = b.now.Add(after)
	v := view(screen)
	v.Now = b.now
	return b.Read(v)
}

// The recordings were made without the plug-in.
func TestRecordedScreens(t *testing.T) {
	const opening = "starting, empty, draft, empty, working, "
	for name, want := range map[string]string{
		"permission":    opening + "dialog, working, empty",
		"long-question": opening + "empty, draft, empty, working, dialog, working, empty",
		"rate-limit":    opening + "empty",
	} {
		p := New(agent.Setup{Args: []string{"opencode", "--pure"}, Host: new(kittest.Host)})
		kittest.Equal(t, name+": "+kittest.Replay(t, p, "opencode-"+name), name+": "+want)
	}
}

func TestPrompt(t *testing.T) {
	for screen, want := range map[string]agent.Prompt{
		empty: agent.Empty,
		strings.Replace(empty, "|", "|Ask anything…", 1):                              agent.Empty,
		strings.Replace(empty, "|", "|"+strings.Repeat(" ", 80)+"Context", 1):         agent.Empty, // a side bar
		strings.Replace(empty, "|", "|a draft", 1):                                    agent.Draft,
		strings.Replace(empty, "|", "a draft\n  ┃\n  ┃  |", 1):                        agent.Draft,
		strings.Replace(empty, "Build · demo mock", "Shell", 1):                       agent.Draft,
		"  ┃\n  ┃  a message     |Search\n  ┃\n" + strings.Replace(empty, "|", "", 1): agent.NoPrompt,
		"  ┃  1. Red\n  ┃  |\n  ┃\n  ┃  enter submit  esc dismiss\n  ┃":               agent.NoPrompt,
		strings.Replace(empty, "|", "", 1):                                            agent.NoPrompt,
	} {
		if got := prompt(view(screen)); got != want {
			t.Errorf("got %d, want %d for\n%s", got, want, screen)
		}
	}
}

func TestEachPartCountsOnce(t *testing.T) {
	b := newBench(t)
	const step = `"part": {"id": "%s", "type": "step-finish", "tokens": {"input": 100, "output": 10, "reasoning": 5, "cache": {"read": 30, "write": 2}}}`
	b.send("message.part.updated", fmt.Sprintf(step, "copied by a fork"))
	b.goes("busy")
	b.send("message.part.updated", fmt.Sprintf(step, "new"))
	b.send("message.part.updated", fmt.Sprintf(step, "new"))
	b.send("message.part.updated", fmt.Sprintf(step, "of an opencode that the agent runs")+`, "pid": 2`)
	b.send("message.part.updated", `"part": {"id": "pruned", "type": "tool", "state": {"status": "completed", "time": {"compacted": 1}}}`)
	kittest.Equal(t, b.host.Events, []agent.Event{agent.Used{Tokens: 117, Cached: 30}})
}

func TestOnlyALongRetryIsALimit(t *testing.T) {
	for _, c := range []struct {
		message string
		wait    time.Duration
		want    agent.State
	}{
		{"usage limit reached", time.Minute, agent.Idle},
		{"usage limit reached", time.Second, agent.Working},
		{"overloaded", time.Minute, agent.Working},
		{"too many requests", time.Hour, agent.Idle},
	} {
		b, next := newBench(t), time.Now().Add(c.wait).Truncate(time.Millisecond)
		b.send("session.status", fmt.Sprintf(`"status": {"type": "retry", "message": %q, "next": %d}`, c.message, next.UnixMilli()))
		r := b.read(0, busy)
		if kittest.Equal(t, r.State, c.want); c.want == agent.Idle {
			kittest.Equal(t, r.Ending.Fault, &fault.Fault{Kind: fault.UsageLimit, Text: c.message, Until: next})
		}
		b.goes("busy")
		kittest.Equal(t, b.read(0, busy), agent.Reading{State: agent.Working, Prompt: agent.Empty})
	}
}

func TestFallsBackToTheScreenOnce(t *testing.T) {
	b := newBench(t)
	b.read(0, busy)
	kittest.Equal(t, len(b.host.Events), 0)
	kittest.Equal(t, b.read(pluginLag, busy).State, agent.Working)
	kittest.Equal(t, b.read(pluginLag, empty).State, agent.Idle)
	kittest.Equal(t, len(b.host.Events), 1)

	b = newBench(t)
	b.send("message", `"text": "work"`)
	b.goes("busy")
	b.read(0, busy)
	b.send("message.part.updated", `"part": {"type": "something new"}`)
	b.goes("idle")
	b.read(0, empty)
	kittest.Equal(t, b.host.Events[2:], []agent.Event{agent.NoRecord{Why: "opencode's events have an unknown format"}})
}

func TestJudgeKnowsItsModels(t *testing.T) {
	b := newBench(t)
	for model, known := range map[string]bool{"auto": true, "demo": true, "mock/demo": true, "other/demo": false} {
		complete, err := b.Judge(model)
		kittest.Equal(t, []any{model, complete != nil, err}, []any{model, known, nil})
	}
}

func TestCommandAddsNoPortAndDropsTheOpening(t *testing.T) {
	b := newBench(t, "-c", "--prompt", "hello", "--auto", "folder")
	for session, want := range map[string]string{"": "opencode -c --prompt hello --auto folder", "ses_1": "opencode --auto folder --session ses_1"} {
		argv, _, err := b.Command(session)
		kittest.Equal(t, []any{strings.Join(argv, " "), err}, []any{want, nil})
	}
	t.Setenv(configVar, "{ /* a comment */ }")
	_, _, err := b.Command("")
	kittest.Equal(t, strings.Contains(fmt.Sprint(err), "move it to a file"), true)
}
