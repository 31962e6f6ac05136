package screen

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const tmuxPatience = 20 * time.Second

// A pane is a real terminal to compare the model with.
type pane struct {
	t      *testing.T
	socket string
	tty    *os.File
	syncs  int
}

func newPane(t *testing.T, cols, rows int) *pane {
	p := &pane{t: t, socket: fmt.Sprintf("goalrun-screen-%d-%d", os.Getpid(), time.Now().UnixNano())}
	started := strings.Fields(p.tmux("-f", os.DevNull, "new-session", "-dP", "-F", "#{pane_tty} #{socket_path}",
		"-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), `stty raw -echo; printf '\033]2;ready\a'; exec sleep 600`))
	t.Cleanup(func() {
		p.tmux("kill-server")
		os.Remove(started[1])
	})
	p.await("ready")
	var err error
	p.tty, err = os.OpenFile(started[0], os.O_WRONLY|syscall.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { p.tty.Close() })
	return p
}

func (p *pane) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-u", "-L", p.socket}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh", "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (p *pane) show(format string) string { return p.tmux("display-message", "-p", format) }

func (p *pane) await(title string) {
	for start := time.Now(); p.show("#{pane_title}") != title; {
		if time.Since(start) > tmuxPatience {
			p.t.Fatalf("tmux never showed the title %q", title)
		}
	}
}

// send returns once tmux has taken in all of output.
func (p *pane) send(output string) {
	p.syncs++
	_, err := fmt.Fprintf(p.tty, "%s\x1b]2;%d\a", output, p.syncs)
	must(p.t, err)
	p.await(strconv.Itoa(p.syncs))
}

func (p *pane) compare(what string, s *Screen) {
	p.t.Helper()
	want := strings.Split(p.tmux("capture-pane", "-p", ";", "display-message", "-p", "#{cursor_x},#{cursor_y} #{cursor_flag} #{alternate_on}"), "\n")
	digit := map[bool]int{true: 1}
	equal(p.t, what, want, append(s.Rows(), fmt.Sprintf("%d,%d %d %d", s.x, s.y, digit[s.CursorVisible()], digit[s.Alt()])))
}

func TestRecordingsEqualTmux(t *testing.T) {
	const checkpoints = 20
	for _, r := range recordings(t) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			p, w := newPane(t, r.Width, r.Height), watch(r.Width, r.Height)
			all, at := strings.Join(r.output, ""), 0
			for i := 1; i <= checkpoints; i++ {
				end := max(at, len(all)*i/checkpoints)
				w.send(all[at:end])
				for ; end < len(all) && (w.state != ground || len(w.char) > 0); end++ {
					w.send(all[end : end+1])
				}
				p.send(all[at:end])
				p.compare(fmt.Sprint("at byte ", end), w.Screen)
				at = end
			}
		})
	}
}

