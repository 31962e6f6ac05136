package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"goalrun/internal/e2e/model"
	"goalrun/internal/e2e/sandbox"
)

// piFooter is on pi's screen once it has started.
const piFooter = sandbox.PiModel

// endless starts a goal that an instant judge never finds done.
func (r *rig) endless(a agent) *run {
	r.must(r.Git())
	r.Model.Agent.Default(model.Say(strings.Repeat("I did one more step. ", 20) + "Shall I continue?"))
	r.Model.Judge.Default(model.NotDone("more is left", "go on"))
	return r.goal(a, "--goal", "work for ever", "--max", "100000", "--stall", "0")
}

// BenchmarkPiTurnaround measures, under the real pi with an instant judge, the
// time from the last byte of the model's answer to the model's next request.
func BenchmarkPiTurnaround(b *testing.B) {
	const warm, turns = 5, 60
	for _, judge := range []string{"auto", "base-url"} {
		b.Run(judge, func(b *testing.B) {
			r, a := openRig(b), pi
			a.endpoint = judge == "base-url"
			run := r.endless(a)
			_, err := r.Model.Agent.Wait(warm+turns, patience) // asked would poll, and so compete for the CPU
			r.must(err)
			var gaps []time.Duration
			for turn := warm; turn < warm+turns; turn++ {
				gaps = append(gaps, r.asked(turn+1).Arrived.Sub(r.asked(turn).LastByte()))
			}
			figures(b, "goalrun", map[string]float64{
				"median-ms": percentile(gaps, 50), "p90-ms": percentile(gaps, 90), "peak-MB": run.usage().peakMB(),
			})
		})
	}
}

// storedKB is how much of the disk the state folder takes.
func (r *rig) storedKB() float64 {
	kiB, err := strconv.Atoi(strings.Fields(r.sh(`du -sk "$GOALRUN_STATE_DIR"`))[0])
	r.must(err)
	return float64(kiB) * 1.024
}

// BenchmarkLongRun compares early and late rounds of one goal. By round 100 the transcript is full.
func BenchmarkLongRun(b *testing.B) {
	const rounds = 100
	r := openRig(b)
	usage := r.endless(quick).usage()
	for _, first := range []int{100, 400} {
		for round := 1; round <= first; round++ {
			r.asked(round)
		}
		before, _ := usage.scheduled()
		stored := r.storedKB()
		var times []time.Duration
		files := usage.openFiles()
		for round := first; round < first+rounds; round++ {
			times = append(times, r.asked(round+1).Arrived.Sub(r.asked(round).Arrived))
			files = min(files, usage.openFiles()) // some are open only for a moment
		}
		after, _ := usage.scheduled()
		figures(b, fmt.Sprint("rounds-", first, "-", first+rounds), map[string]float64{
			"ms/round": percentile(times, 50), "cpu-ms/round": inMilliseconds(after-before) / rounds,
			"peak-MB": usage.peakMB(), "open-files": float64(files), "disk-kB/round": (r.storedKB() - stored) / rounds,
		})
	}
}

// BenchmarkIdle measures CPU time and wake-ups on a terminal while nothing happens.
func BenchmarkIdle(b *testing.B) {
	const calm, window = 5 * time.Second, 20 * time.Second
	cases := []struct {
		name string
		a    agent
		goal bool // in a turn that never ends or, with rest, at a judge that never answers
		rest bool
		meter
		cpu   time.Duration
		wakes int
	}{
		{name: "generic", a: fullAgent}, {name: "generic-goal", a: fullAgent.with("-quiet", "-status"), goal: true},
		{name: "pi", a: pi}, {name: "pi-goal", a: pi, goal: true, rest: true}, {name: "pi-spinner", a: pi, goal: true},
	}
	for i, c := range cases {
		r := openRig(b)
		switch {
		case c.rest:
			r.Model.Agent.Add(model.Say("Finished."))
			r.Model.Judge.Add(model.Hang())
			r.attend(c.a, "--goal", "think")
			r.judged(1)
		case c.goal:
			r.Model.Agent.Add(model.Hang())
			r.attend(c.a, "--goal", "think")
			r.asked(1)
		default:
			r.attend(c.a).sees(map[string]string{"generic": "Welcome", "pi": piFooter}[c.name])
		}
		cases[i].meter = r.latest.usage()
	}
	time.Sleep(calm) // The timers of start-up run out.
	for i, c := range cases {
		cases[i].cpu, cases[i].wakes = c.scheduled()
	}
	time.Sleep(window)
	for _, c := range cases {
		cpu, wakes := c.scheduled()
		figures(b, c.name, map[string]float64{
			"%-cpu": 100 * float64(cpu-c.cpu) / float64(window), "wakeups/s": float64(wakes-c.wakes) / window.Seconds(),
		})
	}
}

// BenchmarkVerbs times whole commands in a folder that has had 1,000 real runs.
func BenchmarkVerbs(b *testing.B) {
	const runs, batch = 1000, 100
	r := openRig(b)
	r.write("agent.sh", "while printf 'ask>' && read -r line; do echo finished; done")
	for range runs / batch {
		r.sh(fmt.Sprintf(`seq %d | xargs -P 20 -I N goalrun --goal 'job N' --model none --check true --settle-prompt '^ask>$' -- sh agent.sh`, batch))
	}
	figures(b, "stored", map[string]float64{"disk-kB/run": r.storedKB() / runs})
	for _, verb := range []string{"version", "status", "list"} {
		var times []time.Duration
		for range 31 {
			times = append(times, timed(func() { r.must(r.Command("goalrun", verb).Run()) }))
		}
		figures(b, verb, map[string]float64{"median-ms": percentile(times, 50), "p90-ms": percentile(times, 90)})
	}
}

// BenchmarkToolCall times get_goal over MCP and from a shell, in each part of a round.
func BenchmarkToolCall(b *testing.B) {
	r := openRig(b)
	answer := make(chan struct{})
	r.Model.Agent.Add(model.Shell(`printf %s "$GOALRUN_SOCKET" > socket`), model.Say("Finished.").After(answer))
	r.Model.Judge.Add(model.Hang())
	r.sh("mkfifo release")
	run := r.goal(quick.with("-quiet"), "--goal", "answer tools", "--check", "touch checking; cat release")
	r.asked(2)

	r.Env["GOALRUN_SOCKET"] = r.read("socket")
	client := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil)
	session, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: r.Command("goalrun", "mcp")}, nil)
	r.must(err)
	defer session.Close()
	measure := func(during string) {
		var overMCP, fromShell []time.Duration
		for range 101 {
			overMCP = append(overMCP, timed(func() {
				result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "get_goal"})
				r.must(err)
				r.contains("the answer", result.Content[0].(*mcp.TextContent).Text, "answer tools")
			}))
			fromShell = append(fromShell, timed(func() { r.must(r.Command("goalrun", "tool", "get_goal").Run()) }))
		}
		figures(b, during, map[string]float64{
			"mcp-median-ms": percentile(overMCP, 50), "mcp-p90-ms": percentile(overMCP, 90), "shell-median-ms": percentile(fromShell, 50),
		})
	}
	measure("turn")
	close(answer)
	run.until("the check to begin", func() bool { return r.exists("checking") })
	measure("check")
	r.sh(": > release")
	r.judged(1)
	measure("judge")
}
