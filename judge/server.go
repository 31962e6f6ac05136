package judge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"goalrun/internal/fault"
	"goalrun/internal/text"
)

const (
	maxBody      = 2 << 20 // bytes of a response, reasoning included
	maxRedirects = 5
	// A shorter key is a stand-in for a local server, and masking it would garble the answer.
	minKey = 8
)

// client follows a redirect only within the server. net/http would carry the
// key to a subdomain or another port, and the evidence to anywhere.
var client = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if first := via[0]; len(via) > maxRedirects || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method {
		return http.ErrUseLastResponse
	}
	return nil
}}

// A server is a resolved endpoint.
type server struct{ url, model, keyVar, key string }

// complete sends only the model and the messages: there is no output limit,
// temperature or response format that every provider accepts.
func (s server) complete(ctx context.Context, system, prompt string) (Reply, error) {
	var x exchange
	config := openai.DefaultConfig(s.key)
	config.BaseURL, config.HTTPClient = s.url, &x
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model: s.model,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: system},
			{Role: openai.ChatMessageRoleUser, Content: prompt},
		},
	})
	if err != nil || x.status != http.StatusOK || len(response.Choices) == 0 || response.Choices[0].FinishReason == "error" {
		return Reply{}, s.failure(&x, err)
	}
	message := response.Choices[0].Message
	for _, part := range message.MultiContent {
		message.Content += part.Text
	}
	return Reply{Text: s.mask(message.Content), InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens}, nil
}

// failure classifies a call by the response's own body, because go-openai
// drops an error's details, and all of one that arrives inside a 200.
func (s server) failure(x *exchange, err error) fault.Fault {
	body, now := strings.TrimSpace(s.mask(string(x.body))), time.Now()
	switch {
	case x.err != nil && errors.Is(err, context.DeadlineExceeded):
		return classify(err)
	case x.err != nil:
		return fault.Fault{Kind: fault.Transient, Text: text.Line(s.mask(x.err.Error()))}
	case x.status == 0: // go-openai refused to send it
		return fault.Fault{Kind: fault.Fatal, Text: fmt.Sprintf("%s: %v; choose another --model", s.model, err)}
	case x.status/100 == 3:
		return fault.Fault{Kind: fault.Fatal, Text: fmt.Sprintf("%s redirects to %s; if you trust that address, give it as --base-url",
			s.url, text.Brief(s.mask(x.header.Get("Location")), maxLabel))}
	case x.status/100 == 2 && strings.HasPrefix(body, "<"):
		return fault.Fault{Kind: fault.Fatal, Text: s.url + " answers with a web page; check the base URL, which usually ends in /v1"}
	case x.status/100 == 2:
		return fault.Classify(0, "no completion in the response: "+cmp.Or(body, "it is empty"), now)
	}
	f := fault.Classify(x.status, strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", x.status, body), ": "), now)
	if until := fault.RetryAfter(x.header.Get("Retry-After"), now); !until.IsZero() {
		if x.status == http.StatusPaymentRequired {
			f.Kind = fault.Transient // OpenRouter: the credit is held by requests in flight
		}
		if f.Kind != fault.Fatal && until.After(f.Until) {
			f.Until = until
		}
	}
	switch {
	case f.Kind != fault.Fatal:
	case x.status == http.StatusUnauthorized && s.keyVar != "":
		f.Text += "; check " + s.keyVar
	case x.status == http.StatusNotFound:
		f.Text += "; check --model, and that " + s.url + " is the whole base URL (most end in /v1)"
	}
	return f
}

// mask hides the key, which some servers repeat when they refuse it.
func (s server) mask(message string) string {
	if len(s.key) < minKey {
		return message
	}
	hidden := "[masked " + s.keyVar + "]"
	return strings.NewReplacer(s.key, hidden, strings.ReplaceAll(s.key, "/", `\/`), hidden).Replace(message)
}

// An exchange makes one HTTP call for go-openai, and keeps the capped response.
type exchange struct {
	status int
	header http.Header
	body   []byte
	err    error
}

func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if x.err = err; err != nil {
		return nil, err
	}
	defer response.Body.Close()
	x.status, x.header = response.StatusCode, response.Header
	if x.body, x.err = io.ReadAll(io.LimitReader(response.Body, maxBody+1)); len(x.body) > maxBody {
		x.err = fmt.Errorf("the response is larger than %d MiB", maxBody>>20)
	}
	if x.err != nil {
		return nil, x.err
	}
	kept := *response
	kept.Body = io.NopCloser(bytes.NewReader(x.body))
	return &kept, nil
}
