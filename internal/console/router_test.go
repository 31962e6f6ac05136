package console

import (
	"slices"
	"strings"
	"testing"
)

// A keyboard is a Console without a terminal, and a record of its hooks' calls.
type keyboard struct {
	*Console
	decoder  decoder
	inDialog bool
	sent     string
	keys     []Key
	lines    []string
}

func newKeyboard() *keyboard {
	return &keyboard{Console: &Console{cols: 40, rows: 12, router: router{ownLine: true}}}
}

func (k *keyboard) hooks() Hooks {
	return Hooks{
		Send:     func(p []byte) { k.sent += string(p) },
		Key:      func(key Key) { k.keys = append(k.keys, key) },
		AtPrompt: func() bool { return !k.inDialog },
		Line:     func(line string) { k.lines = append(k.lines, line) },
	}
}

func (k *keyboard) press(reads ...string) {
	for _, read := range reads {
		k.dispatch(k.hooks(), k.decoder.feed([]byte(read)), false)
	}
}

// pause is a long time without a key.
func (k *keyboard) pause() {
	k.dispatch(k.hooks(), k.decoder.expire(), false)
	k.dispatch(k.hooks(), nil, true)
}

func pasted(s string) string { return pasteStart + s + pasteEnd }

func TestWhoGetsALine(t *testing.T) {
	const mouse = "\x1b[<35;3;4M"
	for name, c := range map[string]struct {
		keys             string // "…" is a pause
		asking, inDialog bool
		agent, line      string
	}{
		"goal":                {keys: "/goal 写完 it\r", line: "/goal 写完 it"},
		"bare":                {keys: "/goal\r", line: "/goal"},
		"capitals":            {keys: "/GOAL Stop\r", line: "/goal Stop"},
		"wide space":          {keys: "/goal\u3000写\r", line: "/goal 写"},
		"tab":                 {keys: "/goal\tstop\r", line: "/goal stop"},
		"kitty":               {keys: "\x1b[47u\x1b[47;1:3ugoal\x1b[32ux\x1b[13u", line: "/goal x"},
		"slowly":              {keys: "/…go…al x\r", agent: "/goal\x7f\x7f\x7f\x7f\x7f", line: "/goal x"},
		"with a slip":         {keys: "/gi\x7foal x\r", agent: "/gi\x7foal\x7f\x7f\x7f\x7f\x7f", line: "/goal x"},
		"with a moving mouse": {keys: "/g" + mouse + "oal " + mouse + "x\r", agent: mouse + mouse, line: "/goal x"},
		"pasted whole":        {keys: pasted("/goal one\rtwo") + "\r", line: "/goal one\ntwo"},
		"pasted behind":       {keys: "/goal " + pasted("one\r\n\x1b[31mtwo") + "\r", line: "/goal one\ntwo"},
		"edited":              {keys: "/goal one too\x17two\x01\x1b[3~O\r", line: "/goal One two"},
		"after an erased one": {keys: "hi\x15/goal x\r", agent: "hi\x15", line: "/goal x"},
		"given up":            {keys: "/goal x\x1b…hi\r", agent: "hi\r"},
		"erased":              {keys: "/goal x\x7f\x7fhi\r", agent: "hi\r"},
		"another command":     {keys: "/goals\r/go\r/model\r", agent: "/goals\r/go\r/model\r"},
		"inside a draft":      {keys: "see /goal x\r", agent: "see /goal x\r"},
		"inside a paste":      {keys: pasted("a\r/goal x\x1d"), agent: pasted("a\r/goal x\x1d")},
		"in a dialog":         {keys: "/goal x\r", inDialog: true, agent: "/goal x\r"},

		"Ctrl-]":              {keys: "half\x1dstop\r done", inDialog: true, agent: "half done", line: "/goal stop"},
		"Ctrl-] and the word": {keys: "\x1d/goal stop\r", line: "/goal stop"},

		"reply":                    {keys: "同意\r", asking: true, line: "同意"},
		"pasted reply":             {keys: pasted("/tmp\rtoo") + "\r", asking: true, line: "/tmp\ntoo"},
		"verb for a reply":         {keys: "/goal clear\r", asking: true, line: "/goal clear"},
		"command for a reply":      {keys: "/quit\r", asking: true, agent: "/quit\r"},
		"dialog over a reply":      {keys: "y\r", asking: true, inDialog: true, agent: "y\r"},
		"Ctrl-] for a reply":       {keys: "\x1dyes\r", asking: true, inDialog: true, line: "yes"},
		"empty reply goes nowhere": {keys: " \r", asking: true},
	} {
		for _, split := range []func(string) []string{bytewise, func(s string) []string { return []string{s} }} {
			k := newKeyboard()
			k.inDialog = c.inDialog
			k.Ask(c.asking)
			for burst := range strings.SplitSeq(c.keys, "…") {
				k.press(split(burst)...)
				k.pause()
			}
			if line := strings.Join(k.lines, "|"); k.sent != c.agent || line != c.line {
				t.Errorf("%s: the agent got %q and goalrun %q, want %q and %q", name, k.sent, line, c.agent, c.line)
			}
		}
	}
}

func TestAQuestionDoesNotSplitADraft(t *testing.T) {
	k := newKeyboard()
	k.press("one ")
	k.Ask(true)
	k.press("more\r", "yes\r")
	if k.sent != "one more\r" || !slices.Equal(k.lines, []string{"yes"}) {
		t.Errorf("the agent got %q and goalrun %q", k.sent, k.lines)
	}
}

func TestWithoutAnOwnLineTheAgentGetsAll(t *testing.T) {
	const keys = "/goal x\r\x1dyes\r"
	k := newKeyboard()
	k.router.ownLine = false
	k.Ask(true)
	if k.press(keys); k.sent != keys {
		t.Errorf("the agent got %q", k.sent)
	}
}

func TestOnlyTypingIsADraft(t *testing.T) {
	drafts := map[string]bool{
		"a": true, pasted("a"): true, "/go": true, "\x1d": true, "a\x1b[13;2u": true,
		"a\r": false, "a\r\n": false, "a\x7f": false, "a b\x17\x17": false, "a\x03": false, "a\x01\x0b": false,
	}
	for _, input := range slices.Concat(meanings[opReport], meanings[opRelease], meanings[opMove], meanings[opLeft]) {
		drafts[input] = false
	}
	for input, want := range drafts {
		k := newKeyboard()
		if k.press(input); k.Drafting() != want {
			t.Errorf("after %q, Drafting is %v", input, !want)
		}
	}
}

func TestKeysAreToldByKind(t *testing.T) {
	k := newKeyboard()
	k.press("ab\x1b[D\x1b[I", pasted("中"), "\x1b[<0;3;4M\r\x1b[27u\x1b[27;1:3u\x03\x1a\x04")
	want := []Key{{}, {}, {Kind: Moved}, {}, {Enter, "a中b"}, {Kind: Escape}, {Kind: Interrupt}, {Kind: Suspend}, {Kind: Quit}}
	if !slices.Equal(k.keys, want) {
		t.Errorf("got %v, want %v", k.keys, want)
	}
}
