package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
)

const (
	shortestSleep = 5 * time.Second // a retry that comes sooner is part of the turn
	longestRetry  = 5 * time.Minute // one that comes later is a limit, whatever it says
)

// A part is a piece of a message. It is sent at each change.
type part struct {
	ID, Type, Text, Tool string
	Time                 struct{ End int64 }
	Tokens               tokens
	State                struct {
		Status, Output, Error string
		Input                 json.RawMessage
		Metadata              struct{ Exit int }
		Time                  struct{ Compacted int64 }
	}
}

// tokens is opencode's count, in which no field includes another.
type tokens struct {
	Input, Output, Reasoning int
	Cache                    struct{ Read, Write int }
}

// events returns nothing until the part is finished. What a subagent says comes back as its tool's result.
func (p part) events(own bool) []agent.Event {
	switch s, t := p.State, p.Tokens; {
	case p.Type == "step-finish":
		return []agent.Event{agent.Used{Tokens: t.Input + t.Cache.Write + t.Output + t.Reasoning, Cached: t.Cache.Read}}
	case p.Type == "text" && own && p.Text != "" && p.Time.End != 0:
		return []agent.Event{agent.Said{Role: agent.Assistant, Text: p.Text}}
	case p.Type == "tool" && (s.Status == "completed" || s.Status == "error") && s.Time.Compacted == 0:
		result := cmp.Or(s.Output, s.Error)
		if s.Metadata.Exit != 0 {
			result += fmt.Sprintf("\n(exit code %d)", s.Metadata.Exit)
		}
		return []agent.Event{agent.Called{Name: p.Tool, Args: string(s.Input)}, agent.Said{Role: agent.ToolResult, Text: result}}
	}
	return nil
}

// A status is busy, idle or retry.
type status struct {
	Type, Message string
	Next          int64 // Unix milliseconds
}

// limit returns the usage limit that a retry waits out, or nil.
func (s status) limit(now time.Time) *fault.Fault {
	f, next := fault.Classify(0, s.Message, now), time.UnixMilli(s.Next)
	if wait := next.Sub(now); s.Type != "retry" || wait < shortestSleep || f.Kind != fault.UsageLimit && wait < longestRetry {
		return nil
	}
	f.Kind, f.Until = fault.UsageLimit, next
	return &f
}

// A failure is why a turn or a judge's call ended.
type failure struct {
	Name string
	Data struct {
		Message, ResponseBody string
		StatusCode            int
		ResponseHeaders       map[string]string
	}
}

func (e failure) ending(now time.Time) agent.Settled {
	if e.Name == "MessageAbortedError" {
		return agent.Settled{Interrupted: true}
	}
	// The body has the provider's code, which the message may lack.
	f := fault.Classify(e.Data.StatusCode, cmp.Or(e.Data.Message, e.Name)+" "+e.Data.ResponseBody, now)
	if f.Until.IsZero() {
		f.Until = fault.RetryAfter(e.Data.ResponseHeaders["retry-after"], now)
	}
	switch e.Name {
	case "ProviderAuthError":
		f.Kind = fault.Fatal
	case "ContextOverflowError":
		f.Kind = fault.Overflow
	}
	return agent.Settled{Fault: &f}
}
