package kit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/proc"
	"goalrun/judge"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestResumingDropsTheOpeningAndKeepsTheRest(t *testing.T) {
	syntax := Syntax{Names: []string{"tool", "tool-cli"}, Switches: []string{"-c", "-v"}, Lists: []string{"--dirs"}}
	for given, want := range map[string]string{
		"tool":                              "tool|--new",
		"/bin/tool|fix it|-v":               "/bin/tool|-v|--new",
		"tool|-c|hello|--model|m":           "tool|--model|m|--new",
		"tool|--resume|id|--model=m|hello":  "tool|--model=m|--new",
		"tool|--resume|--dirs|a|b|-v|hello": "tool|--dirs|a|b|-v|--new",
		"tool|--rules|- be brief|--|-x":     "tool|--rules|- be brief|--new",
		"npx|-y|@maker/tool-cli@2|hello":    "npx|-y|@maker/tool-cli@2|--new",
		"node|cli.js|hello":                 "node|cli.js|--new",
		"wrapper|hello|-v":                  "wrapper|-v|--new",
	} {
		argv := strings.Split(given, "|")
		line := syntax.Parse(argv)
		equal(t, strings.Join(line.Without("", "-c", "--resume").Argv("--new"), "|"), want)
		equal(t, line.Argv(), argv)
	}
	line := syntax.Parse(strings.Fields("tool one -m a --model=b -v -- two"))
	equal(t, line.Values(""), []string{"one", "two"})
	equal(t, line.Value("-m", "--model"), "b")
	equal(t, []bool{line.Has("-v"), line.Has("-c")}, []bool{true, false})
	equal(t, line.Only("-m").Argv("-p"), strings.Fields("tool -m a -p"))
	equal(t, line.Without("-m", "--model").Argv("-p"), strings.Fields("tool one -v -p -- two"))
}

func TestStatus(t *testing.T) {
	var s Status
	take := func(reports ...agent.Report) []bool {
		return []bool{s.Take(agent.View{Reports: reports}), s.Dialog()}
	}
	equal(t, take(agent.Report{State: "working"}, agent.Report{State: "done"}), []bool{true, false})
	equal(t, take(agent.Report{State: "working", ID: "task"}), []bool{false, false})
	equal(t, take(agent.Report{State: "blocked", ID: "trust"}), []bool{false, true})
	equal(t, take(agent.Report{State: "clear", ID: "trust"}), []bool{false, false})
	equal(t, take(agent.Report{State: "blocked", Kind: "auth"}), []bool{false, false})
	equal(t, take(agent.Report{State: "blocked"}), []bool{false, true})
}

func TestRecordGivesEachWholeLineOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "session.jsonl")
	var posted []agent.Event
	r := Record{Post: func(e agent.Event) { posted = append(posted, e) }}
	add := func(s string) (lines []string) {
		f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if _, err := f.WriteString(s); err != nil {
			t.Fatal(err)
		}
		r.Drain(func(line []byte) bool {
			lines = append(lines, strings.TrimSpace(string(line)))
			return line[0] != '?'
		})
		return lines
	}
	add("old\n")
	r.Follow(path, true)
	equal(t, add("a\nb"), []string{"a"})
	r.Follow(path, true)
	equal(t, add("c\n"+strings.Repeat("x", maxLine)+"\nd\n"), []string{"bc", "d"})
	r.Verify()
	equal(t, len(posted), 0)

	equal(t, add("?\n"), []string{"?"})
	r.Verify()
	r.Verify()
	equal(t, posted, []agent.Event{agent.NoRecord{Why: "the agent's session record has an unknown format"}})
	equal(t, len(add("e\n")), 0)
}

func shell(t *testing.T, script string) OneShot {
	return OneShot{
		Dir: t.TempDir(),
		Call: func(_, system, prompt string) (Call, error) {
			return Call{Argv: []string{"sh", "-c", script}, Env: []string{"RULES=" + system}, Stdin: prompt}, nil
		},
		Parse: func(stdout, _ string) (judge.Reply, error) {
			if stdout == "" {
				return judge.Reply{}, ErrNoAnswer
			}
			return judge.Reply{Text: stdout}, nil
		},
	}
}

func TestOneShotIsCutOffFromTheRun(t *testing.T) {
	t.Setenv("GOALRUN_SOCKET", "socket")
	t.Setenv("GOALRUN_RUN", "run")
	reply, err := shell(t, `echo "$RULES $(cat) ${PWD##*/} $GOALRUN_SOCKET$GOALRUN_RUN"`).Complete(t.Context(), "rules", "evidence")
	equal(t, []any{reply.Text, err}, []any{"rules evidence scratch \n", nil})
}

func TestOneShotClassifiesAFailure(t *testing.T) {
	_, err := shell(t, `echo "invalid API key" >&2; exit 1`).Complete(t.Context(), "", "")
	equal(t, err, error(fault.Fault{Kind: fault.Fatal, Text: "the agent gave no answer as a judge (exit status 1): invalid API key"}))
}

func TestOneShotEndsWithItsContext(t *testing.T) {
	o := shell(t, `sleep 600 & echo $! > pid.new; mv pid.new pid; wait`)
	ctx, cancel := context.WithCancel(t.Context())
	child := make(chan int, 1)
	go func() {
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if data, err := os.ReadFile(filepath.Join(o.Dir, "scratch", "pid")); err == nil {
				pid, _ := strconv.Atoi(strings.TrimSpace(string(data)))
				child <- pid
				return
			}
		}
	}()
	if _, err := o.Complete(ctx, "", ""); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the context's error", err)
	}
	if pid := <-child; proc.Descendants(1).Has(pid) {
		t.Errorf("process %d outlived the call", pid)
	}
}
