package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A relay is what stands between a terminal and a shell script.
type relay string

const (
	bareRelay   relay = "bare"
	scriptRelay relay = "script"
	tmuxRelay   relay = "tmux"
	idleRelay   relay = "goalrun"      // with no goal
	goalRelay   relay = "goalrun-goal" // in mid-turn, with the panel on show
)

var relays = []relay{bareRelay, scriptRelay, tmuxRelay, idleRelay, goalRelay}

// A relayed is a script behind a relay.
type relayed struct {
	*wire
	server string // tmux's socket
}

// relayed starts a script that shows a prompt, reads a line, and then runs body in raw mode.
func (r *rig) relayed(through relay, body string) relayed {
	r.t.Helper()
	name := fmt.Sprint(r.Dir, "/", servers.Add(1))
	r.write(name+".sh", "printf 'ask>'; read -r line; stty raw -echo; printf 'begun'\n"+body)
	child := []string{"sh", name + ".sh"}
	goalrun := []string{"goalrun", "--model", "none", "--no-tools", "--settle-prompt", "^ask>$", "--idle", "1h"}
	command := map[relay][]string{
		scriptRelay: {"script", "-qc", quote(child), "/dev/null"},
		tmuxRelay:   append([]string{"tmux", "-u", "-S", name, "-f", "/dev/null", "new-session"}, child...),
		idleRelay:   append(append(goalrun, "--"), child...),
		goalRelay:   append(append(goalrun, "--goal", "print", "--check", "false", "--"), child...),
		bareRelay:   child,
	}[through]
	started := relayed{wire: r.wire(command...)}
	if through == tmuxRelay {
		started.server = name
	}
	return started
}

// begin takes the script as far as its body. With a goal, goalrun types the line.
func (r *rig) begin(through relay, body string) relayed {
	r.t.Helper()
	started := r.relayed(through, body)
	if through != goalRelay {
		started.await("ask>")
		started.press(enter)
	}
	started.await("begun")
	return started
}

// meters are those of the relay's own processes.
func (r relayed) meters() []meter {
	if r.server == "" {
		return []meter{r.usage()}
	}
	pid, err := strconv.Atoi(strings.TrimSpace(r.sh(quote([]string{"tmux", "-S", r.server, "display-message", "-p", "#{pid}"}))))
	r.must(err)
	return []meter{r.usage(), r.meter(pid)}
}

func cpuOf(meters []meter) (total time.Duration) {
	for _, m := range meters {
		cpu, _ := m.scheduled()
		total += cpu
	}
	return total
}

// printer prints the file "output" at each key, and then that key.
const printer = `while key=$(head -c 1) && [ -n "$key" ]; do cat output; printf '\r\nEND:%s' "$key"; done`

// print has a printer print once, and returns how many bytes reached the terminal.
func (w *wire) print(round int) int {
	w.t.Helper()
	key := string(rune('a' + round%26))
	w.press(key)
	return w.await("END:" + key)
}

// outputMB is the size of the file "output".
const outputMB = 5

func (r *rig) writeOutput(piece func(n int) string) {
	var output strings.Builder
	for n := 0; output.Len() < outputMB*1e6; n++ {
		output.WriteString(piece(n))
	}
	r.write("output", output.String())
}

func logLine(n int) string { return fmt.Sprintf("%08d %s\r\n", n, strings.Repeat("some text ", 7)) }

func chineseLine(n int) string {
	return fmt.Sprintf("\x1b[3%dm第%d行\x1b[m：%s\r\n", n%8, n, strings.Repeat("测试通过，", 5))
}

func redrawnFrame(n int) string {
	frame := "\x1b[?1049h\x1b[?2026h"
	for y := range 36 {
		frame += fmt.Sprintf("\x1b[%dH\x1b[2K\x1b[32mline %d\x1b[m of a long answer that streams through a full-screen agent", y+1, n+y)
	}
	return frame + "\x1b[?2026l"
}

// BenchmarkRelay measures the CPU time that each relay spends on a megabyte of output.
func BenchmarkRelay(b *testing.B) {
	const rounds = 11
	for _, kind := range []struct {
		name  string
		piece func(int) string
	}{{"log", logLine}, {"chinese", chineseLine}, {"redraw", redrawnFrame}} {
		b.Run(kind.name, func(b *testing.B) {
			r := openRig(b)
			r.writeOutput(kind.piece)
			running, cpu, wall, got := map[relay]relayed{}, map[relay][]time.Duration{}, map[relay][]time.Duration{}, map[relay]int{}
			for _, through := range relays {
				running[through] = r.begin(through, printer)
			}
			for round := range rounds {
				for _, through := range relays {
					meters := running[through].meters()
					before := cpuOf(meters)
					wall[through] = append(wall[through], timed(func() { got[through] += running[through].print(round) }))
					cpu[through] = append(cpu[through], cpuOf(meters)-before)
				}
			}
			for _, through := range relays {
				values := map[string]float64{
					"MB/s":        outputMB * 1000 / percentile(wall[through], 50),
					"%-delivered": 100 * float64(got[through]) / float64(got[bareRelay]),
				}
				if through != bareRelay {
					values["cpu-ms/MB"] = percentile(cpu[through], 50) / outputMB
					values["x-tmux"] = percentile(cpu[through], 50) / percentile(cpu[tmuxRelay], 50)
				}
				figures(b, string(through), values)
			}
		})
	}
}

// BenchmarkEcho measures the time from a key to its echo.
func BenchmarkEcho(b *testing.B) {
	const keys, pause = 400, 5 * time.Millisecond // after a pause, each relay starts from sleep
	const key = "~"                               // tmux's status line must not hold it, or a repaint would pass for an echo
	r := openRig(b)
	running, times := map[relay]relayed{}, map[relay][]time.Duration{}
	for _, through := range relays {
		running[through] = r.begin(through, "exec cat")
	}
	for range keys {
		for _, through := range relays {
			time.Sleep(pause)
			times[through] = append(times[through], timed(func() {
				running[through].press(key)
				running[through].await(key)
			}))
		}
	}
	for _, through := range relays {
		median := percentile(times[through], 50)
		figures(b, string(through), map[string]float64{
			"median-ms": median, "p90-ms": percentile(times[through], 90), "x-tmux": median / percentile(times[tmuxRelay], 50),
		})
	}
}

// BenchmarkMemory measures the peak of resident memory as the output mounts up.
func BenchmarkMemory(b *testing.B) {
	r := openRig(b)
	r.writeOutput(func(n int) string { return logLine(n) + chineseLine(n) })
	running := r.begin(goalRelay, printer)
	round := 0
	for _, total := range []int{0, 50, 500} {
		for ; round*outputMB < total; round++ {
			running.print(round)
		}
		figures(b, fmt.Sprint("after-", total, "MB"), map[string]float64{"peak-MB": running.usage().peakMB()})
	}
}
