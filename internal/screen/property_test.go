package screen

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// outcome is all that a caller can learn from a screen.
func (w *watched) outcome() []any {
	w.Flush()
	x, y := w.Cursor()
	before, after := w.CursorLine()
	return []any{w.Rows(), x, y, before, after, w.Title(), w.Scrolled(), string(w.Restore()), w.lines, w.commands, w.replies}
}

// jumble returns pieces of the edge cases, broken UTF-8 and frame marks in random order.
func jumble(random *rand.Rand) string {
	pieces := append(slices.Sorted(maps.Values(edgeCases)), wipe, wipeAll, frameOn, frameOff, altOn, altOff,
		"\xe4\xb8", "\xf0\x9f", "\x80", "\xff", "\xed\xa0\x80", "\x1b[6n", "\r\n", "\x1b[H")
	var out strings.Builder
	for range 60 {
		piece := pieces[random.IntN(len(pieces))]
		if random.IntN(4) == 0 {
			piece = piece[:random.IntN(len(piece))]
		}
		out.WriteString(piece)
	}
	return out.String()
}

func TestAnySplitGivesTheSameResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := recordings(t)
	for range 300 {
		all = append(all, recording{Width: 10, Height: 5, name: "jumble", output: []string{jumble(random)}})
	}
	for _, r := range all {
		output := strings.Join(r.output, "")
		want := watch(r.Width, r.Height).send(output).outcome()
		for _, longest := range []int{1, 7, 300} {
			w := watch(r.Width, r.Height)
			for rest := output; rest != ""; {
				n := min(len(rest), 1+random.IntN(longest))
				w.send(rest[:n])
				rest = rest[n:]
			}
			equal(t, r.name, want, w.outcome())
		}
	}
}

// FuzzScreen takes each three bytes of steps as a length to write and a new size, or a Flush.
func FuzzScreen(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		steps := make([]byte, 30)
		for i := range steps {
			steps[i] = byte(random.Uint32())
		}
		f.Add(jumble(random), steps)
	}
	f.Fuzz(func(t *testing.T, output string, steps []byte) {
		whole, split := watch(10, 5), watch(10, 5)
		for steps = append(steps[:len(steps):len(steps)], 255, 9, 4); len(steps) >= 3; steps = steps[3:] {
			n := min(len(output), int(steps[0]))
			whole.send(output[:n])
			split.send(output[:n/2], output[n/2:n])
			output = output[n:]
			for _, w := range []*watched{whole, split} {
				if steps[1] > 200 {
					w.Flush()
				} else {
					w.Resize(1+int(steps[1]%20), 1+int(steps[2]%8))
				}
			}
			cols, rows := whole.Size()
			if x, y := whole.Cursor(); x < 0 || x >= cols || y < 0 || y >= rows {
				t.Fatalf("cursor at %d,%d on a screen of %dx%d", x, y, cols, rows)
			}
		}
		equal(t, "split", whole.outcome(), split.outcome())
		for _, line := range append(whole.Rows(), whole.lines...) {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Errorf("%q is not plain text", line)
			}
		}
		equal(t, "left after Restore", "", string(whole.send(string(whole.Restore())).Restore()))
	})
}

func TestMemoryIsBounded(t *testing.T) {
	const sent, allowed = 3 << 20, 1 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, c := range map[string]struct{ start, repeated string }{
		"one line":                {"", "x"},
		"one line of spaces":      {"", " "},
		"one line, alternate":     {altOn, "x"},
		"endless OSC":             {"\x1b]0;", "x"},
		"endless DCS":             {"\x1bP", "x"},
		"endless parameters":      {"\x1b[", "99;"},
		"endless marks":           {"e", "\u0301"},
		"marks written over":      {"", "\re\u0301"},
		"kitty pushes":            {"", "\x1b[>1u"},
		"huge counts":             {"", "x\x1b[999999999b\x1b[999999999@\x1b[999999999S\x1b[999999999L"},
		"reprints without an end": {"", "a line of some length\r\nand another\x1b[3J"},
	} {
		chunk := []byte(strings.Repeat(c.repeated, 4096/len(c.repeated)))
		before, longest := heap(), 0
		s := New(80, 10, Hooks{Lines: func(line string) { longest = max(longest, len(line)) }})
		_, _ = s.Write([]byte(c.start))
		for range sent / len(chunk) {
			_, _ = s.Write(chunk)
		}
		if grown := heap() - before; grown > allowed || longest > 2*maxLine {
			t.Errorf("%s: the heap grew by %d bytes, and the longest line has %d", name, grown, longest)
		}
		runtime.KeepAlive(s)
	}
}
