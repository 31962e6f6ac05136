package console

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/text"
)

func TestPanelRows(t *testing.T) {
	for name, c := range map[string]struct {
		lines  []string
		keys   string
		asking bool
		want   string
	}{
		"none":         {},
		"status":       {lines: []string{"goal 1/5"}, want: "goal 1/5"},
		"cut":          {lines: []string{strings.Repeat("长", 30)}, want: strings.Repeat("长", 19) + "…"},
		"only text":    {lines: []string{"a\x1b[2J\a\tb", "c\x1b]0;title\a\nd"}, want: "a    b|c d"},
		"wrapped":      {lines: []string{strings.Repeat("seven.. ", 4) + "unbreakable", "s"}, want: strings.Repeat("seven.. ", 4) + "|unbreakable|s"},
		"too tall":     {lines: strings.Fields("1 2 3 4 5 6 7 8 9 10 s"), want: "1|2|3|4|5|… 4 more lines|10|s"},
		"own line":     {keys: "/goal hi", want: "/goal hi "},
		"withheld":     {lines: []string{"s"}, keys: "/go", want: "/go "},
		"question":     {lines: []string{"which?", "s"}, asking: true, want: "which?|reply>  |s"},
		"pasted lines": {keys: "/goal " + pasted("a\rb"), want: "/goal a↵b "},
		"long line":    {keys: "/goal " + strings.Repeat("x", 99) + "end", want: "/goal …" + strings.Repeat("x", 29) + "end "},
	} {
		k := newKeyboard()
		k.Panel(c.lines)
		k.Ask(c.asking)
		k.press(c.keys)
		if diff := cmp.Diff(c.want, text.Clean(strings.Join(k.compose(), "|"))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestPanelFitsEverySize(t *testing.T) {
	k := newKeyboard()
	wide := strings.Repeat("a目标 🚀é", 8)
	k.Panel([]string{wide, wide, wide})
	for _, keys := range []string{"\x1d" + wide, "\x1b[1;5D\x1b[1;5D\x1b[C", "\x01"} {
		k.press(keys)
		for k.cols = 1; k.cols < 50; k.cols++ {
			for k.rows = 1; k.rows < 12; k.rows++ {
				if _, left := k.Size(); left < min(k.rows, minAgentRows) {
					t.Fatalf("%dx%d leaves the agent %d rows", k.cols, k.rows, left)
				}
				for _, row := range k.compose() {
					if cells.StringWidth(text.Clean(row)) > k.cols {
						t.Fatalf("%q is wider than %d", row, k.cols)
					}
				}
			}
		}
	}
}
