package e2e

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"goalrun/internal/e2e/model"
)

func TestWithoutAGoalBytesPassBothWays(t *testing.T) {
	const (
		printed = "plain \x1b[1;31m红色\x1b[m \x1b]8;;http://example.invalid\x1b\\link\x1b]8;;\x1b\\ \xff\a\n\rready"
		keys    = "abc 中文\x1b[A\x1bOP\x1b[<0;3;4M\x1b[I\x1b[97;5u\x03\x1b[200~two\rlines\x1b[201~\x7f\x00\xfe\r"
	)
	r := newRig(t)
	r.write("printed", printed)

	terminal := r.attend(program("sh", "-c", "stty raw -echo; cat printed; dd bs=1 count=$0 of=keys 2>/dev/null; exit 42", strconv.Itoa(len(keys))))
	terminal.sees("ready")
	terminal.press(keys)
	terminal.exits(42)

	r.equal("what the terminal got", terminal.raw.String(), printed)
	r.equal("what the program got", r.read("keys"), keys)
	r.counts(0, 0)
	terminal.restored()
}

func TestWithoutAGoalNothingIsJudged(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Hello yourself."))

	terminal := r.attend(fullAgent)
	terminal.prompts("> ")
	terminal.enter("hello")
	terminal.sees("Hello yourself.")
	r.never("a verdict", 3*idle, func() bool { return len(r.Model.Judge.Requests()) > 0 })
	terminal.enter("/quit")
	terminal.exits(0)

	r.equal("what the agent got", r.received(), "hello\r/quit\r")
	terminal.restored()
}

func TestSizeChangesReachTheAgent(t *testing.T) {
	r := newRig(t)
	terminal := r.attend(fullAgent)
	terminal.sees("size 100x30")
	terminal.resize(61, 17)
	terminal.sees("size 61x17")
	terminal.resize(140, 50)
	terminal.sees("size 140x50")
}

func TestAttendedRunLeavesQueriesToTheTerminal(t *testing.T) {
	r := newRig(t)
	terminal := r.attend(pasteAgent.with("-query"))
	terminal.prompts("> ")
	terminal.enter("/quit")
	terminal.exits(0)

	r.equal("position reports and device attributes",
		[]int{strings.Count(r.received(), "\x1b[3;5R"), strings.Count(r.received(), "\x1b[?")}, []int{1, 1})
}

func TestTerminalIsRestoredAfterAGoal(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.twoTurns()
		terminal := r.attend(a, "--goal", "count")
		terminal.exits(0)
		terminal.restored()
		r.counts(2, 2)
		terminal.sees("both are said")
	})
}

func TestTerminalIsRestoredAfterTheAgentIsKilled(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(die(-int(syscall.SIGKILL)))

	terminal := r.attend(fullAgent)
	terminal.prompts("> ")
	r.equal("modes in use", terminal.modes(), []string{"1000", "1002", "1004", "1006", "1049", "2004", "kitty"})
	terminal.enter("crash")
	terminal.exits(128 + int(syscall.SIGKILL))
	terminal.restored()
}

func TestTerminalIsRestoredAfterASignal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Hang())

	terminal := r.attend(fullAgent, "--goal", "work")
	r.asked(1)
	terminal.signal(syscall.SIGTERM)
	terminal.exits(130)
	terminal.restored()
	r.nothingRuns()
}

func TestInTmux(t *testing.T) {
	r := newRig(t)
	r.twoTurns()

	pane := r.tmux(90, 25)
	pane.enter(quote(r.commandLine(fullAgent, "--goal", "数到二")) + `; echo "exit code $?"`)
	pane.sees("exit code 0")

	r.counts(2, 2)
	r.equal("alternate screen, mouse and cursor", pane.format("#{alternate_on} #{mouse_any_flag} #{cursor_flag}"), "0 0 1")
	pane.enter("echo $((6 * 7))th")
	pane.sees("42th")
}

func TestRecordIsAnAsciicastOfThePTY(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("你好，世界"))

	terminal := r.attend(fullAgent, "--record", "run.cast")
	terminal.prompts("> ")
	terminal.resize(80, 20)
	terminal.sees("size 80x20")
	terminal.enter("greet")
	terminal.sees("你好，世界")
	terminal.enter("/quit")
	terminal.exits(0)

	lines := slices.Collect(strings.Lines(r.read("run.cast")))
	if len(lines) == 0 {
		t.Fatal("nothing was recorded")
	}
	var header struct{ Version, Width, Height int }
	r.must(json.Unmarshal([]byte(lines[0]), &header))
	r.equal("version and size", []int{header.Version, header.Width, header.Height}, []int{2, terminalCols, terminalRows})
	var times []float64
	recorded := map[string]string{}
	for _, line := range lines[1:] {
		var at float64
		var kind, data string
		r.must(json.Unmarshal([]byte(line), &[]any{&at, &kind, &data}))
		times = append(times, at)
		recorded[kind] += data
	}
	r.equal("the events", recorded, map[string]string{"o": terminal.raw.String(), "r": "80x20"})
	r.equal("the times are in order", slices.IsSorted(times), true)
}
