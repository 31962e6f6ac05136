package goal

import (
	"errors"
	"fmt"
	"slices"

	"goalrun/internal/text"
	"goalrun/plan"
)

const (
	maxFileless = 3
	maxQuestion = 2000 // characters of the agent's question that are shown
)

// PlanRead answers ReadPlan. Said is the agent's last reply.
type PlanRead struct {
	Turn int
	Plan plan.Plan
	Err  error
	Said string
}

func (e PlanRead) apply(m *machine) error {
	switch {
	case !m.current(e.Turn, Reading):
	case errors.Is(e.Err, plan.ErrNone):
		m.question(text.Tail(e.Said, maxQuestion))
	case e.Err != nil:
		m.end(Error, e.Err.Error())
	default:
		m.preview(e.Plan)
	}
	return nil
}

func (m *machine) question(said string) {
	if m.Fileless++; m.Fileless >= maxFileless {
		m.end(Error, fmt.Sprintf("the agent wrote no plan with a Goal line to %s in %d rounds; its last words: %s", m.PlanPath, maxFileless, said))
		return
	}
	if said == "" {
		said = "the agent wrote no plan and asked nothing: say how it should go on"
	}
	m.end(Blocked, said)
}

func (m *machine) preview(p plan.Plan) {
	if _, err := Objective(p.Goal); err != nil {
		m.end(Error, "the plan in "+m.PlanPath+" cannot be used: "+err.Error())
		return
	}
	m.Plan, m.Fileless = &p, 0
	m.do(Note{Event: "plan", Path: m.PlanPath, Plan: &p})
	if m.Settings.Yes {
		m.agree()
		return
	}
	m.confirm()
}

func (m *machine) confirm() { m.end(Confirming, "the plan in "+m.PlanPath+" needs a yes") }

// answerPlan takes the person's reply to a preview or to the agent's question.
func (m *machine) answerPlan(reply string) {
	answer := plan.Classify(reply)
	switch {
	case m.Plan != nil && answer == plan.Agree && !m.Running():
		m.agree()
	case m.Plan != nil && answer == plan.Refuse || isStopWord(reply):
		m.clear("the plan was cancelled")
	default:
		if m.Status == Blocked && m.Plan == nil {
			reply = "You asked: " + m.Reason + "\nThe answer: " + reply
		}
		if !m.Running() {
			m.wake()
		}
		m.Notes, m.Plan, m.Reason = append(slices.Clone(m.Notes), reply), nil, ""
		m.send(KindPlanning)
	}
}

// agree starts the goal as it was shown. The file is not read again, so an
// agent that rewrites its Exit gains nothing.
func (m *machine) agree() {
	m.Objective, m.Draft, m.Notes, m.Reason = m.Plan.Goal, false, nil, ""
	m.freezeExit()
	m.do(Begin{})
	m.send(KindKickoff)
}

func (m *machine) freezeExit() {
	if m.Plan != nil && m.Plan.Command && !slices.Contains(m.Checks, m.Plan.Exit) {
		m.Checks = append(slices.Clone(m.Checks), m.Plan.Exit)
	}
}
