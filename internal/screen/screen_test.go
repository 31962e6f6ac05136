package screen

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestCursorLine(t *testing.T) {
	for output, want := range map[string][2]string{
		"> ":                     {"> ", ""},
		">\x1b[2C":               {">  ", ""},
		"> hint   \x1b[3G":       {"> ", "hint"},
		"x\r\n0123456789ab":      {"0123456789ab", ""},
		"0123456789":             {"0123456789", ""},
		"0123456789ab\x1b[1;9H":  {"01234567", "89ab"},
		"一二三\x1b[3G":             {"一", "二三"},
		"0123456789ab\r\x1b[K> ": {"> ", ""},
	} {
		before, after := watch(10, 5).send(output).CursorLine()
		equal(t, output, want, [2]string{before, after})
	}
}

func TestState(t *testing.T) {
	w := watch(10, 2).send("\x1b]0;✳ a;b\a\x1b[?2004;2026h\x1b[?25ly\r\ny\r\ny\r\n\x1b(0lqk\x1b(Bq")
	equal(t, "title", "✳ a;b", w.Title())
	equal(t, "paste, frame, cursor, alt", []bool{true, true, false, false}, []bool{w.BracketedPaste(), w.InFrame(), w.CursorVisible(), w.Alt()})
	equal(t, "scrolled", 2, w.Scrolled())
	equal(t, "rows", []string{"y", "┌─┐q"}, w.Rows())
	cols, rows := watch(0, 1<<30).Size()
	equal(t, "size", [2]int{80, maxSize}, [2]int{cols, rows})
}

func TestOSCSeesTheScreenAsItStood(t *testing.T) {
	var s *Screen
	var got []string
	s = New(10, 1, Hooks{OSC: func(payload string) { got = append(got, payload+" "+s.Rows()[0]) }})
	overlong := "\x1b]1;" + strings.Repeat("x", maxOSC) + "\a"
	_, _ = s.Write([]byte("a\x1b]7501;?\x1b\\b\x1b]9;cut\x18\x1b]9;cut\x1b[m" + overlong + "\x1b]7501;state=done\ac\x1b[6n"))
	equal(t, "commands", []string{"7501;? a", "7501;state=done ab"}, got)
}

func TestReplies(t *testing.T) {
	for query, want := range map[string]string{
		"\r\nab\x1b[6n\x1b[5n":           "\x1b[2;3R\x1b[0n",
		"0123456789\x1b[?6n":             "\x1b[?1;10R",
		"\x1b[2;4r\x1b[?6h\x1b[6n":       "\x1b[1;1R",
		"\x1b[c\x1b[>0c":                 "\x1b[?1;2c\x1b[>0;0;0c",
		"\x1b[?2026$p\x1b[?25$p":         "\x1b[?2026;2$y\x1b[?25;1$y",
		"\x1b[?2027$p\x1b[4$p":           "\x1b[?2027;0$y\x1b[4;2$y",
		"\x1b[?1049h\x1b[?1049$p":        "\x1b[?1049;1$y",
		"\x1b]10;?\a\x1b]11;?\x1b\\":     "\x1b]10;rgb:ffff/ffff/ffff\a\x1b]11;rgb:0000/0000/0000\x1b\\",
		"\x1b[18t\x1b[14t\x1b[16t":       "\x1b[8;5;10t\x1b[4;80;80t\x1b[6;16;8t",
		"\x1b[?u\x1b]7501;?\a\x1b[?1;2c": "",
	} {
		equal(t, query, want, watch(10, 5).send(query).replies)
	}
}

// These are the modes that tmux has no flag for.
func TestRestoreAndReapply(t *testing.T) {
	for _, c := range []struct{ output, restore, reapply string }{
		{"plain\r\n", "", ""},
		{"\x1b[1;4:3;38;5;0;48:2::1:2:3mx\x1b[22;4:0;39;49m\x1b[>1u\x1b[<u\x1b[?2004h\x1b[?2004l\x1b[>4;2m\x1b[>4m", "", ""},
		{"\x1b[?1049h\x1b[?25l\x1b[2;3r\x1bc", "", ""},
		{"\x1b[1;91;48:2::1:2:3m", "\x1b[0m", "\x1b[0;1;91;48;2;1;2;3m"},
		{"\x1b[?2004;1004;2031h", "\x1b[?2004l\x1b[?1004l\x1b[?2031l", "\x1b[?2004h\x1b[?1004h\x1b[?2031h"},
		{frameOn, frameOff, ""},
		{"\x1b[5 q\x1b[>4;2m", "\x1b[0 q\x1b[>4;0m", "\x1b[5 q\x1b[>4;2m"},
		{"\x1b[=3u\x1b[=1;3u", "\x1b[=0u", "\x1b[=2u"},
		{"\x1b[>1u" + altOn + "\x1b[>7u\x1b[>3u", "\x1b[<2u" + altOff + "\x1b[<1u", "\x1b[>1u" + altOn + "\x1b[>7u\x1b[>3u"},
		{altOn + "\x1b[>7u" + altOff, altOn + "\x1b[<1u" + altOff, ""},
		{"\x1b]0;tit", "\x18\x1b\\", ""},
	} {
		w := watch(10, 5).send(c.output)
		equal(t, "restore after "+c.output, c.restore, string(w.Restore()))
		equal(t, "reapply after "+c.output, c.reapply, string(w.Reapply()))
	}
}

func TestCast(t *testing.T) {
	var out bytes.Buffer
	clock := time.Unix(100, 0)
	c := NewCast(&out, 80, 24, func() time.Time { return clock })
	for _, p := range []string{"\x1b[m<\xe4", "\xb8", "\x80\n"} {
		clock = clock.Add(250 * time.Millisecond)
		c.Output([]byte(p))
	}
	c.Resize(100, 30)
	must(t, c.Err())
	equal(t, "cast", `{"version":2,"width":80,"height":24,"timestamp":100}
[0.25,"o","\u001b[m<"]
[0.75,"o","一\n"]
[0.75,"r","100x30"]
`, out.String())
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, errors.ErrUnsupported
}

func TestCastStopsAtAnError(t *testing.T) {
	var disk fullDisk
	c := NewCast(&disk, 80, 24, time.Now)
	c.Output([]byte("x"))
	if !errors.Is(c.Err(), errors.ErrUnsupported) || disk.writes != 1 {
		t.Errorf("got %v after %d writes, want the first write's error", c.Err(), disk.writes)
	}
}
