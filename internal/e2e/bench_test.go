package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// BenchmarkPiTurnaround measures, under the real pi with an instant judge, the
// time from the last byte of the model's answer to the model's next request.
func BenchmarkPiTurnaround(b *testing.B) {
	r := openRig(b)
	r.must(r.Git())
	r.Model.Agent.Default(model.Say("Shall I continue?"))
	r.Model.Judge.Default(model.NotDone("more is left", "go on"))
	run := r.goal(pi, "--goal", "work for ever", "--max", "100000", "--stall", "0")

	turn := 3 // The first turns warm Node up.
	r.asked(turn)
	var gaps []time.Duration
	for ; b.Loop(); turn++ {
		gaps = append(gaps, r.asked(turn+1).Arrived.Sub(r.asked(turn).LastByte()))
	}
	slices.Sort(gaps)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(gaps[len(gaps)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(gaps[len(gaps)*9/10].Seconds()*1000, "p90-ms")
	b.ReportMetric(run.peakMB(), "peak-MB")
}

// BenchmarkFloodMemory measures goalrun's peak resident memory while its agent
// prints coloured Chinese lines of 100 bytes, or one line without end.
func BenchmarkFloodMemory(b *testing.B) {
	line := "\x1b[32m第%07d行\x1b[m " + strings.Repeat("测试通过", 6) + "..."
	for _, c := range []struct {
		name string
		step model.Step
	}{
		{"10MB", flood(100_000, line)},
		{"100MB", flood(1_000_000, line)},
		{"one-50MB-line", model.Shell("yes 测试通过 | tr -d '\\n' | head -c 50000000 > /dev/tty")},
	} {
		b.Run(c.name, func(b *testing.B) {
			peak := 0.0
			for b.Loop() {
				r := openRig(b)
				r.Model.Agent.Add(c.step, model.Say("Printed."), model.Hang())
				r.Model.Judge.Add(model.NotDone("more is left", "go on"))
				run := r.goal(quick, "--goal", "print a lot")
				r.asked(3)
				peak = max(peak, run.peakMB())
			}
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// BenchmarkIdle counts how often goalrun wakes, and its CPU time, while nothing happens.
func BenchmarkIdle(b *testing.B) {
	const window = 5 * time.Second
	for name, begin := range map[string]func(*rig) *process{
		"no-goal": func(r *rig) *process {
			terminal := r.attend(fullAgent)
			terminal.prompts("> ")
			return terminal.process
		},
		"silent-turn": func(r *rig) *process {
			r.Model.Agent.Add(model.Hang())
			run := r.goal(quick.with("-quiet"), "--goal", "think")
			r.asked(1)
			return run.process
		},
	} {
		b.Run(name, func(b *testing.B) {
			p := begin(openRig(b))
			time.Sleep(window) // The timers of start-up run out.
			cpu, wakes := p.scheduled()
			for b.Loop() {
				time.Sleep(window)
			}
			cpuAfter, wakesAfter := p.scheduled()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((cpuAfter-cpu).Seconds()*1000/b.Elapsed().Seconds(), "cpu-ms/s")
			b.ReportMetric(float64(wakesAfter-wakes)/b.Elapsed().Seconds(), "wakeups/s")
		})
	}
}

// proc is the process's folder in /proc.
func (p *process) proc() string {
	if runtime.GOOS != "linux" {
		p.t.Skip("this measurement reads Linux's /proc")
	}
	return fmt.Sprint("/proc/", p.cmd.Process.Pid)
}

// peakMB is the most memory that the process has had resident, without its children.
func (p *process) peakMB() float64 {
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(p.read(p.proc() + "/status"))
	if match == nil {
		p.t.Fatal("the process has ended")
	}
	kB, err := strconv.Atoi(match[1])
	p.must(err)
	return float64(kB) * 1024 / 1e6
}

// scheduled sums, over the process's threads, their CPU time and how often they got the CPU.
func (p *process) scheduled() (cpu time.Duration, wakes int) {
	threads, _ := filepath.Glob(p.proc() + "/task/*/schedstat")
	if len(threads) == 0 {
		p.t.Fatal("the process has ended, or the kernel keeps no scheduler statistics")
	}
	for _, thread := range threads {
		var ran, waited, times int
		_, err := fmt.Sscan(p.read(thread), &ran, &waited, &times)
		p.must(err)
		cpu, wakes = cpu+time.Duration(ran), wakes+times
	}
	return cpu, wakes
}
