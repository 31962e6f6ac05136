package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit/kittest"
)

const rule = "────────"

// A bench is a profile at rest, on a session file that the test writes.
type bench struct {
	*profile
	host kittest.Host
	t    *testing.T
	path string
	now  time.Time
}

func newBench(t *testing.T, args ...string) *bench {
	b := &bench{t: t, path: filepath.Join(t.TempDir(), "the-id.jsonl"), now: time.Now()}
	b.profile = New(agent.Setup{Args: append([]string{"claude"}, args...), Dir: t.TempDir(), Host: &b.host}).(*profile)
	b.record.latest = time.Time{} // a recording is older than the run
	b.hook("start")
	b.read(0, "idle")
	b.host.Events = nil
	return b
}

func (b *bench) hook(name string) {
	_, err := b.Signal(nil, "agent/"+name, encode(object{"transcript_path": b.path}))
	kittest.Must(b.t, err)
	if !b.stopped.IsZero() {
		b.stopped = time.Unix(1, 0) // for the same reason
	}
}

func (b *bench) log(lines string) {
	f, err := os.OpenFile(b.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	kittest.Must(b.t, err)
	defer f.Close()
	fmt.Fprint(f, lines)
}

// read looks at an empty prompt, after a while and some reports.
func (b *bench) read(after time.Duration, states ...string) agent.Reading {
	b.now = b.now.Add(after)
	v := agent.View{Now: b.now, Rows: []string{rule, promptMark, rule}, Row: 1, Before: promptMark}
	for _, state := range states {
		v.Reports = append(v.Reports, agent.Report{State: state})
	}
	return b.Read(v)
}

// recorded returns two turns of the real Claude Code, less its own instructions.
func recorded(t *testing.T) (first, second string) {
	data, err := os.ReadFile("testdata/session.jsonl")
	kittest.Must(t, err)
	end := strings.Index(string(data), "turn_duration")
	end += strings.Index(string(data[end:]), "\n") + 1
	return string(data[:end]), string(data[end:])
}

func TestRecordedScreens(t *testing.T) {
	const opening = "starting, empty, draft, working, "
	for name, want := range map[string]string{
		"two-turns":   opening + "empty, draft, working, empty",
		"permission":  opening + "dialog, working, empty",
		"error":       opening + "transient, draft, working, empty",
		"silent-tool": "starting, empty, draft, empty, working, empty", // it made no reports, and its title comes late
	} {
		p := New(agent.Setup{Args: []string{"claude"}, Host: new(kittest.Host)})
		kittest.Equal(t, name+": "+kittest.Replay(t, p, "claude-"+name), name+": "+want)
	}
}

func TestTurnEndsOnceTheRecordHasCaughtUp(t *testing.T) {
	b := newBench(t)
	first, second := recorded(t)
	b.read(0, "working")
	b.hook("stop")
	kittest.Equal(t, b.read(0, "done").State, agent.Working)
	b.log(first)
	kittest.Equal(t, b.read(recordPoll), agent.Reading{State: agent.Idle, Prompt: agent.Empty})
	kittest.Equal(t, b.host.Events, []agent.Event{
		agent.Said{Role: agent.User, Text: "run the tests"},
		agent.Said{Role: agent.Assistant, Text: "I run the tests."},
		agent.Used{Tokens: 1017, Cached: 300},
		agent.Called{Name: "Bash", Args: `{"command":"echo FAIL; exit 2"}`},
		agent.Said{Role: agent.ToolResult, Text: "Exit code 2\nFAIL"},
		agent.Said{Role: agent.Assistant, Text: "They fail."},
		agent.Used{Tokens: 110},
	})

	kittest.Equal(t, b.read(0, "working", "error").State, agent.Working)
	b.log(second)
	f := b.read(recordPoll).Ending.Fault
	kittest.Equal(t, []any{f.Kind, f.Until.Unix()}, []any{fault.UsageLimit, int64(4102444800)})
}

func TestItIsReadyOnceItHasTheTools(t *testing.T) {
	for _, fetches := range []bool{true, false} {
		b, wait := newBench(t), toolsLag
		b.Tools, b.reader = true, reader{}
		kittest.Equal(t, b.read(0, "idle").State, agent.Starting)
		if fetches {
			b.hook("listed")
			b.now, wait = b.listed, adoptLag
		}
		kittest.Equal(t, b.read(wait-time.Millisecond).State, agent.Starting)
		kittest.Equal(t, b.read(time.Millisecond).State, agent.Idle)
	}
}

func TestAForkIsNotCountedAgain(t *testing.T) {
	b := newBench(t)
	first, second := recorded(t)
	b.log(first)
	b.path += "-fork"
	b.hook("start")
	b.host.Events = nil
	b.log(first + second)
	b.read(time.Second)
	kittest.Equal(t, b.host.Events, []agent.Event{agent.Said{Role: agent.User, Text: "go on"}})
}

func TestUnknownRecordIsGivenUpOnce(t *testing.T) {
	b := newBench(t)
	kittest.Equal(t, b.read(0, "working", "done").State, agent.Idle) // a command of its own, with no Stop hook
	for range 2 {
		b.read(0, "working")
		b.log(`{"kind": "something new"}` + "\n")
		b.hook("stop")
		b.read(0, "done")
		kittest.Equal(t, b.read(recordLag).State, agent.Idle)
	}
	kittest.Equal(t, b.host.Events, []agent.Event{agent.NoRecord{Why: "the agent's session record has an unknown format"}})
}

func TestPrompt(t *testing.T) {
	// In each screen, | is the cursor and ~ a rule.
	for screen, want := range map[string]agent.Prompt{
		"~\n❯\u00a0|\n~\n  ? for shortcuts":             agent.Empty,
		"~\n❯\u00a0|run the tests\n~":                   agent.Empty, // a suggestion
		"~\n❯\u00a0fix it|\n~":                          agent.Draft,
		"~\n❯\u00a0|\n  a second line\n~":               agent.Draft,
		"─── ↑ 7 more ~\n\n  the end|\n~":               agent.Draft,
		"~\n!\u00a0|\n~":                                agent.Draft,
		"~\n❯ |describe a task for a new session\n~":    agent.NoPrompt,
		"~\n  Select model\n  |❯ 1. Default\n  2. Opus": agent.NoPrompt,
		"|": agent.NoPrompt,
	} {
		screen = strings.ReplaceAll(screen, "~", rule)
		before, after, _ := strings.Cut(screen, "|")
		v := agent.View{Rows: strings.Split(before+after, "\n"), Row: strings.Count(before, "\n"), Before: before[strings.LastIndex(before, "\n")+1:]}
		v.After, _, _ = strings.Cut(after, "\n")
		if got := prompt(v); got != want {
			t.Errorf("got %d, want %d for\n%s", got, want, screen)
		}
	}
}

func TestResumeDropsTheOpening(t *testing.T) {
	b := newBench(t, "-c", "say hello", "--add-dir", "a", "b", "--session-id", "old", "--verbose")
	command := func() string {
		argv, _, err := b.Command(b.path)
		kittest.Must(t, err)
		return strings.ReplaceAll(strings.Join(argv, " "), b.Dir, "")
	}
	kittest.Equal(t, command(), "claude -c say hello --add-dir a b --session-id old --verbose --plugin-dir /claude")
	b.log("")
	kittest.Equal(t, command(), "claude --add-dir a b --verbose --plugin-dir /claude --resume the-id")
}

func TestJudge(t *testing.T) {
	b := newBench(t)
	for model, known := range map[string]bool{"auto": true, "haiku": true, "anthropic/claude-opus-5-6": true, "gpt-5": false, "openrouter/anthropic/claude-x": false} {
		complete, err := b.Judge(model)
		kittest.Equal(t, []any{model, complete != nil, err}, []any{model, known, nil})
	}
	// A failure still calls itself a success.
	failure, _ := json.Marshal(object{"type": "result", "subtype": "success", "is_error": true, "api_error_status": 401, "result": "no"})
	_, err := parseReply(string(failure), "")
	kittest.Equal(t, err, error(fault.Fault{Kind: fault.Fatal, Text: "no"}))
}
