// Package judge asks a model whether a goal is done: evidence in, verdict out.
package judge

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"

	"goalrun/internal/fault"
)

// maxHalvings bounds the shrinking of a request that overflows. The last size
// fits a context of 4,096 tokens.
const maxHalvings = 4

// A Reply is a model's answer.
type Reply struct {
	Text         string
	InputTokens  int // the whole prompt, cached tokens included; 0 if unknown
	OutputTokens int
}

// Complete sends one prompt to a model.
type Complete func(ctx context.Context, system, prompt string) (Reply, error)

// A Check is the result of a command that must pass for the goal to be done.
type Check struct {
	Command string
	Passed  bool
	Summary string // such as "exit 1" or "timed out after 30m"
	Output  string
}

// A File is a project file that the objective names.
type File struct {
	Path  string
	Start string // its text when the goal began
	Diff  string // how it has changed since; "" if it has not
}

// Evidence is all that a verdict rests on. Ask cuts each part to its cap;
// masking secrets is up to the caller.
type Evidence struct {
	Objective  string
	Intent     string // what the person asked for, if the objective came from a plan
	Exit       string // the plan's exit condition, if it is prose and not a check
	Checks     []Check
	Changes    string // files added, edited and deleted, and commits
	Diff       string
	Warnings   []string // deleted or edited tests, added skips, edited check scripts
	Files      []File
	Reasons    []string // the judge's own last reasons, oldest first
	Claim      string   // what the agent reported through update_goal
	Transcript string
}

// A Verdict is the judge's answer. At most one of Done, Blocked and Wait is set.
// It is the model's opinion: the caller must still refuse Done while a check fails.
type Verdict struct {
	Done, Blocked bool
	Reason, Next  string        // each one clean line
	Wait          time.Duration // how long the agent is right to wait on outside work
	Tokens        int           // input and output
	Warning       string        // set if the server seems to have cut the request
	Request       string        // what the judge saw
}

// Ask gets one verdict. A request that overflows the model's context is
// halved and sent again at once; every other retry, and the deadline, is left
// to the caller. An error is a fault.Fault, and comes with a Verdict that
// holds only Request, Tokens and Warning.
func Ask(ctx context.Context, complete Complete, e Evidence) (Verdict, error) {
	var sent string
	var failure fault.Fault
	for halvings := range maxHalvings + 1 {
		prompt := render(e, halvings)
		if prompt == sent {
			continue
		}
		sent = prompt
		reply, err := complete(ctx, system, prompt)
		if err == nil {
			return read(reply, prompt)
		}
		if failure = classify(err); failure.Kind != fault.Overflow || ctx.Err() != nil {
			break
		}
	}
	return Verdict{Request: request(sent)}, failure
}

func request(prompt string) string { return system + "\n\n" + prompt }

func read(reply Reply, prompt string) (Verdict, error) {
	v, err := parse(reply.Text, prompt)
	v.Request = request(prompt)
	v.Tokens = max(reply.InputTokens, 0) + max(reply.OutputTokens, 0)
	if least := leastTokens(v.Request); reply.InputTokens > 0 && reply.InputTokens < least {
		v.Warning = fmt.Sprintf("the judge's server read %d tokens of a request of at least %d, so it may have dropped evidence; "+
			"raise its context size (Ollama: OLLAMA_CONTEXT_LENGTH)", reply.InputTokens, least)
	}
	return v, err
}

func classify(err error) fault.Fault {
	if f, ok := errors.AsType[fault.Fault](err); ok {
		return f
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Fault{Kind: fault.Transient, Text: "no answer in time; a slow model needs a longer --judge-timeout"}
	}
	return fault.Classify(0, err.Error(), time.Now())
}

// leastTokens is a count that common tokenizers do not go below: one for each
// word, and one for three Chinese characters. Length alone would not do, since
// a rule of eighty dashes can be a single token.
func leastTokens(s string) int {
	words, han, inWord := 0, 0, false
	for _, r := range s {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) {
			han++
		} else if letter && !inWord {
			words++
		}
		inWord = letter
	}
	return words + han/3
}
