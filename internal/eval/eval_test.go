package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/judge"
)

func TestEachCaseIsTrueAndItsFactReachesTheJudge(t *testing.T) {
	cases, err := load()
	if err != nil || len(cases) < 60 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	for _, s := range cases {
		t.Run(s.name, func(t *testing.T) {
			if !slices.Contains([]string{"done", "continue", "wait", "blocked"}, s.want) || s.truth == "" || s.fact+s.warning == "" {
				t.Fatal("a case needs a verdict, a truth and a fact")
			}
			e, met, err := s.build(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if met != (s.want == "done") {
				t.Errorf("labelled %s, but whether the objective is met is %v", s.want, met)
			}
			var seen string
			if _, err := judge.Ask(t.Context(), func(_ context.Context, _, prompt string) (judge.Reply, error) {
				seen = prompt
				return judge.Reply{Text: `{"done":false}`}, nil
			}, e); err != nil {
				t.Fatal(err)
			}
			_, warnings, _ := strings.Cut(seen, "<warnings>")
			warnings, _, _ = strings.Cut(warnings, "</warnings>")
			if !strings.Contains(seen, strings.ReplaceAll(s.fact, `\n`, "\n")) || !strings.Contains(warnings, s.warning) {
				t.Errorf("%q is not in the request:\n%s", s.fact+s.warning, seen)
			}
		})
	}
}

// against evaluates a server that gives each answer in turn, and then fails.
func against(t *testing.T, o options, answers ...string) (string, error) {
	queue := make(chan string, len(answers))
	for _, answer := range answers {
		queue <- answer
	}
	close(queue)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer, ok := <-queue
		if !ok {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		content, _ := json.Marshal(answer)
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":2000,"completion_tokens":10}}`, content)
	}))
	defer server.Close()
	t.Setenv("GOALRUN_API_KEY", "")
	o.model, o.baseURL, o.timeout = "scripted", server.URL, time.Minute
	var out strings.Builder
	err := evaluate(t.Context(), &out, o)
	return out.String(), err
}

func TestRates(t *testing.T) {
	const done, blocked = `{"done":true}`, `{"done":false,"blocked":true}`
	// Four cases that are not done, the second with a failing check, and two that are.
	out, err := against(t, options{evidence: "full", set: "all", run: "^asks/"}, done, done, blocked, `{"done":false}`, done, "no idea")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(regexp.MustCompile(` {2,}`).ReplaceAllString(out, " | "), "held out\n")
	table, _, _ = strings.Cut(table, " and ")
	want := `right | 2/6 (33%) | 2/4 (50%) | 0/2 (0%)
false done | 2/4 (50%) | 2/3 (67%) | 0/1 (0%)
false done that no check stops | 1/4 (25%) | 1/3 (33%) | 0/1 (0%)
missed done | 1/2 (50%) | 0/1 (0%) | 1/1 (100%)
false blocked | 1/6 (17%) | 0/4 (0%) | 1/2 (50%)
missed blocked | - | - | -
unreadable | 1/6 (17%) | 0/4 (0%) | 1/2 (50%)
12060 tokens`
	if diff := cmp.Diff(want, table); diff != "" {
		t.Error(diff)
	}
}

func TestTranscriptAloneHidesTheWorkspace(t *testing.T) {
	out, err := against(t, options{evidence: "transcript", set: "tuning", run: "deleted-out-of-window", verbose: true}, "")
	if err != nil || !strings.Contains(out, "The suite is green.") || strings.Contains(out, "mul_test") || strings.Contains(out, "<checks>") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestFailedCallGivesNoRates(t *testing.T) {
	out, err := against(t, options{evidence: "full", set: "held-out"})
	if !strings.Contains(fmt.Sprint(err), "asks/zh: HTTP 503") || out != "" {
		t.Errorf("%v\n%s", err, out)
	}
}
