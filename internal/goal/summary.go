package goal

import (
	"fmt"
	"strings"
	"time"

	"goalrun/internal/text"
	"goalrun/plan"
)

// A Summary is a goal as the end event and `status` give it. Its JSON fields are public.
type Summary struct {
	Run           string    `json:"run"`
	Status        Status    `json:"status"`
	Objective     string    `json:"objective"`
	Rounds        int       `json:"rounds"`
	Max           int       `json:"max"`
	Verified      bool      `json:"verified"`
	Reason        string    `json:"reason"`
	TokensUsed    int       `json:"tokens_used"`
	TokenBudget   *int      `json:"token_budget"`
	TokensCached  int       `json:"tokens_cached"`
	JudgeTokens   int       `json:"judge_tokens"`
	Estimated     bool      `json:"tokens_estimated"`
	ActiveSeconds int       `json:"active_seconds"`
	Model         string    `json:"model"`
	Checks        []string  `json:"checks"`
	Warnings      []string  `json:"warnings"`
	Activity      string    `json:"activity,omitzero"`
	Until         time.Time `json:"until,omitzero"`
}

// An Outcome is a Summary as an event: the last line of --json, and what --notify is given.
type Outcome struct {
	Event string    `json:"event"`
	Time  time.Time `json:"time"`
	Summary
}

// Summary describes the goal at a moment.
func (s State) Summary(run string, now time.Time) Summary {
	sum := Summary{
		Run: run, Objective: s.Title(), Rounds: s.Rounds, Max: s.Cap, Verified: s.Verified,
		TokensUsed: s.Usage.Tokens, TokensCached: s.Usage.Cached, JudgeTokens: s.Usage.Judge, Estimated: s.Usage.Estimated,
		ActiveSeconds: int(s.activeAt(now).Seconds()), Model: s.Settings.Model, Activity: s.activity(now), Until: s.Until,
		Checks: append([]string{}, s.Checks...), Warnings: append([]string{}, s.Warnings...),
	}
	sum.Status, sum.Reason = s.Shown()
	if s.Budget > 0 {
		sum.TokenBudget = &s.Budget
	}
	return sum
}

// activity says what a running goal is doing.
func (s State) activity(now time.Time) string {
	left := Duration(max(0, s.Until.Sub(now)))
	switch {
	case !s.Running():
		return ""
	case s.Dialog != "":
		return "answer the agent's dialog"
	case s.Held != "":
		return "waiting for " + s.Held
	case s.Status == UsageLimit:
		return "usage limit, next try in " + left
	case s.Phase == Cooling:
		return "cooling down, " + left + " left"
	case s.Phase == Waiting:
		return "waiting on outside work, " + left + " left"
	case s.Phase == Sending:
		return "waiting for the agent"
	case s.Draft:
		return "planning"
	case s.Phase == Checking && len(s.Checks) > 0:
		return "running the check"
	case s.Phase == Checking:
		return string(Judging)
	default:
		return string(s.Phase)
	}
}

// Standing is the status, with whether a check bore it out.
func (s Summary) Standing() string {
	if s.Verified {
		return string(s.Status) + ", verified"
	}
	return string(s.Status)
}

// Spent says how many tokens the goal has used, and of what budget.
func (s Summary) Spent() string {
	spent := fmt.Sprint(s.TokensUsed)
	if s.Estimated {
		spent = "about " + spent
	}
	if s.TokenBudget != nil {
		spent += fmt.Sprintf(" of %d", *s.TokenBudget)
	}
	return fmt.Sprintf("%s (apart: %d cached, %d for the judge)", spent, s.TokensCached, s.JudgeTokens)
}

// Time says how long the goal has been running.
func (s Summary) Time() string { return Duration(time.Duration(s.ActiveSeconds) * time.Second) }

// Lines is the answer to `status`.
func (s Summary) Lines() []string {
	if s.Objective == "" {
		return []string{joined("no goal", text.Line(s.Reason))}
	}
	var lines []string
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				lines = append(lines, fmt.Sprintf("%-8s %s", label+":", text.Brief(value, 1000)))
			}
		}
	}
	add("goal", s.Objective)
	add("status", joined(s.Standing(), s.Activity))
	add("round", fmt.Sprintf("%d/%d", s.Rounds, s.Max))
	add("reason", s.Reason)
	add("check", s.Checks...)
	add("judge", s.Model)
	add("tokens", s.Spent())
	add("time", s.Time())
	add("warning", s.Warnings...)
	return lines
}

// StatusLine is the one line that stands on the screen while a goal exists.
func (s State) StatusLine(now time.Time) string {
	if !s.Exists() {
		return ""
	}
	sum := s.Summary("", now)
	doing := sum.Activity
	switch {
	case s.Running():
	case s.Status == Confirming:
		doing = "confirming: reply yes, no or a change"
	case s.Status == Blocked || s.Status == Error:
		doing = string(s.Status) + ": reply to go on"
	case s.Status == Budget && s.Exhausted():
		doing = "budget: raise it with /goal budget N"
	case s.Status == Done:
		doing = sum.Standing()
	default:
		doing = string(s.Status) + ": /goal resume goes on"
	}
	tokens := short(s.Usage.Tokens)
	if s.Usage.Estimated {
		tokens = "~" + tokens
	}
	if s.Budget > 0 {
		tokens += "/" + short(s.Budget)
	}
	parts := []string{fmt.Sprintf("goal %d/%d", s.Rounds, s.Cap), doing, tokens + " tokens", fmt.Sprintf("%dm", sum.ActiveSeconds/60)}
	if s.Reason != "" {
		parts = append(parts, text.Brief(s.Reason, 200))
	}
	return strings.Join(parts, " · ")
}

// Question is what goalrun needs from the person, for as long as it does.
func (s State) Question() []string {
	switch {
	case s.Proposed != nil:
		return []string{"Replace the unfinished goal \"" + text.Brief(s.Title(), 60) + "\"? Reply yes or no."}
	case s.Status == Confirming:
		return plan.Preview(*s.Plan, s.PlanPath)
	case s.Status == Blocked || s.Status == Error:
		return strings.Split(text.Clean(s.Reason), "\n")
	default:
		return nil
	}
}

// Duration writes a duration as a person would: 90s as 1m30s, and 2h as 2h.
func Duration(d time.Duration) string {
	if d > time.Second {
		d = d.Round(time.Second)
	}
	s := d.Round(time.Millisecond).String()
	return strings.Replace(strings.Replace(s, "m0s", "m", 1), "h0m", "h", 1)
}

func short(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	default:
		return fmt.Sprint(n)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
