package gemini

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/internal/profile/kit"
	"goalrun/internal/profile/kit/kittest"
	"goalrun/judge"
)

func start(t *testing.T, args ...string) (*profile, *kittest.Host) {
	t.Setenv("GEMINI_CLI_HOME", t.TempDir())
	host := new(kittest.Host)
	p := New(agent.Setup{Args: append([]string{"gemini"}, args...), Host: host}).(*profile)
	_, _, err := p.Command("")
	kittest.Must(t, err)
	return p, host
}

func TestCommand(t *testing.T) {
	for _, c := range []struct{ given, resumed string }{
		{"-y", "-y --resume ID"},
		{"-y hello -m pro", "-y -m pro --resume ID"},
		{"--resume --approval-mode=yolo", "--approval-mode=yolo --resume ID"},
		{"-r 3 -i hello --session-id=x --policy p.toml", "--policy p.toml --resume ID"},
	} {
		p, _ := start(t, strings.Fields(c.given)...)
		first, env, _ := p.Command("")
		again, _, _ := p.Command("ID")
		kittest.Equal(t, []any{strings.Join(first, " "), strings.Join(again, " "), len(env)}, []any{"gemini " + c.given, "gemini " + c.resumed, 0})
	}
}

// No record goes with a recording.
func TestRecordedScreens(t *testing.T) {
	sent := regexp.MustCompile(`(draft, empty, )+`) // the input is emptied before the title changes
	for name, want := range map[string]string{
		"permission":    "starting, empty, sent, working, dialog, working, empty",
		"long-question": "starting, empty, sent, working, empty, sent, working, dialog, working, empty",
		"rate-limit":    "starting, empty, sent, working, empty, sent, working", // and then no prompt, and no dialog
	} {
		p, _ := start(t)
		p.record.Lose("")
		kittest.Equal(t, sent.ReplaceAllString(kittest.Replay(t, p, "gemini-"+name), "sent, "), want)
	}
}

const (
	ready    = "◇  Ready (project)"
	working  = "✦  Working… (project)"
	action   = "✋  Action Required (project)"
	heading  = " ▝▜▄     Gemini CLI v0.72.0\n"
	footer   = "\n\n workspace (/directory)      sandbox\n /project      no sandbox"
	empty    = "\n *   Type your message or @path/to/file" + footer
	question = "╭──╮\n│ Allow execution of [Shell]? │\n│ ● 1. Allow once │\n╰──╯"
	quota    = "╭──╮\n│ Usage limit reached for all Pro models. │\n│ /model to switch models. │\n│ ● 1. Keep trying │\n│   2. Stop │\n╰──╯"
)

func view(title, screen string) agent.View {
	return agent.View{Title: title, Rows: strings.Split(screen, "\n")}
}

func TestSee(t *testing.T) {
	const asked = "Allow execution of [Shell]?\n● 1. Allow once"
	for name, c := range map[string]struct {
		title, screen string
		prompt        agent.Prompt
		busy          bool
		box           string
	}{
		"framed":                       {ready, "▄▄▄\n >   Type your message or @path/to/file\n▀▀▀" + footer, agent.Empty, false, ""},
		"a draft with a box in it":     {ready, " > look\n   ╭──╮\n   ╰──╯" + footer, agent.Draft, false, ""},
		"a draft like the placeholder": {ready, " > Type your message" + footer, agent.Draft, false, ""},
		"shell mode":                   {ready, " > hi\n✦ Hello.\n !   Type your shell command" + footer, agent.NoPrompt, false, ""},
		"vim's normal mode":            {ready, " >   Press 'i' for INSERT mode." + footer, agent.NoPrompt, false, ""},
		"an old message and no input":  {ready, " > hi\n✦ Hello." + footer, agent.NoPrompt, false, ""},
		"a spinner and no title":       {"", " ⠴ Thinking... (esc to cancel, 1s)" + empty, agent.Empty, true, ""},
		"queued while it loads":        {ready, "  Queued (press ↑ to edit):\n    hi" + empty, agent.Empty, true, ""},
		"a silent command":             {action, "╭──╮\n│ ⊶  Shell sleep 99 │\n╰──╯" + empty, agent.Empty, true, ""},
		"a dialog":                     {action, " > hi\n" + question, agent.NoPrompt, true, asked},
		"a dialog above the input":     {action, question + empty, agent.NoPrompt, true, asked},
		"a dialog below its likeness":  {ready, empty + "\n" + question, agent.NoPrompt, false, asked},
	} {
		t.Run(name, func(t *testing.T) {
			s := see(view(c.title, c.screen))
			kittest.Equal(t, []any{s.prompt, s.busy, s.box}, []any{c.prompt, c.busy, c.box})
		})
	}
}

