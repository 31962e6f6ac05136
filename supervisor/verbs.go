package supervisor

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/agent"
	"goalrun/internal/control"
	"goalrun/internal/goal"
	"goalrun/plan"
)

// answer takes a call of the run's socket, outside the loop.
func (r *run) answer(conn *jsonrpc2.Conn, method string, params json.RawMessage) (any, error) {
	switch listener, listens := r.profile.(agent.Listener); {
	case method == control.VerbMethod:
		return serve(r, params, r.verb)
	case method == control.ToolMethod:
		return serve(r, params, r.tool)
	case listens && strings.HasPrefix(method, control.AgentMethods):
		return listener.Signal(conn, method, params)
	default:
		return nil, fmt.Errorf("this run has no method %q", method)
	}
}

// serve decodes a call and has the loop answer it.
func serve[Call, Result any](r *run, params json.RawMessage, f func(Call) (Result, error)) (any, error) {
	var call Call
	err := json.Unmarshal(params, &call)
	var result Result
	if err == nil && !r.inbox.ask(func() { result, err = f(call) }) {
		return nil, control.ErrGone
	}
	return result, err
}

func (r *run) verb(v control.Verb) (control.Answer, error) {
	if v.Verb == "status" {
		return control.Answer{Summary: r.summary()}, nil
	}
	if a := r.agent.Load(); v.Inside == r.Journal.ID || a != nil && a.Started(v.PID) {
		return control.Answer{}, control.ErrOwnRun
	}
	if err := r.command(v.Command); err != nil {
		return control.Answer{}, err
	}
	r.touch()
	a := control.Answer{Summary: r.summary(), Notices: r.notices}
	if r.Proposed != nil {
		a.Notices = r.Question()
	}
	return a, nil
}

// command carries out a person's verb that changes the run, typed or from a shell.
func (r *run) command(c goal.Command) (err error) {
	var e goal.Event
	switch c.Verb {
	case "set":
		e = goal.Set{ID: rand.Text(), Source: goal.ByPerson, Text: c.Arg}
	case "plan":
		e = goal.Set{ID: rand.Text(), Source: goal.ByPerson, Text: c.Arg, Plan: true}
	default:
		e, err = c.Event()
	}
	if err == nil {
		e, err = r.complete(e)
	}
	if err != nil {
		return err
	}
	return r.step(e)
}

// complete adds to an event what only the run knows, and refuses one that could not work.
func (r *run) complete(event goal.Event) (_ goal.Event, err error) {
	switch e := event.(type) {
	case goal.Set:
		if e.Plan {
			e.PlanPath = plan.Path(r.traits.PlanDir, e.Text)
			e.Reference, err = plan.Reference(e.Text, r.Dir)
		}
		return e, err
	case goal.SetModel:
		if e.Spec != goal.NoJudge && (r.native == nil || r.ready) {
			_, err = r.model(e.Spec)
		}
	}
	return event, err
}

func (r *run) tool(c control.ToolCall) (string, error) {
	if r.Options.NoTools {
		return "", errors.New("this run offers no goal tools: it was started with --no-tools")
	}
	e, err := c.Event()
	switch event := e.(type) {
	case goal.Claim:
		event.Reason = r.masker.Mask(event.Reason)
		e = event
	case goal.Create:
		event.Objective = r.masker.Mask(event.Objective)
		e = event
	}
	if err == nil && e != nil {
		err = r.step(e)
	}
	if err != nil {
		return "", err
	}
	return c.Result(r.summary()), nil
}
