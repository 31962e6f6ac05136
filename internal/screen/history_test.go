package screen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	settle   = "<settle>" // stands for a call of Flush
	altOn    = "\x1b[?1049h"
	altOff   = "\x1b[?1049l"
	wipe     = "\x1b[H\x1b[2J"
	wipeAll  = "\x1b[2J\x1b[H\x1b[3J"
	frameOn  = "\x1b[?2026h"
	frameOff = "\x1b[?2026l"
)

// play sends output, with its newlines as a terminal driver passes them on, and then flushes.
func (w *watched) play(output string) *watched {
	for part := range strings.SplitSeq(strings.ReplaceAll(output, "\n", "\r\n"), settle) {
		w.send(part).Flush()
	}
	return w
}

func TestHistory(t *testing.T) {
	const eight = "a\nb\nc\nd\ne\nf\ng\nh\n"
	long := strings.Repeat("0123456789", 15)
	for name, c := range map[string]struct{ output, want string }{
		"scrolled and visible":       {eight, "a|b|c|d|e|f|g|h"},
		"flushed, then scrolled":     {"1\n2\n" + settle + settle + eight, "1|2|a|b|c|d|e|f|g|h"},
		"blank lines":                {"a\n\n  \nb\n\n\n\n\n\n\n", "a|b"},
		"soft wraps":                 {long + "\n" + eight, long + "|a|b|c|d|e|f|g|h"},
		"a wrap half scrolled":       {long + "\n" + settle + eight, long + "|a|b|c|d|e|f|g|h"},
		"a space at the wrap":        {"0123456789012345678 x", "0123456789012345678 x"},
		"wide at the wrap":           {"a一二三四五六七八九十百", "a一二三四五六七八九十百"},
		"spinner":                    {"| wait\r/ wait\r- wait\r\x1b[Kdone\n", "done"},
		"spinner at rest":            {"a\n⠋ wait\n✻ Musing… (3s)" + settle, "a"},
		"same line twice":            {"ok\nok\n", "ok|ok"},
		"same answer next turn":      {"Done.\n> " + settle + "go\nDone.\n> ", "Done.|>|> go|Done.|>"},
		"same answer, full screen":   {strings.Repeat("Done.\n"+settle, 8), strings.Repeat("Done.|", 7) + "Done."},
		"repaint in place":           {"a\nbox\n" + settle + "\x1b[A\x1b[2Kbox\n", "a|box"},
		"cleared":                    {"a\nb\n" + wipe + "c\n", "a|b|c"},
		"cleared, then a flood":      {"1\n2\n" + wipe + eight, "1|2|a|b|c|d|e|f|g|h"},
		"cleared by reset":           {"a\nb\n\x1bcc\n", "a|b|c"},
		"clear and repaint":          {"a\nb\nt=1" + wipe + "a\nb\nt=2" + wipe + "a\nb\nt=3", "a|b|t=3"},
		"region at the top":          {"\x1b[5Hbar\x1b[1;4r" + eight, "a|b|c|d|e|f|g|h|bar"},
		"reprint":                    {eight + wipeAll + eight + "i\n", "a|b|c|d|e|f|g|h|i"},
		"reprint after a flush":      {eight + settle + wipeAll + eight + "h\n", "a|b|c|d|e|f|g|h|h"},
		"reprint, erased first":      {eight + settle + "\x1b[3J" + wipe + eight + "a\n", "a|b|c|d|e|f|g|h|a"},
		"reprint of a long line":     {long + "\n" + settle + wipeAll + long + "\nx", long + "|x"},
		"reprint at each tick":       {eight + "t=1" + wipeAll + eight + "t=2" + wipeAll + eight + "end", "a|b|c|d|e|f|g|h|end"},
		"part of a line is new":      {"not ok\n15 passed\n" + settle + wipeAll + "ok\n5 passed\n", "not ok|15 passed|ok|5 passed"},
		"scrollback erased alone":    {eight + settle + "\x1b[3Ji\n", "a|b|c|d|e|f|g|h|i"},
		"same answer after clears":   {"Done." + settle + wipeAll + "busy" + wipeAll + "Done.", "Done.|busy|Done."},
		"cleared under a header":     {"top\none" + wipe + "top\ntwo", "top|one|two"},
		"same answer on a new page":  {"Done.\n> " + settle + "go\n" + wipe + "Done.\n> ", "Done.|>|> go|Done.|>"},
		"same answer, all erased":    {"Done.\n> " + settle + "go\n" + wipeAll + "Done.\n> ", "Done.|>|> go|Done.|>"},
		"alt: same answer, new page": {altOn + "Done.\n> " + settle + "go\n" + wipe + "Done.\n> ", "Done.|>|> go|Done.|>"},
		"conversation drawn again":   {"Done.\n> " + settle + "go\n" + wipe + "Done.\n> go\nDone.", "Done.|>|> go|Done."},
		"repaint at the prompt":      {"Done.\n> " + settle + wipe + "Done.\n> ", "Done.|>"},
		"across screens":             {"a\n" + altOn + "b" + altOff + "c\n", "a|b|c"},
		"alt: flood":                 {altOn + eight + "h\n", "a|b|c|d|e|f|g|h|h"},
		"alt: soft wraps":            {altOn + long + "\n" + eight, long + "|a|b|c|d|e|f|g|h"},
		"alt: growing line":          {altOn + "He\rHello\rHello, you", "Hello, you"},
		"alt: ticking line":          {altOn + "1s\r2s\r3s", "3s"},
		"alt: same answer in place": {
			altOn + "top\nDone." + settle + wipe + "top\nbusy" + wipe + "top\nDone.", "top|Done.|busy|Done.",
		},
		"alt: scrolled back and on": {
			altOn + "a\nb\nc\nd\ne" + wipe + "c\nd\ne\nf\ng" + settle + wipe + "a\nb\nc\nd\ne" + wipe + "d\ne\nf\ng\nh",
			"a|b|c|d|e|f|g|h",
		},
		"alt: reverse index":   {altOn + "a\nb\nc\nd\ne\nf" + settle + "\x1b[H\x1bMa\x1b[5H\nf\ng", "a|b|c|d|e|f|g"},
		"alt: covered a while": {altOn + "a\nb\nc" + wipe + "x\ny\nz" + wipe + "a\nb\nc", "a|b|c|x|y|z"},
		"alt: scroll bar":      {altOn + "a █\nb │\nc │" + wipe + "b │\nc │\nd █", "a █|b │|c │|d █"},
		"alt: printed on exit": {altOn + eight + altOff + eight + "bye", "a|b|c|d|e|f|g|h|bye"},
	} {
		equal(t, name, c.want, strings.Join(watch(20, 5).play(c.output).lines, "|"))
	}
}

