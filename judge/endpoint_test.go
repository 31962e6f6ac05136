package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/fault"
)

const completion = `{"choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`

// keys is an environment in which every key variable is set, each to its own value.
func keys(name string) string {
	if strings.HasSuffix(name, "_KEY") {
		return "made/up-" + name
	}
	return ""
}

func only(name, value string) func(string) string {
	return func(asked string) string { return map[string]string{name: value}[asked] }
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func call(ctx context.Context, t *testing.T, url string, getenv func(string) string) (Reply, fault.Fault) {
	t.Helper()
	complete, err := Endpoint("openai/m", url, getenv)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := complete(ctx, "s", "p")
	f, ok := errors.AsType[fault.Fault](err)
	if err != nil && !ok {
		t.Fatalf("%v is no Fault", err)
	}
	return reply, f
}

func TestEachProviderGetsItsOwnKey(t *testing.T) {
	for spec, want := range map[string][3]string{
		"gpt-5":            {"https://api.openai.com/v1", "gpt-5", "OPENAI_API_KEY"},
		"OpenAI/gpt-5":     {"https://api.openai.com/v1", "gpt-5", "OPENAI_API_KEY"},
		"anthropic/c":      {"https://api.anthropic.com/v1", "c", "ANTHROPIC_API_KEY"},
		"gemini/g":         {"https://generativelanguage.googleapis.com/v1beta/openai", "g", "GEMINI_API_KEY"},
		"openrouter/a/b":   {"https://openrouter.ai/api/v1", "a/b", "OPENROUTER_API_KEY"},
		"deepseek/d":       {"https://api.deepseek.com", "d", "DEEPSEEK_API_KEY"},
		"ollama/qwen3:14b": {"http://localhost:11434/v1", "qwen3:14b", ""},
	} {
		got, err := resolve(spec, "", keys)
		if err != nil || got != (server{want[0], want[1], want[2], keys(want[2])}) {
			t.Errorf("%s: got %+v, %v", spec, got, err)
		}
	}
}

func TestOpenAIBaseURLMovesOnlyOpenAI(t *testing.T) {
	const local = "http://localhost:1/v1"
	for spec, want := range map[string]string{"m": local, "openai/m": local, "ollama/m": presets["ollama"].url} {
		if got, err := resolve(spec, "", only("OPENAI_BASE_URL", local+"/")); err != nil || got.url != want {
			t.Errorf("%s: got %+v, %v", spec, got, err)
		}
	}
}

func TestUnresolvableJudgeNamesTheFix(t *testing.T) {
	for _, c := range []struct {
		model, url string
		getenv     func(string) string
		fix        string
	}{
		{"anthropic/c", "", only("OPENAI_API_KEY", "secret"), "set ANTHROPIC_API_KEY"},
		{"m", "", only("GOALRUN_API_KEY", "secret"), "set OPENAI_API_KEY"},
		{"acme/m", "", keys, "anthropic, deepseek, gemini, ollama, openai, openrouter"},
		{"openai/", "", keys, "--model"},
		{" ", "http://localhost:1", keys, "--model"},
		{"m", "localhost:8080", keys, "--base-url must be"},
		{"m", "http://me:secret@localhost/v1", keys, "GOALRUN_API_KEY"},
		{"m", "http://localhost/v1?key=secret", keys, "GOALRUN_API_KEY"},
		{"m", "", only("OPENAI_BASE_URL", "ftp://x"), "OPENAI_BASE_URL must be"},
		{"m", "", only("OPENAI_API_KEY", "secret\nmore"), "OPENAI_API_KEY holds a line break"},
	} {
		_, err := Endpoint(c.model, c.url, c.getenv)
		if got := fmt.Sprint(err); !strings.Contains(got, c.fix) || strings.Contains(got, "secret") {
			t.Errorf("%q at %q: %v", c.model, c.url, err)
		}
	}
}

func TestBaseURLGetsThePortableRequestAndOnlyItsOwnKey(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		echo, _ := json.Marshal(fmt.Sprint(r.URL.Path, " ", r.Header.Get("Authorization"), " ", string(body)))
		fmt.Fprint(w, strings.Replace(completion, `"hi"`, string(echo), 1))
	})
	const body = ` {"model":"openai/m","messages":[{"role":"system","content":"s"},{"role":"user","content":"p"}],"stream":false}`
	for authorization, getenv := range map[string]func(string) string{"Bearer [masked GOALRUN_API_KEY]": keys, "": only("OPENAI_API_KEY", "made-up")} {
		for _, path := range []string{"/v1", "/v1/", "/v1/chat/completions"} {
			got, f := call(t.Context(), t, url+path, getenv)
			if diff := cmp.Diff(Reply{"/v1/chat/completions " + authorization + body, 7, 2}, got); diff != "" {
				t.Error(f, diff)
			}
		}
	}
}

