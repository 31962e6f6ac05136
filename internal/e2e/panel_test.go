package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"goalrun/internal/e2e/model"
)

// A pair is one agent in two tmux panes: under goalrun, and alone in as many rows as the panel leaves.
type pair struct{ under, alone *pane }

func paneRows(p *pane) []string { return strings.Split(strings.TrimSuffix(p.text(), "\n"), "\n") }

// agree waits until both show this text in the same rows, with the cursor in the same place and the status row below.
func (p pair) agree(text, status string) {
	r := p.under.rig
	r.t.Helper()
	const cursor = "#{cursor_x},#{cursor_y}"
	r.until(fmt.Sprintf("equal rows with %q above %q", text, status), func() bool {
		rows := paneRows(p.under)
		above, last := strings.Join(rows[:len(rows)-1], "\n")+"\n", rows[len(rows)-1]
		return strings.Contains(above, text) && statusRow.MatchString(last) && strings.Contains(last, status) &&
			above == p.alone.text() && p.under.format(cursor) == p.alone.format(cursor)
	})
}

func (p pair) each(do func(*pane)) {
	do(p.under)
	do(p.alone)
}

func TestPanelLeavesTheAgentsRowsAsTheyWouldBe(t *testing.T) {
	forEach(t, []agent{fullAgent, pasteAgent}, func(r *rig, a agent) {
		r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
			var answer string
			for i := range 30 {
				answer += fmt.Sprintf("%d %s\n", i, strings.Repeat("宽字符 wide ", i%9))
			}
			return model.Say(answer + "end of " + req.Last("user"))
		}))
		r.Model.Judge.Default(model.Done(strings.Repeat("理由很长，", 20)).Costing(model.Usage{Input: 9000}))

		p := pair{r.tmux(70, 20), r.tmux(70, 19)}
		p.under.enter(quote(r.commandLine(a)))
		p.alone.enter(quote(a.command))
		p.each(func(p *pane) { p.sees("Welcome") })
		p.under.enter("/goal 第一")
		p.alone.enter("第一")
		p.agree("end of 第一", "done")

		for i, size := range [][2]int{{47, 12}, {91, 26}, {31, 26}} {
			p.under.resize(size[0], size[1])
			p.alone.resize(size[0], size[1]-1)
			r.until("both to hear of the size", func() bool {
				return strings.Count(strings.Join(r.did("size"), " "), fmt.Sprintf("%dx%d", size[0], size[1]-1)) >= 2
			})
			// Narrowing alone makes tmux wrap the status row, which lifts a scrolling agent until it prints again.
			if i < 2 || a.name == fullAgent.name {
				p.agree("end of", "done")
			}
			p.each(func(p *pane) { p.enter(fmt.Sprint("turn ", i)) })
			p.agree(fmt.Sprint("end of turn ", i), "done")
		}
		r.lacks("the scrollback", p.under.do("capture-pane", "-p", "-S", "-", "-E", "-1"), "goal 0/15")

		p.under.enter("/goal clear")
		r.until("the agent to get all rows", func() bool { sizes := r.did("size"); return sizes[len(sizes)-1] == "31x26" })
		r.lacks("the screen", p.under.text(), "goal 0/15")
	})
}

func TestPanelLineOpensOverADraftAndAPicker(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Default(model.Say("Noted."))
	r.Model.Judge.Default(model.Done("noted"))

	s := r.sit(fullAgent)
	s.says("/goal begin")
	s.stands("done")
	s.says("/model")
	s.sees("Select a model")
	s.press("\x1d")
	s.says("max 7")
	s.sees("The most continuations is now 7.")
	s.press(esc)
	s.sees("Model kept.")
	s.loses("The most continuations")

	s.writes("my draft")
	s.press("\x1b[93;5u")
	s.says("take a note")
	s.stands("goal 0/7 · waiting for your draft")
	s.says(" is whole")
	s.stands("done")
	r.equal("what was submitted and picked", [][]string{r.did("submit"), r.did("picked")},
		[][]string{{"begin", "/model", "my draft is whole", "take a note"}, nil})
}

func TestPanelTakesACommandThatIsTypedSlowly(t *testing.T) {
	forEach(t, fakes, func(r *rig, a agent) {
		r.Model.Agent.Add(model.Say("Noted."))
		r.Model.Judge.Add(model.Done("noted"))

		s := r.sit(a)
		s.press("/g")
		s.prompts("> /g")
		s.says("oal take a note")
		s.stands("done")
		r.equal("what was submitted", r.did("submit"), []string{"take a note"})
	})
}

func TestPanelIsAbsentFromPiWithoutAGoal(t *testing.T) {
	r := newRig(t)
	r.Model.Agent.Add(model.Say("Hello yourself."))

	s := r.sit(pi, "--record", r.Dir+"/pi.cast")
	s.says("hello")
	s.sees("Hello yourself.")
	s.staysAt(1, 0)
	r.equal("the status line", s.statusLine(), "")
	s.quits()

	var printed string
	for _, line := range strings.Split(strings.TrimSpace(r.read(r.Dir+"/pi.cast")), "\n")[1:] {
		var data string
		r.must(json.Unmarshal([]byte(line), &[]any{new(float64), new(string), &data}))
		printed += data
	}
	r.equal("what the terminal got", s.raw.String(), printed)
}
