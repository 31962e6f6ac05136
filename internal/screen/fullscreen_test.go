package screen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const bodyRows = 12

// A painter turns one frame of a full-screen program into the next, whose body has moved up by shift.
type painter func(old, next []string, shift int) string

func paintChanges(old, next []string, _ int) (out string) {
	for y, text := range next {
		if y >= len(old) || old[y] != text {
			out += fmt.Sprintf("\x1b[%dH%s\x1b[K", y+1, text)
		}
	}
	return out
}

var painters = map[string]painter{
	"clear":     func(_, next []string, _ int) string { return wipe + strings.Join(next, "\r\n") },
	"overwrite": func(_, next []string, _ int) string { return "\x1b[H\x1b[2K" + strings.Join(next, "\r\n\x1b[2K") },
	"changes":   paintChanges,
	"region": func(old, next []string, shift int) string {
		if shift == 0 {
			return paintChanges(old, next, 0)
		}
		old = slices.Insert(slices.Delete(slices.Clone(old), 1, 1+shift), 1+bodyRows-shift, make([]string, shift)...)
		return fmt.Sprintf("\x1b[2;%dr\x1b[%dS\x1b[r", 1+bodyRows, shift) + paintChanges(old, next, 0)
	},
}

// converse streams three turns through a program with a header, a status line
// and an input box. It returns the output and the lines of the conversation.
func converse(random *rand.Rand, paint painter, begin, end string, line func(n int) string) (string, []string) {
	var out strings.Builder
	var said, old []string
	top, tick := 0, 0
	draw := func(partial, status string) {
		body := slices.Clone(said)
		if partial != "" {
			body = append(body, partial)
		}
		shift := max(0, len(body)-bodyRows-top)
		top += shift
		next := append([]string{"# header"}, body[top:]...)
		next = append(next, make([]string, 1+bodyRows-len(next))...)
		next = append(next, status, "────────", "# type here", "────────", fmt.Sprintf("# %d tokens", len(said)))
		out.WriteString(begin + paint(old, next, shift) + end)
		old = next
	}
	for range 3 {
		for range 25 {
			for range 1 + random.IntN(2)*random.IntN(bodyRows-1) {
				said = append(said, line(len(said)))
			}
			partial := line(len(said))
			for _, text := range []string{"", partial[:random.IntN(len(partial))]} {
				tick++
				draw(strings.TrimSpace(text), fmt.Sprintf("%c busy (%ds)", `|/-\`[tick%4], tick/3))
			}
		}
		said = append(said, line(len(said)), "Shall I go on?")
		draw("", "")
		out.WriteString(settle)
	}
	return out.String(), said
}

func TestFullScreenAnswerComesOnceAndInOrder(t *testing.T) {
	texts := map[string]func(int) string{
		"numbered": func(n int) string { return fmt.Sprintf("line %d of the answer", n) },
		"prose":    func(n int) string { return fmt.Sprintf("%c%c says so", 'a'+n%26, 'a'+n/26) },
	}
	for how, paint := range painters {
		for _, c := range []struct{ name, start, begin, end string }{
			{"frames", altOn, frameOn, frameOff}, {"no frames", altOn, "", ""}, {"main screen", "", "", ""},
		} {
			if c.start == "" && (how == "changes" || how == "region") {
				continue // nothing there marks the start of a frame
			}
			for kind, line := range texts {
				for seed := range uint64(3) {
					output, want := converse(rand.New(rand.NewPCG(seed, 0)), paint, c.begin, c.end, line)
					w := watch(40, bodyRows+6)
					for turn := range strings.SplitSeq(c.start+output, settle) {
						w.send(turn).Flush()
					}
					all := len(w.lines)
					got := slices.DeleteFunc(w.lines, func(line string) bool { return line[0] == '#' })
					what := fmt.Sprintf("%s, %s, %s, seed %d", how, c.name, kind, seed)
					equal(t, what, want, got)
					equal(t, what+": header and box once, the count once a turn", 5, all-len(got))
				}
			}
		}
	}
}