// edgeCases are written for 10 columns and 5 rows.
var edgeCases = map[string]string{
	"wrap":                     "0123456789abc",
	"full row, then newline":   "0123456789\r\nx",
	"full row, then erase":     "0123456789\x1b[Kx",
	"full row, then backspace": "0123456789\bx",
	"full row, then left":      "0123456789\x1b[Dx",
	"full row, then down":      "0123456789\x1b[Bx",
	"backspace over a wrap":    "0123456789a\b\bx",
	"no autowrap":              "\x1b[?7l0123456789abc",
	"wide at the edge":         "a一二三四五六",
	"over a wide head":         "一二三\x1b[3Gx",
	"wide over two wide":       "一二三\x1b[2G四",
	"emoji":                    "a🙂b✅c",
	"combining":                "e\u0301x一\u0301y",
	"combining at the edge":    "012345678e\u0301x",
	"combining at the start":   "\u0301x",
	"Thai and Hindi":           "ที่นี่ कुछ",
	"tabs":                     "a\tb\tc",
	"own tab stops":            "\x1b[3g\x1b[4G\x1bH\r\tx\x1b[9G\x1b[Zy",
	"insert and delete":        "abcdef\x1b[3G\x1b[2@XY\x1b[P",
	"insert past the edge":     "0123456789\x1b[3G\x1b[3@",
	"insert mode":              "abc\r\x1b[4hXY\x1b[4lZ",
	"erase characters":         "abcdef\x1b[2G\x1b[2X",
	"erase to the left":        "abcdef\x1b[3G\x1b[1K",
	"erase above":              "a\r\nbcd\r\ne\x1b[2;2H\x1b[1J",
	"erase below":              "a\r\nbcd\r\ne\x1b[2;2H\x1b[J",
	"erase scrollback":         "a\r\nb\x1b[3J",
	"repeat":                   "a\x1b[4bb\x1b[99b",
	"scroll":                   "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7",
	"region":                   "1\r\n2\r\n3\r\n4\r\n5\x1b[2;4r\x1b[4H\nx\ny",
	"region too tall":          "\x1b[2;99r1\r\n2\r\n3\r\n4\r\n5\r\n6",
	"region upside down":       "ab\x1b[4;2rc",
	"below the region":         "\x1b[1;3r\x1b[5Ha\nb\x1b[9Ac",
	"reverse index":            "1\r\n2\x1b[H\x1bMx",
	"scroll up and down":       "1\r\n2\r\n3\r\n4\r\n5\x1b[2S\x1b[T",
	"insert and delete lines":  "1\r\n2\r\n3\r\n4\r\n5\x1b[2H\x1b[2L\x1b[4H\x1b[M",
	"origin mode":              "\x1b[2;4r\x1b[?6hx\x1b[9;2Hy",
	"save and restore":         "ab\x1b7\x1b[4;4Hx\x1b8y\x1b[s\x1b[H\x1b[uz",
	"kitty is not restore":     "ab\x1b[s\r\n\x1b[>1ux\x1b[<uy\x1b[?uz",
	"alternate screen":         "main\x1b[?1049h\x1b[3Halt",
	"back from it":             "main\x1b[?1049h\x1b[3Halt\x1b[?1049l!",
	"title with byte 9C":       "\x1b]0;✳ title\ax",
	"skipped strings":          "\x1bP+q4d\x1b\\a\x1b_Gi=1\x1b\\b",
	"cancelled sequence":       "a\x1b[3\x18b\x1b]0;t\x1ac",
	"control inside CSI":       "abc\x1b[\r1Cx",
	"huge counts":              "x\x1b[99999;99999Hy\x1b[99999A\x1b[99999Dz",
	"colours":                  "\x1b[38:2::1:2:3;4:3ma\x1b[38;5;1mb",
	"next and previous line":   "ab\x1b[2Ec\x1b[Fd\x1bEe",
	"reset":                    "abc\x1b[2;3r\x1b[?25l\x1bcx",
}

const cleanSlate = "\x1b[?1049l\x1bc"

func TestEdgeCasesEqualTmux(t *testing.T) {
	p := newPane(t, 10, 5)
	for name, output := range edgeCases {
		p.send(cleanSlate + output)
		p.compare(name, watch(10, 5).send(output).Screen)
	}
}

func TestRestoreAndReapplyInTmux(t *testing.T) {
	const flags = "alt=#{alternate_on} cursor=#{cursor_flag} insert=#{insert_flag} keys=#{keypad_cursor_flag} " +
		"keypad=#{keypad_flag} mouse=#{mouse_any_flag}#{mouse_sgr_flag}#{mouse_utf8_flag} origin=#{origin_flag} " +
		"wrap=#{wrap_flag} region=#{scroll_region_upper}-#{scroll_region_lower}"
	p := newPane(t, 10, 5)
	clean := p.show(flags)
	for _, modes := range []string{
		"\x1b[?1049h", "\x1b[?47h", "\x1b[?25l", "\x1b[4h", "\x1b[?1h", "\x1b=", "\x1b[?7l",
		"\x1b[?1000h\x1b[?1002;1003;1005;1006h", "\x1b[2;4r\x1b[3;3H", "\x1b[2;4r\x1b[?6h\x1b[2;3H",
		"\x1b[31;1m\x1b(0\x1b[?1049h\x1b[m\x1b(B\x1b[2;3r", "\x1b[?25l\x1b[4;44m\x1b)0\x0e",
	} {
		for _, unfinished := range []string{"", "\x1b", "\x1b[3", "\x1b]0;title", "\x1bP+q"} {
			output := "\x1b[3;3H" + modes
			w := watch(10, 5).send(output, unfinished)
			p.send(cleanSlate + output)
			set := p.show(flags)
			if set == clean {
				t.Errorf("%q changed no flag of tmux", modes)
			}
			p.send(unfinished + string(w.Restore()) + "q")
			equal(t, fmt.Sprintf("flags after %q", modes+unfinished), clean, p.show(flags))
			// A plain q in the old place: no colour, no line drawing, no string still open.
			equal(t, fmt.Sprintf("screen after %q", modes+unfinished), "\n\n  q\n\n", p.tmux("capture-pane", "-pe"))
			p.send(string(w.Reapply()))
			equal(t, fmt.Sprintf("flags of %q again", modes), set, p.show(flags))
		}
	}
}
