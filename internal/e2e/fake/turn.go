package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const spinnerStep = 50 * time.Millisecond

var (
	spinner        = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	errInterrupted = errors.New("interrupted")
)

// turn runs until the model calls no tool, and returns the state to report.
func (a *agent) turn(text string) (state, message string) {
	a.messages = append(a.messages, openai.ChatCompletionMessage{Role: "user", Content: text})
	for {
		report("working", "")
		reply, err := a.complete()
		if err != nil {
			return a.fail(err)
		}
		a.messages = append(a.messages, reply)
		if reply.Content != "" {
			a.view.print(reply.Content)
		}
		if len(reply.ToolCalls) == 0 {
			return "done", ""
		}
		call := reply.ToolCalls[0]
		result := a.use(call.Function)
		a.messages = append(a.messages, openai.ChatCompletionMessage{Role: "tool", ToolCallID: call.ID, Content: result})
	}
}

func (a *agent) fail(err error) (state, message string) {
	if errors.Is(err, errInterrupted) {
		note("interrupted")
		a.view.print("Interrupted.")
		return "idle", ""
	}
	message = "Connection error: " + err.Error()
	if refusal, ok := errors.AsType[*openai.APIError](err); ok {
		message = fmt.Sprintf("%d %s", refusal.HTTPStatusCode, refusal.Message)
	}
	a.view.print("API Error: " + message)
	return "error", message
}

// complete asks the model behind a spinner. Esc and Ctrl-C interrupt it.
func (a *agent) complete() (reply openai.ChatCompletionMessage, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	request := openai.ChatCompletionRequest{Model: "fake", Messages: a.messages, Tools: []openai.Tool{
		{Type: "function", Function: &openai.FunctionDefinition{Name: "bash"}},
	}}
	var response openai.ChatCompletionResponse
	done := make(chan error, 1)
	go func() {
		var err error
		response, err = a.client.CreateChatCompletion(ctx, request)
		done <- err
	}()
	for frame := 0; ; frame++ {
		if !*quiet {
			a.spin(frame)
		}
		select {
		case err := <-done:
			if err != nil {
				return reply, err
			}
			return response.Choices[0].Message, nil
		case key, ok := <-a.keys:
			if !ok {
				a.view.exit(0)
			}
			if key == keyEsc || key == keyCtrlC {
				return reply, errInterrupted
			}
			a.ahead = append(a.ahead, key)
		case <-time.After(spinnerStep):
		}
	}
}

func (a *agent) spin(frame int) { a.view.show(string(spinner[frame%len(spinner)])+" Thinking", "") }

// use carries out a tool call and returns its result.
func (a *agent) use(call openai.FunctionCall) string {
	var args struct {
		Command, Text string
		Lines, Code   int
	}
	check(json.Unmarshal([]byte(call.Arguments), &args))
	switch call.Name {
	case "bash":
		a.view.print("$ " + args.Command)
		out := a.shell(args.Command)
		a.view.print(out)
		return out
	case "confirm":
		return "the answer was: " + a.confirm(args.Text)
	case "flood": // Text is a format for the line's number.
		for line := 1; line <= args.Lines; line++ {
			if line%7 == 0 {
				a.spin(line)
			}
			a.view.print(fmt.Sprintf(args.Text, line))
		}
	case "die": // The terminal is left as it is. A negative code is a signal.
		if args.Code < 0 {
			check(syscall.Kill(os.Getpid(), syscall.Signal(-args.Code)))
			select {}
		}
		os.Exit(args.Code)
	default:
		return "no such tool: " + call.Name
	}
	return "ok"
}

// shell runs a command and shows nothing meanwhile.
func (a *agent) shell(command string) string {
	out, err := exec.Command("sh", "-c", command).CombinedOutput()
	if err != nil {
		return string(out) + err.Error()
	}
	if strings.TrimSpace(string(out)) == "" {
		return "(no output)"
	}
	return string(out)
}
