package e2e

import (
	"testing"
	"time"
)

// startUp times a program from its start until it shows mark, and ends it.
func startUp(start func() *wire, mark, quit string) time.Duration {
	var w *wire
	took := timed(func() {
		w = start()
		w.await(mark)
	})
	if quit != "" {
		w.press(quit)
		w.wait()
	}
	w.master.Close()
	w.wait()
	return took
}

// added is the median difference within a round, which cancels the machine's slow and fast spells.
func added(times, base []time.Duration) float64 {
	var differences []time.Duration
	for round := range times {
		differences = append(differences, times[round]-base[round])
	}
	return percentile(differences, 50)
}

// BenchmarkStart measures the time from the start to a script's prompt.
func BenchmarkStart(b *testing.B) {
	r := openRig(b)
	r.must(r.Git())
	times := map[relay][]time.Duration{}
	quit := map[relay]string{scriptRelay: enter + enter} // It outlives a hang-up.
	for range 31 {
		for _, through := range relays {
			start := func() *wire { return r.relayed(through, "read -r line").wire }
			times[through] = append(times[through], startUp(start, "ask>", quit[through]))
		}
	}
	for _, through := range relays {
		figures(b, string(through), map[string]float64{
			"median-ms": percentile(times[through], 50), "added-ms": added(times[through], times[bareRelay]),
		})
	}
}

// BenchmarkPiStart measures the time from the start to pi's first frame. pi
// loads its extension loader only if it has an extension, so that is timed apart.
func BenchmarkPiStart(b *testing.B) {
	const rounds = 201 // pi's own start varies by more than goalrun adds
	r := openRig(b)
	r.must(r.Git())
	empty := r.Dir + "/empty.ts"
	r.write(empty, "export default function (): void {}\n")
	commands := [][]string{r.commandLine(pi), {"pi"}, {"pi", "-e", empty}}
	measure := func(command []string) time.Duration {
		return startUp(func() *wire { return r.wire(command...) }, piFooter, "")
	}
	measure([]string{"pi"}) // fills Node's cache, but leaves the bridge to be compiled
	times := make([][]time.Duration, len(commands))
	for round := range rounds {
		for i := range commands {
			i = (i + round) % len(commands)
			times[i] = append(times[i], measure(commands[i]))
		}
	}
	goalrun, alone, extended := times[0], times[1], times[2]
	figures(b, "pi", map[string]float64{"median-ms": percentile(alone, 50)})
	figures(b, "empty-extension", map[string]float64{"added-ms": added(extended, alone)})
	figures(b, "goalrun", map[string]float64{
		"added-ms": added(goalrun, alone), "added-to-extension-ms": added(goalrun, extended), "first-ms": inMilliseconds(goalrun[0]),
	})
}