func TestContentInPartsIsJoined(t *testing.T) {
	got, f := call(t.Context(), t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "\n\n"+`{"choices":[{"message":{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`)
	}), keys)
	if got.Text != "ab" {
		t.Errorf("got %q, %v", got.Text, f)
	}
}

func TestFailuresAreClassified(t *testing.T) {
	for _, c := range []struct {
		status           int
		retryAfter, body string
		kind             fault.Kind
		says             string
		wait             time.Duration
	}{
		{429, "120", `{"error":{"message":"slow down"}}`, fault.Transient, "HTTP 429", 2 * time.Minute},
		{429, "120", `{"error":{"message":"no","type":"insufficient_quota"}}`, fault.Fatal, "insufficient_quota", 0},
		{429, "1", `{"error":{"message":"no","type":"usage_limit_reached","resets_in_seconds":600}}`, fault.UsageLimit, "usage_limit", 10 * time.Minute},
		{429, "", `[{"error":{"details":[{"retryDelay":"60s"}]}}]`, fault.Transient, "429", time.Minute},
		{402, "", `{"error":"no credit"}`, fault.Fatal, "no credit", 0},
		{402, "60", `{"error":"no credit"}`, fault.Transient, "no credit", time.Minute},
		{401, "", `{"error":{"message":"bad made/up-GOALRUN_API_KEY made\/up-GOALRUN_API_KEY"}}`, fault.Fatal, "check GOALRUN_API_KEY", 0},
		{404, "", "", fault.Fatal, "/v1", 0},
		{400, "", `{"error":{"message":"x","type":"exceed_context_size_error"}}`, fault.Overflow, "context", 0},
		{502, "", "<html>Bad Gateway</html>", fault.Transient, "Bad Gateway", 0},
		{200, "", "<html></html>", fault.Fatal, "base URL", 0},
		{200, "", "", fault.Transient, "empty", 0},
		{200, "", `{"choices":[]}`, fault.Transient, "no completion", 0},
		{200, "", `{"error":{"code":402,"message":"top up"}}`, fault.Fatal, "top up", 0},
		{200, "", `{"choices":[{"finish_reason":"error","error":{"code":502,"message":"lost"}}]}`, fault.Transient, "lost", 0},
		{200, "", completion + strings.Repeat(" ", maxBody), fault.Transient, "larger than 2 MiB", 0},
	} {
		before := time.Now()
		_, f := call(t.Context(), t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}), keys)
		onTime := c.wait == 0 && f.Until.IsZero() || c.wait > 0 && !f.Until.Before(before.Add(c.wait)) && !f.Until.After(time.Now().Add(c.wait))
		if f.Kind != c.kind || !strings.Contains(f.Text, c.says) || strings.Contains(f.Text, "up-GOALRUN") || !onTime {
			t.Errorf("%d %.80s: got %s %q until %v", c.status, c.body, f.Kind, f.Text, f.Until)
		}
	}
}

func TestRedirectStaysOnTheServer(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request reached another server") })
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		target := map[string]string{"away": other, "moved": "/v1/chat/completions", "loop": r.URL.Path}[strings.Split(r.URL.Path, "/")[1]]
		if target == "" {
			fmt.Fprint(w, completion)
			return
		}
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	})
	if got, f := call(t.Context(), t, url+"/moved", keys); got.Text != "hi" {
		t.Errorf("a redirect within the server: %v", f)
	}
	for _, path := range []string{"/away", "/loop"} {
		if _, f := call(t.Context(), t, url+path, keys); f.Kind != fault.Fatal || !strings.Contains(f.Text, "redirects to") {
			t.Errorf("%s: got %s %q", path, f.Kind, f.Text)
		}
	}
}

func TestDroppedConnectionAndDeadlineAreTransient(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if _, f := call(t.Context(), t, url, keys); f.Kind != fault.Transient {
		t.Errorf("got %s %q", f.Kind, f.Text)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, f := call(ctx, t, url, keys); f.Kind != fault.Transient || !strings.Contains(f.Text, "--judge-timeout") {
		t.Errorf("got %s %q", f.Kind, f.Text)
	}
}
