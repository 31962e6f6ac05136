package plan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	goal   = "Notes can be saved and listed"
	exit   = "go test ./... -run 'Note|List'"
	route  = "\n## Route\n\n1. Storage\n   Goal: a store\n   Exit: `go test ./store`\n"
	sample = "Goal: " + goal + "\nExit: `" + exit + "`\n" + route
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.md")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func encoded(t *testing.T, e encoding.Encoding, s string) string {
	t.Helper()
	s, err := e.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// check reads content as a plan file, and compares all but its Head.
func check(t *testing.T, content string, want Plan) {
	t.Helper()
	got, err := Read(write(t, content), "")
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	got.Head = nil
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%q (-want +got):\n%s", content, diff)
	}
}

func TestFormsReadAlike(t *testing.T) {
	layouts := map[string]string{
		"plain":            "Goal: G\nExit: `X`\n",
		"title":            "# Note taking\n\nWritten after a look at the code.\n\nGoal: G\nExit: `X`\n",
		"title with label": "# Goal: notes\n\nGoal: G\nExit: `X`\n",
		"bold":             "**Goal:** G\n**Exit:** `X`\n",
		"bold name":        "**Goal**: G\n\n__Exit__: `X`\n",
		"bold line":        "**Goal: G**\n**Exit: `X`**\n",
		"lower case":       "goal: G\nexit: `X`\n",
		"upper case":       "GOAL : G\nEXIT : `X`\n",
		"chinese":          "目标：G\n出口：`X`\n",
		"chinese bold":     "- **目标**：G\n- **出口：** `X`。\n",
		"traditional":      "目標: G\n出口命令: `X`\n",
		"list":             "- Goal: G\n- Exit: `X`\n",
		"numbered":         "1. Goal: G\n2. Exit: `X`\n",
		"quoted":           "> Goal: G\n> Exit: `X`\n",
		"indented":         "\n\n\tGoal:\tG  \n    Exit:\u00a0`X`  \n",
		"headings":         "## Goal\n\nG\n\n## Exit\n\n`X`\n",
		"heading lines":    "# Goal: G\n## Exit: `X`\n",
		"underlined":       "Goal\n====\nG\n\nExit\n----\n`X`\n",
		"emoji":            "🎯 Goal: G\n✔\ufe0f Exit: `X`\n",
		"fenced exit":      "Goal: G\nExit:\n```sh\n$ X\n```\n",
		"all fenced":       "```\nGoal: G\nExit: `X`\n```\n",
		"two backticks":    "Goal: G\nExit: `` X ``\n",
		"exit first":       "Exit: `X`\nGoal: G\n",
		"front matter":     "---\ngoal: draft\n---\nGoal: G\nExit: `X`\n",
		"between rules":    "---\nGoal: G\nExit: `X`\n---\n",
		"example above":    "```\nGoal: example\nExit: `true`\n```\nGoal: G\nExit: `X`\n",
		"comment above":    "<!--\nGoal: old\nExit: `true`\n-->\nGoal: G\nExit: `X`\n",
		"zero width":       "Go\u200bal: G\nExit: `\u202eX`\n",
		"wrapped goal":     "Goal: Notes can be saved\nand listed\nExit: `X`\n",
	}
	want := Plan{Goal: goal, Exit: exit, Command: true}
	fill := strings.NewReplacer("Goal", "Goal", "GOAL", "GOAL", "Go\u200b", "Go\u200b", "EXIT", "EXIT", "G", goal, "X", exit)
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			alone := fill.Replace(layout)
			check(t, strings.TrimSpace(alone), want)
			if name != "all fenced" {
				alone += route
			}
			for _, content := range []string{
				alone,
				"\ufeff" + alone,
				strings.ReplaceAll(alone, "\n", "\r\n"),
				strings.ReplaceAll(alone, "\n", "\r"),
				encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(alone, "\n", "\r\n")),
				encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), alone),
			} {
				check(t, content, want)
			}
		})
	}
}

