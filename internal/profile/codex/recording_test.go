package codex

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/screen"
)

var reportedState = regexp.MustCompile(`^7501;state=(\w+)`)

// replay shows the profile a recording of the real Codex, read by read, and
// lists the changes in what it makes of it. No rollout goes with a recording.
func replay(t *testing.T, name string) (story []string) {
	f, err := os.Open("../../screen/testdata/codex-" + name + ".cast.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	b, in := newBench(t), json.NewDecoder(unzipped)
	b.rollout.Close()
	b.profile.(*profile).record.lost = true
	var v agent.View
	s := screen.New(100, 30, screen.Hooks{OSC: func(payload string) {
		if m := reportedState.FindStringSubmatch(payload); m != nil {
			v.Reports = append(v.Reports, agent.Report{State: m[1]})
		}
	}})
	look := func(now time.Time) {
		v.Now = now
		r := b.profile.Read(v)
		v.Reports = nil
		if r.Ending.Fault != nil {
			story = append(story, string(r.Ending.Fault.Kind)+": "+r.Ending.Fault.Text)
		}
		story = append(story, map[agent.State]string{
			agent.Starting: "starting", agent.Working: "working", agent.InDialog: "dialog",
			agent.Idle: map[agent.Prompt]string{agent.Empty: "empty", agent.Draft: "draft"}[r.Prompt],
		}[r.State])
	}
	for in.More() {
		var line any
		if err := in.Decode(&line); err != nil {
			t.Fatal(err)
		}
		if event, _ := line.([]any); event != nil && event[1] == "o" {
			now := b.now.Add(time.Duration(event[0].(float64) * float64(time.Second)))
			look(now) // at the end of the pause before it
			fmt.Fprint(s, event[2])
			v.Rows, v.Changed, v.CursorVisible = s.Rows(), now, s.CursorVisible()
			v.Col, v.Row = s.Cursor()
			v.Before, v.After = s.CursorLine()
			look(now)
		}
	}
	look(v.Now.Add(time.Second))
	// A frame that is half drawn has no prompt.
	return slices.Compact(slices.DeleteFunc(story, func(step string) bool { return step == "" }))
}

func TestRecordedScreens(t *testing.T) {
	const opening = "starting, empty, draft, working, "
	for name, want := range map[string]string{
		"two-turns":   opening + "empty, draft, working, empty",
		"silent-tool": opening + "empty",
		"permission":  opening + "dialog, working, empty",
		"error":       opening + "transient: We’re currently experiencing high demand, which may cause temporary errors., empty, draft, working, empty",
	} {
		if got := strings.Join(replay(t, name), ", "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// testdata/rollout.jsonl is two turns of the real Codex, less its own instructions.
func TestRecordedRollout(t *testing.T) {
	recorded, err := os.ReadFile("testdata/rollout.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t)
	b.profile.(*profile).record.since = time.Time{}
	var endings []agent.Settled
	for line := range strings.Lines(string(recorded)) {
		fmt.Fprint(b.rollout, line)
		if b.read("working"); strings.Contains(line, `"task_complete"`) {
			endings = append(endings, b.read("done").Ending)
		}
	}

	used := agent.Used{Tokens: 110}
	b.equal(b.events[:len(b.events)-1], []agent.Event{
		agent.Said{Role: agent.User, Text: "write notes.md"},
		agent.Said{Role: agent.Assistant, Text: "I run the tests."},
		agent.Used{Tokens: 1017, Cached: 300},
		agent.Called{Name: "shell", Args: `{"command":"echo FAIL; exit 2"}`},
		agent.Said{Role: agent.ToolResult, Text: "FAIL\n(failed, exit code 2)"},
		used,
		agent.Called{Name: "apply_patch", Args: `{"/box/project/notes.md":{"type":"add","content":"hi\n"}}`},
		agent.Said{Role: agent.ToolResult, Text: "Success. Updated the following files:\nA notes.md\n(completed)"},
		used,
		agent.Called{Name: "mcp__goalrun__update_goal", Args: `{"status":"complete"}`},
		agent.Said{Role: agent.ToolResult, Text: "Your claim is recorded, and will be verified when your turn ends. End your turn now."},
		agent.Said{Role: agent.Assistant, Text: "It is written."},
		used,
	})
	b.equal(endings[0], agent.Settled{})
	b.equal([]any{endings[1].Fault.Kind, endings[1].Fault.Until.Unix()}, []any{fault.UsageLimit, int64(4102444800)})
}
