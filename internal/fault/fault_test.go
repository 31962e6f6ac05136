package fault

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// now is 20:30 in a zone one hour east of UTC.
var now = time.Date(2026, 12, 25, 20, 30, 0, 0, time.FixedZone("here", 3600))

const geminiQuota = `[{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.",
"status":"RESOURCE_EXHAUSTED","details":[{"violations":[{"quotaId":"GenerateRequestsPerMinutePerProjectPerModel-FreeTier"}]},{"retryDelay":"34.5s"}]}}]`

var geminiDaily = strings.Replace(geminiQuota, "PerMinute", "PerDay", 1)

func TestKinds(t *testing.T) {
	for want, messages := range map[Kind][]string{
		Transient: {
			"", "something nobody has seen before", "took 401 ms and then stopped", "read 404 bytes", "Error: 400.5 seconds passed",
			`429: {"message":"Rate limit reached","type":"rate_limit_error"}`,
			`429: {"message":"slow down","type":"invalid_request_error"}`,
			`529: {"message":"neutral"}`, "408: timeout",
			"Connection error.: other side closed (UND_ERR_SOCKET)",
			"terminated: other side closed (UND_ERR_SOCKET)",
			"API Error: Request rejected (429)", "API Error: 500 authentication failed upstream",
			"API Error: Connection dropped (ECONNRESET)",
			"exceeded retry limit, last status: 429 Too Many Requests",
			"We’re currently experiencing high demand",
			"stream disconnected before completion",
			"context deadline exceeded",
			"429 Rate limit reached for gpt-4o on tokens per min (TPM). Add a payment method at /account/billing.",
			"429 You have hit your rate limit",
			"Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'",
			"ThrottlingException: Too many tokens, please wait before trying again.",
			"API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited",
			geminiQuota,
		},
		UsageLimit: {
			`429: {"type":"usage_limit_reached","message":"The usage limit has been reached"}`,
			"You've hit your 5-hour limit · resets 8:49pm (UTC)",
			"You've hit your weekly limit", "You've hit your limit · resets 3am", "5-hour limit reached ∙ resets 3pm",
			"You’ve hit your usage limit. Upgrade to Pro or purchase more credits, or try again at 8:45 PM.",
			"You have hit your ChatGPT usage limit (plus plan). Try again in ~35 min.",
			"Usage limit reached", "Claude AI usage limit reached|1798230000", "usage_limit_exceeded",
			"429 Rate limit exceeded: free-models-per-day",
			"429 Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 free model requests per day",
			"429 Rate limit reached on requests per day (RPD)",
			"You have exhausted your daily quota on this model.",
			geminiDaily,
		},
		Fatal: {
			`401: {"message":"neutral"}`, `402: {"message":"neutral"}`, "API Error: 400 tools.0: bad schema", "Error code: 403 - {}",
			`429: {"message":"You exceeded your current quota","type":"insufficient_quota"}`,
			"429 You exceeded your current quota, please check your plan and billing details.",
			`429: {"code":"credit_balance_exhausted"}`, `429: {"code":"organization_spend_limit_exceeded"}`,
			`429: {"code":"project_spend_limit_exceeded"}`, `429: {"code":"organization_usage_limit_exceeded"}`,
			"429 You have reached your specified API usage limits.", "You've hit your monthly spend limit",
			"Quota exceeded", "Quota exceeded. Check your plan and billing details. (usage_limit_exceeded)",
			"unexpected status 401 Unauthorized", "Invalid API key · Please run /login", "Not logged in",
			"Credit balance is too low", "Insufficient Balance", "authentication_failed", "billing_error",
			"No API key found for anthropic", "OAuth token has expired", "litellm.AuthenticationError: no",
			`{"error":{"code":404,"message":"no such thing"}}`,
		},
		Overflow: {
			"Context overflow recovery failed: 500", "413: too big", "Prompt is too long", "context_window_exceeded",
			`400: {"type":"exceed_context_size_error"}`, "the request exceeds the available context size",
			`400: {"code":"context_length_exceeded","type":"invalid_request_error"}`,
			"400 This model's maximum context length is 8192 tokens.",
			"400 prompt is too long: 213462 tokens > 200000 maximum",
			"400 The input token count (1196265) exceeds the maximum number of tokens allowed",
			"400 the input length exceeds the context length",
			"429 Request too large for gpt-4o on tokens per min (TPM): Limit 10000, Requested 20000",
			"Codex ran out of room in the model's context window.", "litellm.ContextWindowExceededError: x",
		},
	} {
		for _, message := range messages {
			if got := Classify(0, message, now).Kind; got != want {
				t.Errorf("%q is %s, want %s", message, got, want)
			}
		}
	}
}

func TestGivenStatusOutranksTheMessage(t *testing.T) {
	if got := Classify(503, "upstream said error 401", now).Kind; got != Transient {
		t.Errorf("got %s", got)
	}
	if diff := cmp.Diff(Fault{Kind: Fatal, Text: "HTTP 401"}, Classify(401, "", now)); diff != "" {
		t.Error(diff)
	}
}

