package e2e

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A benchmark here is one scenario of a fixed size, in which the programs that
// it compares take turns. It then gives each result a line through figures.

// figures prints one line of results, keyed by unit.
func figures(b *testing.B, name string, values map[string]float64) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
		}
		b.ReportMetric(0, "ns/op")
		for _, unit := range slices.Sorted(maps.Keys(values)) {
			b.ReportMetric(values[unit], unit)
		}
	})
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile returns milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return inMilliseconds(slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100])
}

func timed(f func()) time.Duration {
	begun := time.Now()
	f()
	return time.Since(begun)
}

// A wire is a program on a PTY with no emulator behind it. Its output is read only by await.
type wire struct {
	*process
	master *os.File
	buffer []byte
}

func (r *rig) wire(command ...string) *wire {
	r.t.Helper()
	master, slave, err := pty.Open()
	r.must(err)
	defer slave.Close()
	r.must(pty.Setsize(master, &pty.Winsize{Cols: 120, Rows: 40}))
	cmd := r.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w := &wire{process: r.launch(cmd, func() {}), master: master, buffer: make([]byte, 64<<10)}
	r.latest = w.process
	r.t.Cleanup(func() { master.Close() })
	return w
}

func (w *wire) press(keys string) {
	w.t.Helper()
	_, err := io.WriteString(w.master, keys)
	w.must(err)
}

// await reads until mark has come, and returns how many bytes that took.
func (w *wire) await(mark string) (total int) {
	w.t.Helper()
	giveUp := time.AfterFunc(patience, func() { _ = w.cmd.Process.Kill() })
	defer giveUp.Stop()
	for kept := 0; ; {
		n, err := w.master.Read(w.buffer[kept:])
		if err != nil {
			w.t.Fatalf("%q ended, or printed no %q in %v; its last output was %q", w.cmd.Args, mark, patience, w.buffer[:kept])
		}
		seen := w.buffer[:kept+n]
		if total += n; bytes.Contains(seen, []byte(mark)) {
			return total
		}
		kept = copy(w.buffer, seen[max(0, len(seen)-256):])
	}
}

// A meter reads what one process uses, without its children.
type meter struct {
	*rig
	dir string
}

func (r *rig) meter(pid int) meter {
	if runtime.GOOS != "linux" {
		r.t.Skip("this measurement reads Linux's /proc")
	}
	return meter{r, fmt.Sprint("/proc/", pid)}
}

func (p *process) usage() meter { return p.meter(p.cmd.Process.Pid) }

// peakMB is the most memory that has been resident.
func (m meter) peakMB() float64 {
	m.t.Helper()
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(m.read(m.dir + "/status"))
	if match == nil {
		m.t.Fatal("the process has ended")
	}
	kB, err := strconv.Atoi(match[1])
	m.must(err)
	return float64(kB) * 1024 / 1e6
}

func (m meter) openFiles() int {
	m.t.Helper()
	files, err := os.ReadDir(m.dir + "/fd")
	m.must(err)
	return len(files)
}

// scheduled sums, over the threads, their CPU time and how often they got the CPU.
func (m meter) scheduled() (cpu time.Duration, wakes int) {
	m.t.Helper()
	threads, _ := filepath.Glob(m.dir + "/task/*/schedstat")
	if len(threads) == 0 {
		m.t.Fatal("the process has ended, or the kernel keeps no scheduler statistics")
	}
	for _, thread := range threads {
		var ran, waited, times int
		_, err := fmt.Sscan(m.read(thread), &ran, &waited, &times)
		m.must(err)
		cpu, wakes = cpu+time.Duration(ran), wakes+times
	}
	return cpu, wakes
}
