// Package goal is the goal's state machine and the messages it sends.
//
// It is pure: Step takes a state, the time and an event, and returns the next
// state and the effects that the caller must carry out. While a goal runs, it
// goes round these phases:
//
//	Sending -> Working -> Checking -> Judging -> Sending ...
//	              |                      |
//	              +-> Cooling <----------+-> Waiting
package goal

import (
	"time"

	"goalrun/internal/text"
	"goalrun/plan"
)

// MaxObjective is the longest objective, in characters.
const MaxObjective = 32000

// NoJudge is the model that leaves the decision to the checks, or to the agent.
const NoJudge = "none"

// A Status says how a goal stands. The values are part of the JSON output.
type Status string

// The statuses.
const (
	None       Status = "none"
	Planning   Status = "planning"
	Confirming Status = "confirming"
	Active     Status = "active"
	UsageLimit Status = "usage_limit"
	Blocked    Status = "blocked"
	Error      Status = "error"
	Stopped    Status = "stopped"
	Cleared    Status = "cleared"
	Done       Status = "done"
	MaxRounds  Status = "max_rounds"
	Budget     Status = "budget"
	Timeout    Status = "timeout"
	Stalled    Status = "stalled"
)

// The exit codes.
const (
	ExitDone    = 0
	ExitError   = 1
	ExitUsage   = 2
	ExitPerson  = 3
	ExitLimit   = 4
	ExitStopped = 130
)

// ExitCode is the code of a process that ends with this status.
func (s Status) ExitCode() int {
	switch s {
	case Done:
		return ExitDone
	case Blocked, Confirming:
		return ExitPerson
	case MaxRounds, Budget, Timeout, Stalled, UsageLimit:
		return ExitLimit
	case Stopped, Cleared, None:
		return ExitStopped
	default:
		return ExitError
	}
}

// A Phase is what a running goal is doing. A goal that is not running has none.
type Phase string

// The phases.
const (
	Sending  Phase = "sending"
	Working  Phase = "working"
	Checking Phase = "checking"
	Judging  Phase = "judging"
	Reading  Phase = "reading" // the plan file
	Cooling  Phase = "cooling"
	Waiting  Phase = "waiting"
)

// A Source says who set a goal.
type Source string

// The sources.
const (
	ByFlag   Source = "flag"
	ByPerson Source = "person"
	ByModel  Source = "model"
)

// Settings outlast a goal. Checks and Budget are what the next goal starts with.
type Settings struct {
	Max       int           `json:"max"`
	Model     string        `json:"model"`
	Checks    []string      `json:"checks,omitzero"`
	Budget    int           `json:"budget,omitzero"`
	Timeout   time.Duration `json:"timeout,omitzero"`
	Stall     int           `json:"stall"`
	Hang      time.Duration `json:"hang"`
	RetryBase time.Duration `json:"retry_base"`
	Yes       bool          `json:"yes,omitzero"`
}

// Abilities are what the present agent can do.
type Abilities struct {
	Steer bool   // a message can join its running turn
	Tools bool   // it can reach the goal tools
	Shell string // the command through which it reaches them; empty if they are native
}

// A Result is the outcome of one check.
type Result struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Summary string `json:"summary"`
	Output  string `json:"output,omitzero"`
}

// Usage counts tokens. Tokens is the agent's uncached input plus output.
type Usage struct {
	Tokens    int  `json:"tokens"`
	Cached    int  `json:"cached,omitzero"`
	Judge     int  `json:"judge,omitzero"`
	Estimated bool `json:"estimated,omitzero"`
}