func TestTextIsOneShortCleanLine(t *testing.T) {
	got := Classify(0, "\x1b[31mboom\r\nnow "+strings.Repeat("长", 1e5), now).Error()
	if want := "boom now " + strings.Repeat("长", maxText-10) + "…"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestResetTimes(t *testing.T) {
	const none, minute, hour, day = time.Duration(0), time.Minute, time.Hour, 24 * time.Hour
	for message, want := range map[string]time.Duration{
		`{"type":"usage_limit_reached","resets_at":1798230600,"resets_in_seconds":5}`: hour,
		`{\"resetsAt\": 1798230600000}`:                                               hour,
		"Claude AI usage limit reached|1798230600":                                    hour,
		`{"resets_in_seconds":90}`:                                                    90 * time.Second,
		`{"resets_at":"2026-12-25T21:30:00Z"}`:                                        2 * hour,
		"limit will reset at 2026-12-25 21:30:00":                                     hour,
		"try again at 8:45 PM.":                                                       15 * minute,
		"try again at 8:45\u202fPM":                                                   15 * minute,
		"try again at 21:00":                                                          30 * minute,
		"try again at 8:29 PM":                                                        -minute,
		"try again at 8:00 PM":                                                        day - 30*minute,
		"try again at 12:10 AM":                                                       3*hour + 40*minute,
		"resets 12pm":                                                                 15*hour + 30*minute,
		"resets 8:49pm (UTC)":                                                         hour + 19*minute,
		"resets at 20:49 UTC":                                                         hour + 19*minute,
		"resets 5am (Asia/Shanghai)":                                                  hour + 30*minute,
		"resets 3pm (America/New_York)":                                               30 * minute,
		"resets 3pm (Mars/Olympus)":                                                   none,
		"try again at Dec 28th, 2026 2:22 AM":                                         2*day + 5*hour + 52*minute,
		"resets Dec 27, 8:30pm":                                                       2 * day,
		"resets Jan 1 at 7:30pm (UTC)":                                                7 * day,
		"try again in 2 hours 5 minutes":                                              2*hour + 5*minute,
		"Try again in 1 day, 2 hours and 1 minute":                                    day + 2*hour + minute,
		"Try again in ~35 min.":                                                       35 * minute,
		"Your quota will reset after 2h5m3s.":                                         2*hour + 5*minute + 3*time.Second,
		"Please try again in 250ms.":                                                  250 * time.Millisecond,
		"try again in 99999999999999999999 days":                                      maxWait,
		geminiQuota:                                                                   34500 * time.Millisecond,
		geminiDaily:                                                                   none,
		"You've hit your 5-hour limit":                                                none,
		"try again with 5 shorter messages":                                           none,
		"try again at 25:99":                                                          none,
		"401: try again in 5 minutes":                                                 none,
	} {
		got := Classify(0, message, now).Until
		if want == none && !got.IsZero() || want != none && !got.Equal(now.Add(want)) {
			t.Errorf("%q: until %v, want now + %v", message, got, want)
		}
	}
}

func TestResetAcrossAClockChange(t *testing.T) {
	eve := time.Date(2027, 3, 27, 22, 0, 0, 0, time.UTC)
	got := Classify(0, "usage limit · resets 9am (Europe/Berlin)", eve).Until
	if want := time.Date(2027, 3, 28, 7, 0, 0, 0, time.UTC); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Time{
		"30": now.Add(30 * time.Second), " 1.5 ": now.Add(1500 * time.Millisecond), "1e30": now.Add(maxWait),
		"Fri, 25 Dec 2026 20:30:00 GMT": now.Add(time.Hour),
		"":                              {}, "0": {}, "-5": {}, "NaN": {}, "soon": {},
	} {
		if got := RetryAfter(header, now); !got.Equal(want) {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
}

func TestBanner(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"Error: 429 Too Many Requests", "error: 429", "ERROR: rate limit exceeded", "[ERROR] 503 Service Unavailable",
			`Error: 429: {"message":"slow down"}`, "Error 429: slow down", "Error: 500 Internal Server Error", "Error (529): Overloaded",
			"Error: 429 test quota", "Error: 503 upstream unavailable", "Error: HTTP 502",
			"Error: Connection error.", "Error: insufficient_quota", "Error：rate_limit_error", "Error code: 401 - {}",
			"Error: You've hit your usage limit.", "\x1b[31m✖ Error: Overloaded\x1b[0m", "⚠️ Error: invalid API key",
			"  ⎿  API Error: 500 oops", "✕ [API Error: got status: 429]", "API Error (Request timed out.)",
			"■ exceeded retry limit, last status: 429", "■ unexpected status 401 Unauthorized", "■ Quota exceeded. Check your plan.",
			"■ We’re currently experiencing high demand", "You've hit your 5-hour limit · resets 8:49pm (UTC)",
			"litellm.RateLimitError: slow down", "litellm.exceptions.APIConnectionError: x", "litellm.Timeout: x",
			"openai.AuthenticationError: no", "RateLimitError: slow down",
		},
		false: {
			"", "Error:", "Done.", "I fixed the handler so that a 429 is retried.", "The API error: 429 is now handled.",
			"429 tests passed", "Error handling for 429 Too Many Requests is done", "Rate limit exceeded errors are now retried",
			"- Error: 429 Too Many Requests", "// Error: 429", `"Error: 429 Too Many Requests"`, "> Error: 429",
			"Error: Cannot find module 'rate-limit'", "error: undefined: rateLimit", "error[E0425]: cannot find value",
			"Error: expected status 429, got 200", "Error: 500 tests failed", "Error: 404 Not Found", "error: 429 warnings emitted",
			"main.go:429:5: error: rate limit", "Error: limiter_test.go:12: rate limit exceeded",
			"Error: connect ECONNREFUSED 127.0.0.1:5432", "error: call of overloaded 'f(int)' is ambiguous",
			"AssertionError: 429 != 200", "error: write: disk quota exceeded", "■ Conversation interrupted",
		},
	} {
		for _, line := range lines {
			if Banner(line) != want {
				t.Errorf("Banner(%q) is not %v", line, want)
			}
		}
	}
}
