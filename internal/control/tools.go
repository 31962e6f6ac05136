package control

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"goalrun/internal/goal"
	"goalrun/internal/text"
)

// A Tool is the one definition of a goal tool, however it is served.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Snippet     string          `json:"snippet"` // one line for the system prompt
	Schema      json.RawMessage `json:"schema"`
}

const (
	getGoal    = "get_goal"
	createGoal = "create_goal"
	updateGoal = "update_goal"
)

// Tools are the goal tools.
var Tools = []Tool{{
	Name:        getGoal,
	Description: "Return the present goal: its objective, status, token budget, tokens used and left, and active time.",
	Snippet:     "Show the present goal and what is left of its budget",
	Schema:      json.RawMessage(`{"type": "object", "properties": {}, "additionalProperties": false}`),
}, {
	Name: createGoal,
	Description: "Create a goal, which you will be asked to go on with, turn after turn, until it is verified as done. " +
		"Call it only when the user asks for a goal, never for an ordinary task. It replaces a goal that is done. " +
		"Over an unfinished one it fails unless replace_existing is true, and it never replaces one that the user set.",
	Snippet: "Create a goal, only when the user asks for one",
	Schema: json.RawMessage(`{"type": "object", "required": ["objective"], "additionalProperties": false, "properties": {
		"objective": {"type": "string", "description": "The end state to reach, with every requirement. At most 32,000 characters."},
		"token_budget": {"type": "integer", "minimum": 1, "description": "Only if the user named a budget."},
		"replace_existing": {"type": "boolean", "description": "Only if the user asked to replace an unfinished goal. The rounds spent stay spent."}}}`),
}, {
	Name: updateGoal,
	Description: "Claim that the goal is complete, or that only the user can unblock it, and then end your turn. " +
		"The claim is verified when the turn ends. If it does not hold, you are told why.",
	Snippet: "Claim that the goal is complete or blocked",
	Schema: json.RawMessage(`{"type": "object", "required": ["status"], "additionalProperties": false, "properties": {
		"status": {"type": "string", "enum": ["complete", "blocked"]},
		"reason": {"type": "string", "description": "The evidence that it is complete, or what the user must supply."}}}`),
}}

// Guidelines hold for all the tools.
var Guidelines = []string{
	"Before you call update_goal with \"complete\", map every requirement of the objective to evidence that you have seen: a file, a test result, a command's output.",
	"If you doubt that a requirement of the goal is met, it is not: verify it or go on working.",
	"A low or spent token budget never makes a goal complete.",
	"Do not stop at a plan for the goal: carry it out.",
	"The names get_goal, create_goal and update_goal may carry a prefix.",
}

// A ToolCall is the model's call of a tool.
type ToolCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitzero"`
}

// Event returns what the call asks of the goal; for get_goal, nil.
func (c ToolCall) Event() (goal.Event, error) {
	switch c.Name {
	case getGoal:
		return nil, c.decode(&struct{}{}, "it takes no arguments")
	case createGoal:
		var args struct {
			Objective string   `json:"objective"`
			Budget    *float64 `json:"token_budget"`
			Replace   bool     `json:"replace_existing"`
		}
		err := c.decode(&args, "it takes objective (text), and optionally token_budget (a number) and replace_existing (true or false)")
		create := goal.Create{ID: rand.Text(), Objective: args.Objective, Replace: args.Replace}
		if n := args.Budget; err == nil && n != nil {
			if *n < 1 || *n > 1e15 || *n != math.Trunc(*n) {
				return nil, fmt.Errorf("token_budget must be a whole number, 1 or more, not %v: leave it out for no budget", *n)
			}
			create.Budget = int(*n)
		}
		return create, err
	case updateGoal:
		var claim goal.Claim
		err := c.decode(&claim, `it takes status ("complete" or "blocked") and optionally reason (text)`)
		return claim, err
	default:
		return nil, fmt.Errorf("there is no tool %q: the tools are %s, %s and %s", text.Brief(c.Name, 40), getGoal, createGoal, updateGoal)
	}
}

func (c ToolCall) decode(args any, usage string) error {
	if len(c.Arguments) == 0 {
		return nil
	}
	d := json.NewDecoder(bytes.NewReader(c.Arguments))
	d.DisallowUnknownFields()
	if err := d.Decode(args); err != nil {
		return fmt.Errorf("bad arguments for %s (%s): %s", c.Name, text.Brief(err.Error(), 200), usage)
	}
	return nil
}

// Result is the tool's answer to the model, given how the goal stands after the call.
func (c ToolCall) Result(s goal.Summary) string {
	if c.Name == updateGoal {
		return "Your claim is recorded, and will be verified when your turn ends. End your turn now."
	}
	if s.Objective == "" {
		return `{"status":"none","note":"There is no goal."}`
	}
	result := map[string]any{
		"objective": s.Objective, "status": s.Status, "rounds": s.Rounds, "max": s.Max, "active_seconds": s.ActiveSeconds,
		"token_budget": s.TokenBudget, "tokens_used": s.TokensUsed, "tokens_left": nil, "tokens_estimated": s.Estimated,
		"tokens_cached": s.TokensCached, "judge_tokens": s.JudgeTokens,
	}
	if s.TokenBudget != nil {
		result["tokens_left"] = max(0, *s.TokenBudget-s.TokensUsed)
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // it holds only text and numbers
	return string(bytes.TrimSpace(b.Bytes()))
}

// Send calls the tool in the run that listens on a socket.
func (c ToolCall) Send(ctx context.Context, socket string) (result string, err error) {
	if _, err := c.Event(); err != nil {
		return "", err
	}
	if err = Call(ctx, socket, ToolMethod, c, &result); errors.Is(err, ErrGone) {
		err = errors.New("there is no goalrun run here, and so no goal: the goal tools work only in an agent that was started by `goalrun -- AGENT`")
	}
	return result, err
}

var (
	toolName    = text.NewPattern(`(^|[^a-zA-Z])(get|create|update)_goal$`)
	toolCommand = text.NewPattern(`\btool +(get|create|update)_goal\b`)
)

// IsGoalTool reports whether an agent's tool call is one of the goal tools,
// by any prefix or through a shell.
func IsGoalTool(name, args string) bool {
	return toolName().MatchString(name) || toolCommand().MatchString(args)
}