// A Goal is one objective and everything counted against it.
type Goal struct {
	ID        string   `json:"id,omitzero"`
	Source    Source   `json:"source,omitzero"`
	Objective string   `json:"objective,omitzero"`
	Checks    []string `json:"checks,omitzero"`
	Status    Status   `json:"status"`
	Reason    string   `json:"reason,omitzero"`
	Next      string   `json:"next,omitzero"`
	Reasons   []string `json:"reasons,omitzero"` // the judge's last few
	Warnings  []string `json:"warnings,omitzero"`
	Verified  bool     `json:"verified,omitzero"`

	// Planning. Intent stays after the plan is agreed; Draft does not.
	Intent    string     `json:"intent,omitzero"`
	Reference string     `json:"reference,omitzero"`
	PlanPath  string     `json:"plan_path,omitzero"`
	Plan      *plan.Plan `json:"plan,omitzero"`
	Draft     bool       `json:"draft,omitzero"`
	Notes     []string   `json:"notes,omitzero"`
	Fileless  int        `json:"fileless,omitzero"`

	// Limits, and what has been spent of them.
	Rounds      int           `json:"rounds"`
	Cap         int           `json:"cap"`
	Budget      int           `json:"budget,omitzero"`
	ModelBudget bool          `json:"model_budget,omitzero"` // no person set Budget
	BudgetTold  bool          `json:"budget_told,omitzero"`
	Usage       Usage         `json:"usage"`
	Active      time.Duration `json:"active"`
	ClockStart  time.Duration `json:"clock_start,omitzero"` // Active when the timeout began to count
	Stalls      int           `json:"stalls,omitzero"`
	Waits       int           `json:"waits,omitzero"`

	// The turn in hand.
	Phase        Phase     `json:"phase,omitzero"`
	Pending      Kind      `json:"pending,omitzero"` // the message that is due, now or at Until
	Until        time.Time `json:"until,omitzero"`
	Reply        string    `json:"reply,omitzero"`  // a person's words, not yet typed
	Edited       bool      `json:"edited,omitzero"` // the agent has not heard the present objective
	Progress     bool      `json:"progress,omitzero"`
	Results      []Result  `json:"results,omitzero"`
	Claim        Claim     `json:"claim,omitzero"`
	Rejected     bool      `json:"rejected,omitzero"` // the last claim did not hold
	BlockedTurns int       `json:"blocked_turns,omitzero"`

	// Failures in a row.
	Failures      int       `json:"failures,omitzero"`
	JudgeFailures int       `json:"judge_failures,omitzero"`
	Deaths        int       `json:"deaths,omitzero"`
	LimitSince    time.Time `json:"limit_since,omitzero"`
}

// State is all that the machine knows. What is not in its JSON describes the
// live agent, and starts afresh with each process.
type State struct {
	Settings Settings `json:"settings"`
	Goal
	Dialog string `json:"dialog,omitzero"` // the open dialog's text

	// Turn is the ticket of the work in hand. A result with another is stale.
	Turn      int       `json:"-"`
	Abilities Abilities `json:"-"`
	At        time.Time `json:"-"` // of the last step
	Heard     time.Time `json:"-"` // when the transcript last grew
	Busy      bool      `json:"-"`
	Held      string    `json:"-"` // what a due message is waiting for
	Restarted bool      `json:"-"` // the agent may have forgotten the goal
	Halted    bool      `json:"-"` // the person's last word was stop or clear
	GiveUp    time.Time `json:"-"` // a hung turn was interrupted, and has until then to end
	Proposed  *Set      `json:"-"` // a new goal that waits for the person's yes
}

// New returns the state with no goal.
func New(settings Settings) State {
	return State{Settings: settings, Goal: Goal{Status: None, Cap: settings.Max}}
}

// Exists reports whether there is a goal, finished or not.
func (g Goal) Exists() bool { return g.Status != None && g.Status != Cleared }

// Unfinished reports whether there is a goal that is not done.
func (g Goal) Unfinished() bool { return g.Exists() && g.Status != Done }

// Running reports whether the loop goes on without a person.
func (g Goal) Running() bool { return g.Phase != "" }

// Over reports whether the goal is done or has reached a limit.
func (g Goal) Over() bool {
	return !g.Running() && (g.Status == Done || g.Status.ExitCode() == ExitLimit)
}

// Asking reports whether the person's next message is for goalrun and not for the agent.
func (s State) Asking() bool {
	return s.Proposed != nil || s.Draft && (s.Status == Confirming || s.Status == Blocked || s.Status == Error)
}

// Shown is the status and reason that a person sees. An open dialog shows as
// blocked but changes nothing beneath, so that the goal goes on once it closes.
func (s State) Shown() (Status, string) {
	if s.Running() && s.Dialog != "" {
		return Blocked, s.Dialog
	}
	return s.Status, s.Reason
}

// Title is the objective, or the intent while there is none yet.
func (g Goal) Title() string {
	if g.Draft {
		return g.Intent
	}
	return g.Objective
}

// failing returns the first check that did not pass.
func (g Goal) failing() *Result {
	for i := range g.Results {
		if !g.Results[i].Passed {
			return &g.Results[i]
		}
	}
	return nil
}

// failure says in one line how a check failed.
func (r Result) failure() string {
	return "the check `" + text.Brief(r.Command, 200) + "` failed (" + r.Summary + ")"
}
