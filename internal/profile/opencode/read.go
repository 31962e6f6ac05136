package opencode

import (
	"slices"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/text"
)

const (
	pluginLag   = 20 * time.Second // the longest that the plug-in may be behind the screen
	screenStill = time.Second      // before a screen with no busy sign counts as the end of a turn
	startStill  = 5 * time.Second  // before what covers the prompt at start-up counts as a dialog
	footerRows  = 5
	inputCols   = 60 // of a row that are looked at: a side bar may stand further right
)

var (
	// The input is a block of rows behind a bar: one of padding, the text, one more, and the mode.
	barRow   = text.NewPattern(`^ *┃`)
	modeRow  = text.NewPattern(`^ *┃  (\S.* · |Shell\b)`)
	inputRow = text.NewPattern(`^ *┃  $`)

	busySign   = text.NewPattern(`^[^┃]*esc (again to )?interrupt`)
	dialogSign = text.NewPattern(`^ *┃.*(Allow once|enter confirm|esc dismiss)`)
)

// A reader is what has been read of one process.
type reader struct {
	ready  bool // it has shown its prompt
	inTurn bool
	ahead  time.Time // since when the screen shows what the plug-in has not told
}

func (p *profile) Read(v agent.View) agent.Reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := agent.Reading{State: agent.Idle, Prompt: prompt(v), Began: p.began, Ending: p.ending}
	p.began, p.ready = false, p.ready || r.Prompt != agent.NoPrompt
	footer := v.Rows[max(0, len(v.Rows)-footerRows):]
	looksBusy, hasInput := slices.ContainsFunc(footer, busySign().MatchString), hasInput(v.Rows)
	r.Again = p.doubt(v.Now, p.ready && !p.started || looksBusy && len(p.busy) == 0)

	switch {
	// With --auto it asks and answers by itself, and the input stays.
	case !hasInput && (len(p.asked) > 0 || slices.ContainsFunc(footer, dialogSign().MatchString)):
		r.State = agent.InDialog
	case p.asleep:
	case len(p.busy) > 0, p.lost && looksBusy:
		r.State = agent.Working
	case !p.ready && hasInput && v.Still() >= startStill:
		r.State = agent.InDialog
	case !p.ready && hasInput:
		r.State, r.Again = agent.Starting, startStill-v.Still()
	case !p.ready, !p.started && !p.lost:
		r.State = agent.Starting
	case p.lost && p.inTurn && v.Still() < screenStill:
		r.State, r.Again = agent.Working, screenStill-v.Still()
	case p.inTurn && !p.heard && p.ending == agent.Settled{} && p.session != "":
		p.lose("opencode's events have an unknown format")
	}
	if p.inTurn = r.State == agent.Working || p.inTurn && r.State != agent.Idle; !p.inTurn {
		p.heard = false
	}
	return r
}

// doubt gives the plug-in up once it has been behind the screen for too long, and returns when to look again.
func (p *profile) doubt(now time.Time, behind bool) time.Duration {
	switch {
	case !behind || p.lost:
		p.ahead = time.Time{}
		return 0
	case p.ahead.IsZero():
		p.ahead = now
	}
	if left := pluginLag - now.Sub(p.ahead); left > 0 && !p.line.Has("--pure") {
		return left
	}
	p.lose("goalrun's plug-in does not report from opencode, as under --pure")
	return 0
}

func (p *profile) lose(why string) {
	p.post(agent.NoRecord{Why: why})
	p.lost = true
}

// hasInput reports whether the input is drawn. A dialog takes its place, and a picker opens over it.
func hasInput(rows []string) bool {
	for i, row := range rows {
		if modeRow().MatchString(row) && !hasBar(rows, i+1) {
			return true
		}
	}
	return false
}

func hasBar(rows []string, i int) bool {
	return i >= 0 && i < len(rows) && barRow().MatchString(rows[i])
}

func prompt(v agent.View) agent.Prompt {
	last := v.Row
	for hasBar(v.Rows, last+1) {
		last++
	}
	if !v.CursorVisible || !hasBar(v.Rows, v.Row) || last < v.Row+2 || !modeRow().MatchString(v.Rows[last]) {
		return agent.NoPrompt
	}
	text := func(i int) string {
		_, behind, _ := strings.Cut(v.Rows[max(0, i)], "┃")
		return strings.TrimSpace(behind[:min(len(behind), inputCols)])
	}
	alone := inputRow().MatchString(v.Before) && last == v.Row+2 && text(v.Row-1) == "" && !hasBar(v.Rows, v.Row-2)
	if typed := text(v.Row); alone && !strings.HasPrefix(text(last), "Shell") && (typed == "" || strings.HasPrefix(typed, "Ask anything")) {
		return agent.Empty
	}
	return agent.Draft
}
