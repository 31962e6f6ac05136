//go:build agents

package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// BenchmarkAgentsCheckStart measures the time from the last byte of the model's
// answer to the first write of the check. The agent's signal lies between the
// two, so this is an upper bound on the time from that signal.
func BenchmarkAgentsCheckStart(b *testing.B) {
	const warmUp = 2
	for _, s := range subjects {
		if s.profile == "generic" {
			continue // It gives no signal.
		}
		b.Run(s.name, func(b *testing.B) {
			r := openRig(b)
			r.must(r.Git())
			r.Model.Agent.Default(model.From(func(req *model.Request) model.Step { return model.Say(fmt.Sprint("Step ", req.Number)) }))
			stamps := make(chan time.Time, 100000)
			r.Model.Judge.Default(model.From(func(*model.Request) model.Step {
				if info, err := os.Stat(r.Dir + "/stamp"); err == nil {
					stamps <- info.ModTime()
				}
				return model.NotDone("more is left", "go on")
			}))
			r.goal(s.agent, "--goal", "work for ever", "--max", "100000", "--stall", "0", "--check", "echo > "+r.Dir+"/stamp",
				"--base-url", r.Model.BaseURL(), "--model", "scripted-judge")

			turn := 0
			gap := func() time.Duration {
				turn++
				r.latest.until("the check", func() bool { return len(stamps) > 0 })
				return (<-stamps).Sub(r.asked(turn).LastByte())
			}
			for range warmUp {
				gap()
			}
			var gaps []time.Duration
			for b.Loop() {
				gaps = append(gaps, gap())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(percentile(gaps, 50), "median-ms")
			b.ReportMetric(percentile(gaps, 90), "p90-ms")
			b.ReportMetric(percentile(gaps, 100), "max-ms")
		})
	}
}
