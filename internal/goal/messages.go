package goal

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"goalrun/internal/text"
	"goalrun/plan"
)

// maxCheckOutput is how much of a failing check's output the agent is shown.
const maxCheckOutput = 1500

// A Kind names a message. Each but planning has a template in messages/.
type Kind string

// The kinds of message. Only a continuation spends a round.
const (
	KindObjective        Kind = "objective"
	KindContinuation     Kind = "continuation"
	KindBudgetLimit      Kind = "budget_limit"
	KindObjectiveUpdated Kind = "objective_updated"
	KindWakeup           Kind = "wakeup"
	KindRetry            Kind = "retry"
	KindResume           Kind = "resume"
	KindReply            Kind = "reply"
	KindPlanning         Kind = "planning"
	KindKickoff          Kind = "kickoff"
)

// followsVerdict reports whether a message is void once its verdict is overtaken.
func (k Kind) followsVerdict() bool {
	return k == KindContinuation || k == KindWakeup || k == KindBudgetLimit || k == KindObjectiveUpdated
}

//go:embed messages/*.tmpl
var messageFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(messageFiles, "messages/*.tmpl"))
})

// letter is what a template can say.
type letter struct {
	State
	Round      int
	TokensLeft int
	Failed     *Result
	NoJudge    bool
	OwnWord    bool // update_goal alone ends the goal
}

func (m *machine) message(kind Kind) string {
	if kind == KindPlanning {
		return plan.Prompt(plan.Request{Intent: m.Intent, Reference: m.Reference, Path: m.PlanPath, Notes: m.Notes})
	}
	l := letter{State: m.State, Round: m.Rounds + 1, TokensLeft: max(0, m.Budget-m.Usage.Tokens), NoJudge: m.Settings.Model == NoJudge}
	l.OwnWord = l.NoJudge && len(m.Checks) == 0
	if failed := m.failing(); failed != nil {
		l.Failed = &Result{Command: failed.Command, Summary: failed.Summary, Output: strings.TrimSpace(text.Tail(failed.Output, maxCheckOutput))}
	}
	var b strings.Builder
	if err := templates().ExecuteTemplate(&b, string(kind)+".tmpl", l); err != nil {
		panic(err) // the templates are part of the binary, and a test runs each
	}
	return strings.TrimSpace(b.String())
}