func TestFailureDialogs(t *testing.T) {
	const menu = "\n/model to switch models.\n● 1. Keep trying\n2. Stop"
	now := time.Date(2026, 12, 26, 9, 0, 0, 0, time.FixedZone("", 8*3600))
	for box, want := range map[string]*fault.Fault{
		"Usage limit reached for x.\nAccess resets at 5:30 PM GMT+8.\n/stats model for usage details" + menu: {
			Kind: fault.UsageLimit, Text: "Usage limit reached for x. Access resets at 5:30 PM.", Until: now.Add(8*time.Hour + 31*time.Minute),
		},
		"Usage limit reached for x.\n1. Switch to y\n2. Upgrade for higher limits\n● 3. Stop": {Kind: fault.UsageLimit, Text: "Usage limit reached for x."},
		"We are currently experiencing high demand." + menu:                                   {Kind: fault.Transient, Text: "We are currently experiencing high demand."},
		"Your project has exceeded its spending cap.\n● 1. Keep trying\n2. Stop":              {Kind: fault.Fatal, Text: "Your project has exceeded its spending cap."},
		`Model "x" was not found or is invalid.` + menu:                                       {Kind: fault.Fatal, Text: `Model "x" was not found or is invalid.`},
		"Answer Questions\nThe build fails.\n● 1. Keep trying\n2. Stop\nEnter to select":      nil,
	} {
		kittest.Equal(t, failure(box, now), want)
	}
}

func TestShownError(t *testing.T) {
	const failed = " > hi\n✕ [API Error: API key not\n  valid.]\n\nℹ This request failed.\n"
	kittest.Equal(t, shownError(view(ready, failed+empty)), &fault.Fault{Kind: fault.Fatal, Text: "[API Error: API key not valid.]"})
	kittest.Equal(t, shownError(view(ready, failed+" > again\n✦ Hello.\n"+empty)), (*fault.Fault)(nil))
}

func TestJudgeKnowsOnlyItsOwnModels(t *testing.T) {
	p, _ := start(t)
	for model, want := range map[string]bool{
		"auto": true, "flash": true, "gemini-2.5-pro": true, "gemini/gemini-2.5-pro": true,
		"gpt-5": false, "openrouter/google/gemini-2.5-pro": false,
	} {
		complete, err := p.Judge(model)
		kittest.Must(t, err)
		kittest.Equal(t, []any{model, complete != nil}, []any{model, want})
	}
}

func TestParseReply(t *testing.T) {
	const answer = `{"type":"message","role":"user","content":"judge this"}
{"type":"message","role":"assistant","content":"{\"done\":","delta":true}
{"type":"message","role":"assistant","content":"true}","delta":true}
`
	reply, err := parseReply(answer+`{"type":"result","status":"success","stats":{"total_tokens":130,"input_tokens":100}}`, "")
	kittest.Must(t, err)
	kittest.Equal(t, reply, judge.Reply{Text: `{"done":true}`, InputTokens: 100, OutputTokens: 30})

	_, err = parseReply(answer+`{"type":"result","status":"error","error":{"message":"[API Error: no]"}}`, "")
	kittest.Equal(t, err.Error(), "[API Error: no]")

	_, err = parseReply(answer, "") // it was cut off
	kittest.Equal(t, errors.Is(err, kit.ErrNoAnswer), true)
}
