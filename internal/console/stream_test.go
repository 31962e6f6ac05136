package console

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/screen"
)

// agentOutput is random output of the kinds that agents print. It never lets a
// line overflow below its own scroll region, where terminals overwrite it.
func agentOutput(random *rand.Rand, pieces int) string {
	fixed := strings.Split("\r\n|\r\n|\n|\r|\b|\t|word |a longer piece of text|中文字|é|\x1b[K|\x1b[J|\x1b[1J|\x1b[2J|\x1b[H|\x1b[r|\x1bM|\x1bD|"+
		"\x1b[1;31m|\x1b[38;2;1;2;3m|\x1b[m|\x1b[999;999H|\x1b]0;a title\a|\x1b]8;;x\x1b\\|\x1b[>1u|\x1b[?2026h|\x1b[?2026l|\x1b[?7l|\x1b[?7h|"+
		"\x1b[?1049h\x1b[H|\x1b[?1049h\x1b[Hbrief\x1b[?1049l|\x1b7\x1b[2;3Haside\x1b8|\x1bc", "|")
	var b strings.Builder
	for range pieces {
		n, m := 1+random.IntN(9), 1+random.IntN(9)
		switch random.IntN(8) {
		case 0:
			fmt.Fprintf(&b, "\x1b[%d%c", n, "ABCDEFGdLMSTPX@"[random.IntN(15)])
		case 1:
			fmt.Fprintf(&b, "\x1b[%d;%dH", n, m)
		case 2:
			fmt.Fprintf(&b, "\x1b[%d;%dr\x1b[%dHin\r\n\r\nit\x1bM\x1b[9Bend\x1b[r", n, m, random.IntN(12))
		default:
			b.WriteString(fixed[random.IntN(len(fixed))])
		}
	}
	return b.String()
}

func TestWithoutAPanelOutputIsUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s := newStream(20, 8)
	for _, piece := range chop(random, agentOutput(random, 3000)+"\xff\x1b[") {
		if got := string(s.filter([]byte(piece))) + string(s.show(frame{})); got != piece {
			t.Fatalf("%q went out as %q", piece, got)
		}
	}
}

func TestAgentsRowsAreThoseOfASmallerTerminal(t *testing.T) {
	const cols, rows = 20, 8
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 5))
		height := 1 + random.IntN(2)
		alone, shared := screen.New(cols, rows, screen.Hooks{}), screen.New(cols, rows+height, screen.Hooks{})
		s := newStream(cols, rows+height)
		var panel []string
		repaint := func(n int) {
			panel = []string{"question", fmt.Sprint("状态 ", n)}[2-height:]
			_, _ = shared.Write(s.show(frame{rows: panel}))
		}
		repaint(0)
		output := agentOutput(random, 30)
		for i, piece := range chop(random, output) {
			_, _ = alone.Write([]byte(piece))
			_, _ = shared.Write(s.filter([]byte(piece)))
			if random.IntN(3) == 0 {
				repaint(i)
			}
		}
		if diff := cmp.Diff(slices.Concat(alone.Rows(), panel), shared.Rows()); diff != "" {
			t.Fatalf("seed %d, %q (-want +got):\n%s", seed, output, diff)
		}
	}
}

func TestPanelComesAndGoesOnAFullScreen(t *testing.T) {
	terminal, s := screen.New(20, 4, screen.Hooks{}), newStream(20, 4)
	step := func(out []byte, want string) {
		t.Helper()
		_, _ = terminal.Write(out)
		if got := strings.Join(terminal.Rows(), "|"); got != want {
			t.Fatalf("the rows are %q, want %q", got, want)
		}
	}
	step([]byte("1\r\n2\r\n3\r\n$ run\r\n"), "2|3|$ run|") // the shell's, which the stream never saw
	step(s.filter([]byte("> a\xe4")), "2|3|$ run|> a")
	step(s.show(frame{rows: []string{"status"}, paste: true}), "2|3|$ run|> a") // not inside a character
	step(s.filter([]byte("\xb8\xadb")), "3|$ run|> a中b|status")
	if !terminal.BracketedPaste() {
		t.Error("the own line has no bracketed paste")
	}
	step(s.filter([]byte("\x1b]0;cut off")), "3|$ run|> a中b|status")
	step(s.finish(), "3|$ run|> a中b|")
	step([]byte("\r\nx\r\ny"), "$ run|> a中b|x|y")
	if left := terminal.Restore(); len(left) > 0 {
		t.Errorf("the terminal still needs %q", left)
	}
}

func TestPenIsSetAgainAsItWas(t *testing.T) {
	for params, want := range map[string]string{
		"1;38;2;1;2;3;4:3": "1m 4:3m 38;2;1;2;3m", "48;5;1;7": "7m 48;5;1m", "1;2;22;31;92": "92m", "1;0": "", "1;": "",
	} {
		var p pen
		p.set([]byte(params))
		if got := strings.ReplaceAll(string(p.change(nil, &p)), "\x1b[", " "); strings.TrimSpace(got) != strings.TrimSpace("m "+want) {
			t.Errorf("%q is set again as %q, want %q", params, got, want)
		}
	}
}