func TestReprintAtNewWidths(t *testing.T) {
	var words []string
	for i := range 120 {
		words = append(words, fmt.Sprint("w", i))
	}
	wrap := func(perLine int) (text string) {
		for line := range slices.Chunk(words, perLine) {
			text += strings.Join(line, " ") + "\r\n"
		}
		return text
	}
	w := watch(60, 6).play(wrap(10))
	for _, perLine := range []int{9, 7, 8} {
		w.Resize(perLine*6, 6)
		w.send(wipeAll, wrap(perLine))
	}
	equal(t, "words", append(words, "new"), strings.Fields(strings.Join(w.play("new").lines, " ")))
}

func TestShrinkingLosesNoText(t *testing.T) {
	w := watch(20, 5).send("a long first row\r\nb\r\nc\r\nd")
	w.Resize(6, 2)
	equal(t, "rows", []string{"c", "d"}, w.Rows())
	equal(t, "history", []string{"a long first row", "b", "c", "d"}, w.play("").lines)
}

// Every numbered line that any frame of a real agent showed comes out once and in order.
func TestHistoryOfRecordings(t *testing.T) {
	numbered := regexp.MustCompile(`item \d+ of the report is in order|Finding \d+ is fixed\.`)
	for name, count := range map[string]int{
		"pi-long-output": 300, "pi-regular-mode": 300, "gemini-long-question": 200,
		"opencode-long-question": 190, // it never draws lines 31 to 40
	} {
		r := load(t, name)
		w := watch(r.Width, r.Height)
		var shown []string
		for _, piece := range strings.SplitAfter(strings.Join(r.output, ""), frameOff) {
			for line := range strings.Lines(piece) {
				if w.send(line); !w.Alt() || !w.InFrame() {
					shown = append(shown, numbered.FindAllString(strings.Join(w.Rows(), "\n"), -1)...)
				}
			}
		}
		slices.Sort(shown)
		shown = slices.Compact(shown)
		equal(t, name+": lines shown", count, len(shown))
		equal(t, name, shown, numbered.FindAllString(strings.Join(w.play("").lines, "\n"), -1))
	}
}

func TestRecordingsLeaveNoSpinner(t *testing.T) {
	spinner := regexp.MustCompile(`[\x1b⠁-⣿]|Working|Thinking|(Orbiting|Swirling)…`)
	for _, r := range recordings(t) {
		lines := watch(r.Width, r.Height).send(r.output...).play("").lines
		if len(lines) == 0 {
			t.Errorf("%s: no history", r.name)
		}
		equal(t, r.name, nil, slices.DeleteFunc(lines, func(line string) bool { return !spinner.MatchString(line) }))
	}
}
