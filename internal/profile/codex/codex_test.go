package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
)

const id = "01a2b009-d407-7063-acd0-1c9ea16e6ce0"

// A bench is a profile on a rollout that this process holds open, as Codex would.
type bench struct {
	agent.Host
	t       *testing.T
	profile agent.Profile
	rollout *os.File
	now     time.Time
	events  []agent.Event
}

func newBench(t *testing.T, args ...string) *bench {
	f, err := os.Create(filepath.Join(t.TempDir(), "rollout-2026-12-26T01-49-23-"+id+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	b := &bench{t: t, rollout: f, now: time.Now()}
	b.profile = New(agent.Setup{Args: append([]string{"codex"}, args...), Host: b})
	b.command("")
	return b
}

func (b *bench) Post(e agent.Event) {
	if _, ok := e.(agent.Session); !ok {
		b.events = append(b.events, e)
	}
}

func (b *bench) command(session string) string {
	argv, _, err := b.profile.Command(session)
	if err != nil {
		return err.Error()
	}
	return strings.Replace(strings.Join(argv, " "), "--disable goals -c notice.hide_rate_limit_model_nudge=true", "OURS", 1)
}

func (b *bench) log(kind string, payloads ...string) {
	for _, payload := range payloads {
		fmt.Fprintf(b.rollout, `{"timestamp":%q,"type":%q,"payload":%s}`+"\n", time.Now().Format(time.RFC3339Nano), kind, payload)
	}
}

// read looks, a second later, at an empty prompt under the rows.
func (b *bench) read(states string, rows ...string) agent.Reading {
	return b.see(states, agent.View{Rows: append(rows, "", "› "+placeholder), Row: len(rows) + 1, Col: 2, Before: "› ", CursorVisible: true})
}

func (b *bench) see(states string, v agent.View) agent.Reading {
	b.now = b.now.Add(time.Second)
	v.Now, v.Pid = b.now, os.Getpid()
	for state := range strings.FieldsSeq(states) {
		v.Reports = append(v.Reports, agent.Report{State: state})
	}
	return b.profile.Read(v)
}

func (b *bench) equal(got, want any) {
	b.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	started  = `{"type":"task_started"}`
	answer   = `{"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":"Hi"}]}}`
	complete = `{"type":"task_complete","last_agent_message":"Hi"}`
)

func TestCommand(t *testing.T) {
	for given, want := range map[string]string{
		"":                               "codex OURS --no-daemon resume " + id,
		"--search hello -m m":            "codex --search -m m OURS --no-daemon resume " + id,
		"-s read-only resume --last":     "codex -s read-only OURS --no-daemon resume " + id,
		"fork other -i a b --no-daemon":  "codex --no-daemon OURS resume " + id,
		"--remote unix:// -c a=b -- -hi": "codex --remote unix:// -c a=b OURS resume " + id,
		"exec hello":                     "goalrun drives the interactive codex: leave out `exec`",
	} {
		b := newBench(t, strings.Fields(given)...)
		b.equal(b.command(b.rollout.Name()), want)
	}
	b := newBench(t, "hello")
	b.equal(b.command("/gone/"+filepath.Base(b.rollout.Name())), "codex hello OURS --no-daemon")
}

func TestTurnEndsOnceTheRolloutHasCaughtUp(t *testing.T) {
	b := newBench(t)
	fmt.Fprintf(b.rollout, `{"timestamp":"2020-01-01T00:00:00Z","type":"event_msg","payload":%s}`+"\n", answer)
	b.equal(b.read("").State, agent.Starting)
	b.equal(b.read("idle working done").State, agent.Working)
	b.log("event_msg", started, answer, complete)
	b.equal(b.read("").State, agent.Idle)
	b.equal(b.events, []agent.Event{agent.Said{Role: agent.Assistant, Text: "Hi"}})
}

func TestWhatRanOutranksWhatTheScriptPrinted(t *testing.T) {
	b := newBench(t)
	const call, output = `{"type":"custom_tool_call","call_id":"a","name":"exec","input":"js"}`,
		`{"type":"custom_tool_call_output","call_id":"a","output":[{"text":"all pass"}]}`
	b.log("response_item", call)
	b.log("event_msg", `{"type":"item_completed","item":{"type":"CommandExecution","command":["sh","-lc","make"],`+
		`"status":"failed","aggregated_output":"FAIL\n","exit_code":2}}`)
	b.log("response_item", output, call, output)
	b.read("working")
	b.equal(b.events, []agent.Event{
		agent.Called{Name: "shell", Args: `{"command":"make"}`}, agent.Said{Role: agent.ToolResult, Text: "FAIL\n(failed, exit code 2)"},
		agent.Called{Name: "exec", Args: `"js"`}, agent.Said{Role: agent.ToolResult, Text: "all pass"},
	})
}

func TestUnknownFormatIsSaidOnceAndErrorsAreStillRead(t *testing.T) {
	for _, lines := range [][]string{{`{"type":"new"}`}, {started, `{"type":"new"}`, complete}} {
		b := newBench(t)
		b.log("event_msg", lines...)
		for r := b.read("working done"); r.State != agent.Idle; {
			r = b.read("")
		}
		b.equal(b.read("working error idle", "■ old").State, agent.Working) // the error is not drawn yet
		r := b.read("", "■ old", "", "■ Quota exceeded. Check", "your plan.")
		b.equal(r.Ending.Fault, &fault.Fault{Kind: fault.Fatal, Text: "Quota exceeded. Check your plan."})
		b.equal(b.events, []agent.Event{agent.NoRecord{Why: "the agent's session record has an unknown format"}})
	}
}

func TestAMenuIsADialogUnlessThePersonOpenedIt(t *testing.T) {
	b := newBench(t)
	b.read("idle")
	menu := agent.View{Rows: []string{"› 1. Yes"}, Col: 2, Before: "› ", Changed: b.now}
	b.equal(b.see("", menu).State, agent.Idle)
	b.equal(b.see("", menu).State, agent.InDialog)
	menu.Keyed = menu.Changed
	b.equal(b.see("", menu), agent.Reading{State: agent.Idle, Prompt: agent.NoPrompt})
}

func TestADialogCountsOnceItIsDrawn(t *testing.T) {
	b := newBench(t)
	b.equal(b.read("working blocked").State, agent.Working)
	b.equal(b.see("", agent.View{Rows: []string{"› 1. Yes"}}).State, agent.InDialog)
	b.equal(b.read("working").State, agent.Working)

	states := []agent.State{b.read("blocked").State, b.read("").State, b.read("").State, b.read("").State}
	b.equal(states, []agent.State{agent.Working, agent.Working, agent.Working, agent.InDialog})
}
