package model

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	openai "github.com/sashabaranov/go-openai"
)

func start(t *testing.T) (*Server, *openai.Client) {
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	config := openai.DefaultConfig("made-up")
	config.BaseURL = s.BaseURL()
	return s, openai.NewClientWithConfig(config)
}

func ask(system string) openai.ChatCompletionRequest {
	return openai.ChatCompletionRequest{
		Model:    "m",
		Messages: []openai.ChatCompletionMessage{{Role: "system", Content: system}, {Role: "user", Content: "hello"}},
		Tools:    []openai.Tool{{Type: "function", Function: &openai.FunctionDefinition{Name: "exec_command"}}},
	}
}

func TestEachScriptAnswersItsOwnRequests(t *testing.T) {
	s, client := start(t)
	s.Agent.Add(Shell("ls").Saying("looking").Costing(Usage{Input: 7, Cached: 5, Output: 3}))
	s.Judge.Default(Done("fine"))

	verdict, err := client.CreateChatCompletion(t.Context(), ask(JudgeMark))
	if err != nil {
		t.Fatal(err)
	}
	answer, err := client.CreateChatCompletion(t.Context(), ask("be brief"))
	if err != nil {
		t.Fatal(err)
	}
	message, req := answer.Choices[0].Message, s.Agent.Requests()[0]
	got := []any{verdict.Choices[0].Message.Content, message.Content, message.ToolCalls[0].Function,
		answer.Usage.PromptTokens, answer.Usage.PromptTokensDetails.CachedTokens, req.System, req.Messages}
	want := []any{`{"done":true,"blocked":false,"reason":"fine","next":""}`, "looking",
		openai.FunctionCall{Name: "exec_command", Arguments: `{"cmd":"ls"}`},
		12, 5, "be brief", []Message{{Role: "user", Text: "hello"}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	var refusal *openai.APIError
	_, err = client.CreateChatCompletion(t.Context(), ask(""))
	if !errors.As(err, &refusal) || refusal.HTTPStatusCode != http.StatusBadRequest {
		t.Errorf("a request past the script's end got %v, want status 400", err)
	}
}

func TestSlowAnswerComesWordByWord(t *testing.T) {
	s, client := start(t)
	s.Agent.Add(Say("one two").Slowly(time.Millisecond))
	stream, err := client.CreateChatCompletionStream(t.Context(), ask(""))
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	var pieces []string
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if len(chunk.Choices) > 0 && chunk.Choices[0].Delta.Content != "" {
			pieces = append(pieces, chunk.Choices[0].Delta.Content)
		}
	}
	if diff := cmp.Diff([]string{"one ", "two"}, pieces); diff != "" {
		t.Error(diff)
	}
}

func TestHangLastsUntilTheClientLeaves(t *testing.T) {
	s, client := start(t)
	s.Agent.Add(Hang())
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go func() { _, _ = client.CreateChatCompletion(ctx, ask("")) }()
	req, err := s.Agent.Wait(1, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	leave()
	if !req.Cancelled() {
		t.Error("the request was answered")
	}
}