func TestOnlyOneCommandInBackticksIsRun(t *testing.T) {
	long := "`" + strings.Repeat("x", maxCommand+1) + "`"
	for lines, want := range map[string]string{
		"":                                   "",
		"Exit:":                              "",
		"Exit: test passes":                  "test passes",
		"Exit: go test ./...":                "go test ./...",
		"Exit: `make` passes":                "`make` passes",
		"Exit: `make` and `make lint`":       "`make` and `make lint`",
		"Exit: `make`\nand `make lint`":      "`make` and `make lint`",
		"Exit:\n- `make`\n- `make lint`":     "`make` - `make lint`",
		"Exit: `make`\nExit: `make lint`":    "`make`; `make lint`",
		"Exit:\n```\nfalse\ntrue\n```":       "false\ntrue",
		"Exit:\n```\nmake":                   "make",
		"Exit: `make":                        "`make",
		"Exit: `# nothing`":                  "`# nothing`",
		"Exit: `<the exact command>`":        "`<the exact command>`",
		"Exit: " + long:                      long,
		"## Stage 1\nGoal: a\nExit: `stage`": "`stage`",
	} {
		check(t, "Goal: g\n"+lines+"\n", Plan{Goal: "g", Exit: want})
	}
}

func TestCommandIsKeptAsWritten(t *testing.T) {
	for _, command := range []string{`test "$(cat a_b_c)" = '**中  文**'`, "grep -q 'Goal: x' *.md", "a && b || c; d > e", "grep -e 👩\u200d🎨 -e ❤\ufe0f -e می\u200cرود"} {
		check(t, "Goal: g\nExit: `"+command+"`\n", Plan{Goal: "g", Exit: command, Command: true})
	}
	check(t, "Goal: g\nExit:\n```sh\nmake \\\n  test\n```\n", Plan{Goal: "g", Exit: "make test", Command: true})
}

func TestFileWithoutAGoalIsNoPlan(t *testing.T) {
	for _, content := range []string{"", "\n\n", "\ufeff", "---", "Which database?", "Goal:\nExit: `true`", "Goals are good", "Goal: <the end state>"} {
		if _, err := Read(write(t, content), ""); !errors.Is(err, ErrNone) {
			t.Errorf("%q: got %v, want ErrNone", content, err)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "absent.md"), ""); !errors.Is(err, ErrNone) {
		t.Errorf("an absent file: got %v, want ErrNone", err)
	}
}

func TestUnreadableFileNamesItsCause(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	full := sample + strings.Repeat("x", maxFile-len(sample))
	for path, cause := range map[string]string{
		write(t, "\x89PNG\r\n\x1a\n\x00\x00"):                 "not UTF-8 or UTF-16 text",
		write(t, encoded(t, simplifiedchinese.GBK, "目标：记笔记")): "not UTF-8 or UTF-16 text",
		write(t, full+"x"): "over 1 MB",
		write(t, "Goal: "+strings.Repeat("长", maxGoal+1)): "over 32,000 characters",
		t.TempDir(): "not a regular file",
		pipe:        "not a regular file",
	} {
		if _, err := Read(path, ""); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with %s and %q", err, path, cause)
		}
	}
	check(t, full, Plan{Goal: goal, Exit: exit, Command: true})
}

func TestOnlyAFileWrittenSinceTheStampCounts(t *testing.T) {
	path := write(t, sample)
	stamp := Stamp(path)
	if _, err := Read(path, stamp); !errors.Is(err, ErrNone) {
		t.Fatalf("an old file: got %v, want ErrNone", err)
	}
	if err := os.WriteFile(path, []byte(sample), 0o600); err != nil {
		t.Fatal(err)
	}
	if p, err := Read(path, stamp); err != nil || p.Goal != goal {
		t.Errorf("the same text written again: got %+v, %v", p, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("---\n## 目标\n===\n- a\n出口：```\nb \\\n c\n```\n<!--")
	f.Fuzz(func(t *testing.T, content string) {
		if p := parse(strings.Split(content, "\n")); p.Command && (p.Exit == "" || strings.Contains(p.Exit, "\n")) {
			t.Errorf("the command %q is not one line", p.Exit)
		}
	})
}
