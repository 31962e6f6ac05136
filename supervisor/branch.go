package supervisor

import (
	"encoding/json"
	"fmt"

	"goalrun/internal/agent"
	"goalrun/internal/goal"
)

// saveBranch stores the goal with the agent's conversation, when it has changed in a way that a person would miss.
func (r *run) saveBranch() {
	if r.native == nil || r.Status == goal.None || r.saved == r.branchKey() {
		return
	}
	r.saved = r.branchKey()
	g := r.Goal
	g.Results = nil
	if entry, err := json.Marshal(g); err == nil {
		r.native.Save(entry)
	}
}

func (r *run) branchKey() string {
	return fmt.Sprint(r.ID, r.Status, r.Rounds, r.Cap, r.Budget, r.Checks, r.Objective)
}

// switched follows the agent to another conversation, whose goal takes the place of the present one.
func (r *run) switched(e agent.Switched) {
	r.unsure = true
	if len(e.History) > 0 || !e.First {
		r.story.replace(e.History)
	}
	if e.Same || e.First && (r.scripted || r.everReady) {
		r.saved = ""
		r.saveBranch()
		return
	}
	var g *goal.Goal
	if json.Unmarshal(e.Entry, &g) != nil || g != nil && (g.ID == "" || !g.Exists() || r.Journal.Cleared(g.ID)) {
		g = nil
	}
	if g != nil || r.Status != goal.None {
		r.tell(goal.Restored{Goal: g})
	}
}
