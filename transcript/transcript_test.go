package transcript

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/screen"
	"goalrun/internal/text"
)

const secret = "sk-made-up-0123456789"

var environ = []string{"HOME=/nowhere", "SOME_API_KEY=" + secret}

func check(t *testing.T, w *Window, want string) {
	t.Helper()
	if diff := cmp.Diff(want, w.String()); diff != "" {
		t.Errorf("window (-want +got):\n%s", diff)
	}
}

func lastCharacters(s string) string {
	all := []rune(s)
	return string(all[len(all)-Size:])
}

func TestEntriesAreCleanedMaskedAndEnded(t *testing.T) {
	w := New(environ)
	for _, entry := range []string{"\x1b[31mred\x1b[m\r\nnext\n", "", "key " + secret[:5] + "\x1b[1m" + secret[5:], "a\x00\u009b\xff"} {
		w.Add(entry)
	}
	check(t, w, "red\nnext\nkey [masked SOME_API_KEY]\na\ufffd\n")
	w.Reset()
	check(t, w, "")
}

func TestHugeEntryLosesItsMiddle(t *testing.T) {
	w := New(nil)
	w.Add("before")
	w.Add("head" + strings.Repeat("中", 10*Size) + "tail")
	got := w.String()
	if !strings.HasPrefix(got, "before\nhead中") || !strings.HasSuffix(got, "中tail\n") || !strings.Contains(got, "left out") {
		t.Errorf("got %q", text.Clip(got, 200))
	}
	if n := utf8.RuneCountInString(got); n != len("before\n")+maxEntry+1 {
		t.Errorf("got %d characters", n)
	}
}

func TestNoCutSplitsASecret(t *testing.T) {
	for pad := range len(secret) {
		for _, add := range []func(*Window, string){(*Window).Add, (*Window).AddWhole} {
			w := New(environ)
			add(w, strings.Repeat(secret, 2*Size/len(secret))+strings.Repeat(".", pad))
			if got := w.String(); strings.Contains(got, "sk-") || strings.Contains(got, "789") {
				t.Fatalf("part of the secret is left with a padding of %d", pad)
			}
		}
	}
}

func TestAddWholeKeepsWholeCharacters(t *testing.T) {
	for _, end := range []string{"", "a", "é", "中"} {
		w, entry := New(nil), strings.Repeat("🙂", 3*Size)+end
		for range 4 {
			w.AddWhole(entry)
			check(t, w, lastCharacters(entry+"\n"))
		}
		restored := New(nil)
		restored.AddWhole(w.String())
		check(t, restored, w.String())
	}
}

func TestConcurrentEntriesStayWhole(t *testing.T) {
	w := New(nil)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 100 {
				w.Add("entry")
				_ = w.String()
			}
		})
	}
	group.Wait()
	check(t, w, strings.Repeat("entry\n", 400))
}

func TestFloodOfChineseThroughTheScreen(t *testing.T) {
	w := New(environ)
	s := screen.New(40, 24, screen.Hooks{Lines: w.Add})
	var output []byte
	var want strings.Builder
	for i := range 60000 {
		line := fmt.Sprintf("第%d行：%s", i, strings.Repeat("测试通过", 1+i%7))
		output = fmt.Appendf(output, "⠋ 思考中\r| 思考中 %ds\r\x1b[K\x1b[3%dm%s\x1b[0m\r\n", i, i%8, line)
		want.WriteString(line + "\n")
	}
	for chunk := range slices.Chunk(output, 4093) {
		_, _ = s.Write(chunk)
	}
	s.Flush()
	check(t, w, lastCharacters(want.String()))
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkScreenToWindow measures all that is done with the agent's output but reading and relaying it.
func BenchmarkScreenToWindow(b *testing.B) {
	frame := func(i int) (out string) {
		for y := range 38 {
			out += fmt.Sprintf("\x1b[%dH\x1b[2K\x1b[32mline %d\x1b[m of a long answer that streams through a full-screen agent", y+1, i+y)
		}
		return "\x1b[?1049h\x1b[?2026h" + out + "\x1b[?2026l"
	}
	log := func(i int) string { return fmt.Sprintf("%08d %s\r\n", i, strings.Repeat("some text ", 7)) }
	for _, c := range []struct {
		name  string
		piece func(int) string
	}{
		{"log", log},
		{"colour", func(i int) string {
			return fmt.Sprintf("\x1b[1;32mok\x1b[0m  \x1b[38;5;244m%d\x1b[0m a test that passed\r\n", i)
		}},
		{"chinese", func(i int) string { return fmt.Sprintf("第%d行：%s\r\n", i, strings.Repeat("测试通过，", 5)) }},
		{"one-line", func(int) string { return "xxxxxxxx" }},
		{"alt-log", func(i int) string { return "\x1b[?1049h" + log(i) }},
		{"redraw", frame},
	} {
		b.Run(c.name, func(b *testing.B) {
			var output []byte
			for i := 0; len(output) < 1e6; i++ {
				output = append(output, c.piece(i)...)
			}
			s := screen.New(120, 40, screen.Hooks{Lines: New(environ).Add})
			b.SetBytes(int64(len(output)))
			b.ReportAllocs()
			start := cpuTime(b)
			for b.Loop() {
				for chunk := range slices.Chunk(output, 4096) {
					_, _ = s.Write(chunk)
				}
			}
			b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N*len(output)), "cpu-ms/MB")
		})
	}
}
