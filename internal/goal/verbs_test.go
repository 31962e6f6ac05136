package goal

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]Command{
		"":                    {"status", ""},
		" STOP ":              {"stop", ""},
		"clear":               {"clear", ""},
		"clear the cache":     {"set", "clear the cache"},
		"max 7":               {"max", "7"},
		"max：７":               {"max", "７"},
		"max out the buffers": {"set", "max out the buffers"},
		"max":                 {"help", ""},
		"budget 50k":          {"budget", "50k"},
		"model openai/x":      {"model", "openai/x"},
		"model the users":     {"set", "model the users"},
		"check: make test":    {"check", "make test"},
		"Check：":              {"check", ""},
		"check the links":     {"set", "check the links"},
		"edit: a\r\nb":        {"edit", "a\nb"},
		"plan":                {"plan", ""},
		"plan @notes.md":      {"plan", "@notes.md"},
		"planets":             {"set", "planets"},
	} {
		if got := Parse(line); got != want {
			t.Errorf("Parse(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for value, want := range map[string]int{"15": 15, "2,000": 2000, "50K": 50000, "1.5m": 1500000, "７": 7, "0": 0, "-1": 0, "1.5": 0, "1,5": 0, "": 0, "1e99": 0} {
		if got, err := Count("max", value); got != want || (err == nil) != (want > 0) {
			t.Errorf("Count(%q) = %d, %v, want %d", value, got, err, want)
		}
	}
}

func TestObjectiveIsCountedInCharacters(t *testing.T) {
	longest := strings.Repeat("目", MaxObjective)
	if _, err := Objective(longest); err != nil {
		t.Error(err)
	}
	if _, err := Objective(longest + "x"); err == nil {
		t.Error("an objective over the limit was taken")
	}
}

func TestStatusLine(t *testing.T) {
	s := &sim{State: New(defaults()), t: t, now: epoch}
	var lines []string
	for _, m := range moves(seq(), seq(set, do(Used{Tokens: 41200}), pass(12*time.Minute)), ended, seq(notDone, agentFails(transient), pass(15*time.Second)), do(Stop{"you said stop"})) {
		m(s)
		lines = append(lines, s.StatusLine(s.now))
	}
	if diff := cmp.Diff([]string{
		"",
		"goal 0/15 · working · 41k tokens · 12m",
		"goal 0/15 · judging · 41k tokens · 12m",
		"goal 1/15 · cooling down, 45s left · 41k tokens · 12m · 500",
		"goal 1/15 · stopped: /goal resume goes on · 41k tokens · 12m · you said stop",
	}, lines); diff != "" {
		t.Error(diff)
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "0s", 10 * time.Millisecond: "10ms", 90 * time.Second: "1m30s", 10 * time.Minute: "10m", 2 * time.Hour: "2h", 130 * time.Minute: "2h10m"} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}
