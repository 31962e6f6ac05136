package agent

import "testing"

func TestDisarm(t *testing.T) {
	for message, want := range map[string]string{
		"plain words":             "plain words",
		"修好它":                     "修好它",
		"/model":                  "Message: /model ",
		" \n!rm -r x":             "Message: !rm -r x",
		"# Title":                 "Message: # Title",
		"\x1b[0m/quit now":        "Message: /quit now",
		"exit":                    "Message: exit",
		"a\x1b[201~\rb\x03":       "a\nb",
		`ends in \`:               `ends in \ `,
		"see @notes":              "see @notes ",
		"use $skill":              "use $skill ",
		"mail someone@example.no": "mail someone@example.no",
	} {
		if got := disarm(message); got != want {
			t.Errorf("disarm(%q) = %q, want %q", message, got, want)
		}
	}
}

func TestParseReport(t *testing.T) {
	for payload, want := range map[string]Report{
		"7501;state=working:app=pi":                 {State: "working"},
		"7501;state=blocked:kind=auth:id=7:msg=aGk": {State: "blocked", Kind: "auth", ID: "7", Message: "hi"},
		"7501;state=error:msg=G1sySmhp":             {State: "error", Message: "hi"},
		"7501;?":                                    {},
		"0;state=done":                              {},
	} {
		if got, ok := ParseReport(payload); got != want || ok != (want != Report{}) {
			t.Errorf("ParseReport(%q) = %+v, %v, want %+v", payload, got, ok, want)
		}
	}
}
