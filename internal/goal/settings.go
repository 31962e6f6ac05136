package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// SetMax replaces the cap on continuations, for this goal and later ones.
type SetMax struct{ N int }

func (e SetMax) apply(m *machine) error {
	m.Settings.Max, m.Cap = e.N, e.N
	m.notice(fmt.Sprintf("The most continuations is now %d.", e.N))
	switch {
	case m.Pending != KindContinuation:
	case m.Rounds >= m.Cap:
		m.outOfRounds()
	case m.Phase == Sending:
		m.send(KindContinuation)
	}
	return nil
}

// SetModel replaces the judge, for this goal and later ones.
type SetModel struct{ Spec string }

func (e SetModel) apply(m *machine) error {
	m.Settings.Model, m.JudgeFailures = e.Spec, 0
	m.notice("The judge is now " + e.Spec + ".")
	m.weighAgain()
	return nil
}

// SetBudget replaces the token budget of the unfinished goal or, with none, of those to come.
type SetBudget struct{ Tokens int }

func (e SetBudget) apply(m *machine) error {
	m.notice(fmt.Sprintf("The budget is now %d tokens.", e.Tokens))
	if !m.Unfinished() {
		m.Settings.Budget = e.Tokens
		return nil
	}
	m.Budget, m.ModelBudget = e.Tokens, false
	m.BudgetTold = m.BudgetTold && m.spent()
	if m.Pending == KindBudgetLimit && !m.spent() {
		m.weigh()
	}
	m.steerBudget()
	return nil
}

// SetCheck replaces the checks of the unfinished goal or, with none, of those to come.
type SetCheck struct{ Command string }

func (e SetCheck) apply(m *machine) error {
	var checks []string
	if command := strings.TrimSpace(e.Command); command != "" {
		checks = []string{command}
		m.notice("The check is now `" + command + "`.")
	} else {
		m.notice("There is now no check.")
	}
	if !m.Unfinished() {
		m.Settings.Checks = checks
		return nil
	}
	m.Checks, m.Results = checks, nil
	m.weighAgain()
	return nil
}

// Reflagged says that a run which has ended is started again with these flags.
// One that is as it was leaves in place what a verb has set since.
type Reflagged struct{ Was, Now Settings }

func (e Reflagged) apply(m *machine) error {
	s := e.Now
	if s.Model == e.Was.Model {
		s.Model = m.Settings.Model
	}
	if s.Max == e.Was.Max {
		s.Max = m.Settings.Max
	} else {
		m.Cap = s.Max
	}
	if s.Budget != e.Was.Budget {
		m.Budget = s.Budget
		m.BudgetTold = m.BudgetTold && m.spent()
	}
	if !slices.Equal(s.Checks, e.Was.Checks) {
		m.Checks, m.Results, m.Verified = s.Checks, nil, false
		if !m.Draft {
			m.freezeExit()
		}
	}
	m.Settings = s
	return nil
}

// Edit changes the objective and keeps the counters.
type Edit struct{ Text string }

func (e Edit) apply(m *machine) error {
	objective, err := Objective(e.Text)
	switch {
	case err != nil:
		return err
	case !m.Exists():
		return errNoGoal
	case m.Status == Done:
		return errors.New("the goal is done: set a new one to go on")
	case m.Draft:
		return errors.New("the goal is still being planned: reply with the change that you want")
	}
	// What was claimed or judged of the old objective says nothing of the new one.
	m.Objective, m.Edited, m.Claim, m.Reasons = objective, true, Claim{}, nil
	if m.Source == ByModel {
		m.Source = ByPerson
	}
	m.notice("The objective is changed.")
	switch {
	case m.canSteer():
		m.Edited = false
		m.steer(KindObjectiveUpdated)
	case m.Phase == Sending && !m.weighing():
		m.send(m.Pending)
	default:
		m.weighAgain()
	}
	return nil
}

// weighAgain drops a verdict that was, or is being, reached on other terms.
func (m *machine) weighAgain() {
	if !m.weighing() {
		return
	}
	if m.Phase == Sending || m.Phase == Waiting {
		// The turn was counted once already, as progress or as a stall.
		m.Progress, m.Stalls = m.Stalls == 0, max(0, m.Stalls-1)
	}
	m.weigh()
}

// Create is the model's create_goal. A Budget of 0 is none.
type Create struct {
	ID        string
	Objective string
	Budget    int
	Replace   bool
}

func (e Create) apply(m *machine) error {
	objective, err := Objective(e.Objective)
	switch {
	case err != nil:
		return err
	case m.Unfinished() && m.Source != ByModel:
		return errors.New("the user's own goal is unfinished, and only the user can replace it: go on with that goal")
	case m.Halted:
		return errors.New("the user has just stopped the goal: create a new one only when they ask for it")
	case m.Unfinished() && !e.Replace:
		return errors.New("an unfinished goal exists: finish it, or pass replace_existing if the user asked for that")
	}
	g := m.fresh(e.ID, ByModel)
	if old := m.Goal; old.Unfinished() {
		// A new objective buys nothing: what was spent stays spent, and what a person set stays set.
		g.Rounds, g.Cap, g.Usage, g.Active, g.ClockStart = old.Rounds, old.Cap, old.Usage, old.Active, old.ClockStart
		g.Stalls, g.Waits, g.Checks = old.Stalls, old.Waits, old.Checks
		if !old.ModelBudget {
			g.Budget, g.BudgetTold = old.Budget, old.BudgetTold
		}
	}
	switch {
	case e.Budget > 0 && g.Budget == 0:
		g.Budget, g.ModelBudget = e.Budget, true
	case e.Budget > 0:
		g.Budget = min(g.Budget, e.Budget)
	}
	g.Objective = objective
	m.Goal, m.Proposed = g, nil
	m.do(Begin{})
	if m.Busy {
		m.enter(Working)
	} else {
		m.send(KindObjective)
	}
	return nil
}
