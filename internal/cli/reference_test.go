package cli

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"

	"goalrun/internal/goal"
)

var code = regexp.MustCompile("`([^`]+)`")

// section returns a part of the reference page.
func section(t *testing.T, title string) string {
	page, err := os.ReadFile("../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "\n## "+title+"\n")
	body, _, _ := strings.Cut(rest, "\n## ")
	return body
}

// rows returns the first n cells of each row of a section's table.
func rows(t *testing.T, title string, n int) (rows []string) {
	for line := range strings.Lines(section(t, title)) {
		if cells := strings.Split(line, "|"); len(cells) > n+1 {
			rows = append(rows, strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(cells[1:n+1], " "), "`", "")), " "))
		}
	}
	return rows[2:]
}

func TestReferenceHasTheFlagsAndTheirDefaults(t *testing.T) {
	var want []string
	for _, f := range newApp(func(action) cli.ActionFunc { return nil }).Flags {
		row := "--" + f.Names()[0]
		if placeholder := code.FindStringSubmatch(f.(cli.DocGenerationFlag).GetUsage()); placeholder != nil {
			row += " " + placeholder[1]
		}
		if s, ok := f.(*cli.StringFlag); ok && s.Value != "" {
			row += " " + s.Value
		}
		want = append(want, row)
	}
	if diff := cmp.Diff(want, rows(t, "Flags", 2)); diff != "" {
		t.Error(diff)
	}
}

func TestReferenceHasTheVerbs(t *testing.T) {
	var want []string
	for _, v := range slices.DeleteFunc(verbs(), func(v verb) bool { return v.hidden }) {
		want = append(want, strings.TrimPrefix(v.usage(), "goalrun "))
	}
	if diff := cmp.Diff(want, rows(t, "Verbs", 1)); diff != "" {
		t.Error(diff)
	}
}

func TestReferenceHasTheVariables(t *testing.T) {
	for flag, names := range variables {
		if row := "| `" + strings.Join(names, "`, `") + "` | `--" + flag + "`"; !strings.Contains(section(t, "Variables"), row) {
			t.Errorf("there is no row %s", row)
		}
	}
}

func TestReferenceHasTheExitCodes(t *testing.T) {
	want := map[goal.Status]string{}
	for _, s := range []goal.Status{goal.Done, goal.Error, goal.Blocked, goal.Confirming, goal.MaxRounds, goal.Budget, goal.Timeout, goal.Stalled, goal.UsageLimit, goal.Stopped, goal.Cleared} {
		want[s] = fmt.Sprint(s.ExitCode())
	}
	got := map[goal.Status]string{}
	for _, row := range rows(t, "Exit codes", 2) {
		words := strings.Fields(strings.ReplaceAll(row, ",", ""))
		for _, status := range words[1:] {
			got[goal.Status(status)] = words[0]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReferenceHasTheJSONFields(t *testing.T) {
	for _, kind := range []reflect.Type{reflect.TypeFor[status](), reflect.TypeFor[goal.Note]()} {
		for _, field := range reflect.VisibleFields(kind) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !strings.Contains(section(t, "JSON"), "`"+name+"`") {
				t.Errorf("the field %s is missing", name)
			}
		}
	}
}
