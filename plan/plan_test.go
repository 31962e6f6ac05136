package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPath(t *testing.T) {
	for intent, want := range map[string]string{
		"Add note taking!":                "add-note-taking",
		"给应用加上笔记，并写测试":                    "给应用加上笔记-并写测试",
		"../../etc/passwd":                "etc-passwd",
		"???":                             "plan",
		"finish @docs/SPEC.md today":      "finish-spec-today",
		"@plans/notes.md":                 "notes-plan",
		strings.Repeat("eleven-long ", 9): "eleven-long-eleven-long-eleven-long",
		strings.Repeat("长", 300):          strings.Repeat("长", slugLength),
	} {
		if got := Path("plans", intent); got != "plans/"+want+".md" {
			t.Errorf("Path(%q) = %q, want %s.md", intent, got, want)
		}
	}
}

func TestPromptStandsAlone(t *testing.T) {
	got := Prompt(Request{Intent: "add\x1b[2J notes", Reference: "SPEC.md", Path: "plans/a.md", Notes: []string{"use SQLite", "no\nUI"}})
	for _, want := range []string{"add notes", "implement nothing", "SPEC.md", "read-only", "`plans/a.md`", "- use SQLite\n- no\n  UI\n", "\nGoal: ", "\nExit: `"} {
		if !strings.Contains(got, want) {
			t.Errorf("the prompt lacks %q:\n%s", want, got)
		}
	}
	if p := parse(strings.Split(got, "\n")); p.Goal != "" {
		t.Errorf("the prompt's own template reads as the goal %q", p.Goal)
	}
}

func TestPreview(t *testing.T) {
	p, err := Read(write(t, "Goal: g\nExit: `make`\n\n"+strings.Repeat("a \x1b[31mstage\n", 20)), "")
	if err != nil {
		t.Fatal(err)
	}
	want := "Goal: g\nExit (will be run as the check): make\nPlan: p.md\n  │ Goal: g\n  │ Exit: `make`\n  │\n" +
		strings.Repeat("  │ a stage\n", 11) + "Reply yes to start, no to cancel, or say what to change."
	if diff := cmp.Diff(want, strings.Join(Preview(p, "p.md"), "\n")); diff != "" {
		t.Error(diff)
	}
	for exit, want := range map[string]string{"test passes": "never run", "": "no check"} {
		if got := Preview(Plan{Goal: "g", Exit: exit}, "p.md")[1]; !strings.Contains(got, want) || !strings.Contains(got, exit) {
			t.Errorf("the Exit %q is shown as %q", exit, got)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, replies := range map[Answer][]string{
		Agree: {
			"yes", "Y", " OK. ", "ＯＫ", "go ahead", "Yes, go ahead!", "yes please", "Looks good to me, thanks", "LGTM", "let’s go", "no problem", "👍",
			"同意", "好的。", "可以", "继续", "开始吧", "好的，开始吧！", "没问题", "确认执行", "請繼續",
		},
		Refuse: {"no", "N", "No, thanks.", "cancel", "no, cancel it", "never mind", "取消", "不同意", "算了吧", "不要。", "不用了，谢谢"},
		Change: {
			"", "thanks", "ok but skip stage 2", "yes, and add tests", "ok?", "可以吗？", "no, use SQLite", "not ok", "yes, no", "yesterday",
			"don't start", "go test must pass", "好的，但是跳过第二步", "不要用 SQLite", "不是", "取消第二步", "start\nwith the docs",
		},
	} {
		for _, reply := range replies {
			if got := Classify(reply); got != want {
				t.Errorf("Classify(%q) = %d, want %d", reply, got, want)
			}
		}
	}
}

func TestReference(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	if err := os.Mkdir(dir+"/docs", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"SPEC.md", "TODO", "my plan.md", "docs/计划.md"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for intent, want := range map[string]string{
		"@SPEC.md":                      "SPEC.md",
		"@TODO but only part 1":         "TODO",
		"follow @SPEC.md.":              "SPEC.md",
		"see (@SPEC.md), then @TODO":    "SPEC.md",
		"@my plan.md in full":           "my plan.md",
		`@"my plan.md"`:                 "my plan.md",
		"按照@docs/计划.md实现":               "docs/计划.md",
		"@~/SPEC.md":                    dir + "/SPEC.md",
		"@" + dir + "/TODO":             dir + "/TODO",
		"mail me@example.org":           "",
		"add @types/node and @override": "",
		"tidy @docs":                    "",
		"meet @ noon":                   "",
	} {
		if got, err := Reference(intent, dir); got != want || err != nil {
			t.Errorf("Reference(%q) = %q, %v; want %q", intent, got, err, want)
		}
	}
	for intent, want := range map[string]string{
		"@missing":               "cannot find the file @missing ",
		"follow @gone.md please": "cannot find the file @gone.md ",
		"@SPEC.md and @gone.md":  "cannot find the file @gone.md ",
		"@docs/没有.md":            "cannot find the file @docs/没有.md ",
		"@docs":                  "not a regular file",
	} {
		if _, err := Reference(intent, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Reference(%q) fails with %v, want %q", intent, err, want)
		}
	}
}
