package console

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// decode reads pieces as if each were one read, and then lets the decoder give up.
func decode(pieces ...string) []event {
	var d decoder
	var events []event
	for _, piece := range pieces {
		events = append(events, d.feed([]byte(piece))...)
	}
	return append(events, d.expire()...)
}

// meanings are the forms in which terminals send each key, and all else that they send.
var meanings = map[op][]string{
	opEscape:    {"\x1b", "\x1b[27u", "\x1b[27;1u", "\x1b[27;1:1u", "\x1b[27;65u", "\x1b[27;129:2u", "\x1b[27;1;27~"},
	opEnter:     {"\r", "\x1b[13u", "\x1b[13;129u", "\x1bOM", "\x1b[57414u"},
	opNewline:   {"\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~"},
	opInterrupt: {"\x03", "\x1b[99;5u", "\x1b[27;5;99~", "\x1b[1089::99;5u"},
	opSuspend:   {"\x1a", "\x1b[122;5u", "\x1b[122;69u", "\x1b[27;5;122~"},
	opOwnLine:   {"\x1d", "\x1b[93;5u", "\x1b[27;5;93~"},
	opBackspace: {"\x7f", "\b", "\x1b[127u"},
	opLeft:      {"\x1b[D", "\x1bOD", "\x1b[1;1:1D", "\x02"},
	opWordLeft:  {"\x1b[1;5D", "\x1bb", "\x1b\x1b[D"},
	opMove:      {"\x1b[A", "\x1bOB", "\x1b[5~", "\x1bOP", "\x1b[15~", "\x1b[[A", "\x1b[Z", "\x1b[27;2u"},
	opEdit:      {"\x1bx", "\x19", "\x1b]", "\x1b[", "\x1bP", "\x1bO"},
	opRelease:   {"\x1b[27;1:3u", "\x1b[97;1:3u", "\x1b[1;1:3A", "\x1b[57441;2u"},
	opReport: {
		"\x1b[<0;3;4M", "\x1b[<35;30;14m", "\x1b[M \x1b\xff", "\x1b[I", "\x1b[O", "\x1b[12;40R", "\x1b[?62;22c", "\x1b[?7u",
		"\x1b[?2026;2$y", "\x1b[?997;1n", "\x1b[8;30;100t", "\x1b]11;rgb:0000/0000/0000\x1b\\", "\x1b]10;rgb:ff/ff/ff\a",
		"\x1bP>|tmux 3.3a\x1b\\", "\x1b_Gi=1;OK\x1b\\", "\x1b]7501;?\x1b\\",
	},
}

func TestEachFormOfAKeyMeansTheSame(t *testing.T) {
	for want, inputs := range meanings {
		for _, input := range inputs {
			for cut := range len(input) {
				events := decode(input[:cut], input[cut:])
				other := slices.ContainsFunc(events, func(e event) bool { return e.op != want })
				if other || len(events) == 0 || len(events) > 1 && want != opReport {
					t.Errorf("%q, cut at %d, reads as %v, want %d", input, cut, events, want)
				}
			}
		}
	}
}

func TestTextIsReadInEveryProtocol(t *testing.T) {
	for input, want := range map[string]string{
		"a中🚀":                                "a中🚀",
		"\x1b[47u\x1b[103u\x1b[103;1:3u":     "/g",
		"\x1b[97;2u\x1b[97;65u\x1b[97;66u":   "AAa",
		"\x1b[55:47;2u":                      "/", // Shift-7 on a German keyboard
		"\x1b[0;;20013:25991u":               "中文",
		"\x1b[57400u\x1b[27;2;65~":           "1A",
		pasteStart + "a\x1b[A\r中" + pasteEnd: "a\x1b[A\r中",
	} {
		var got strings.Builder
		for _, e := range decode(bytewise(input)...) {
			got.WriteString(e.text)
		}
		if got.String() != want {
			t.Errorf("%q types %q, want %q", input, &got, want)
		}
	}
}

func bytewise(s string) []string {
	pieces := make([]string, len(s))
	for i := range pieces {
		pieces[i] = s[i : i+1]
	}
	return pieces
}

func TestBrokenInputSwallowsNoKey(t *testing.T) {
	for input, want := range map[string]op{
		"\x1b]11;rgb\r": opEnter, "\x1b[12;\x03": opInterrupt, "\x1bP>|x\x1b[27u": opEscape, "\xe4\xb8\r": opEnter,
		"\x1b\x1b": opEscape, pasteStart + "never ends": opPasteEnd,
	} {
		if events := decode(input); events[len(events)-1].op != want {
			t.Errorf("%q reads as %v, want %d at its end", input, events, want)
		}
	}
}

func TestDecoderWaitsOnlyForWhatIsUnfinished(t *testing.T) {
	for input, want := range map[string]time.Duration{
		"a": 0, "\x1b[27u": 0, "\x1b": escapeWait, "\x1b[": altWait, "\x1b[1;": sequenceWait, "\xe4": sequenceWait, pasteStart: pasteWait,
	} {
		var d decoder
		if d.feed([]byte(input)); d.patience() != want {
			t.Errorf("after %q it waits %v, want %v", input, d.patience(), want)
		}
	}
}

// chop cuts s into pieces of random length.
func chop(random *rand.Rand, s string) (pieces []string) {
	for s != "" {
		n := 1 + random.IntN(min(len(s), 12))
		pieces, s = append(pieces, s[:n]), s[n:]
	}
	return pieces
}

func TestInputWithoutACommandReachesTheAgentUnchanged(t *testing.T) {
	parts := strings.Split("\x1b|\x1b[|\x1b]1|\x1bO|\x1b\\|;|27|u|~|M|\r|\a|\x7f|/|/go|x|中|\xe4|\xff|"+pasteStart+"|"+pasteEnd, "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var input string
		for range random.IntN(20) {
			input += parts[random.IntN(len(parts))]
		}
		k := newKeyboard()
		k.press(chop(random, input)...)
		k.pause()
		if k.sent != input || k.lines != nil {
			t.Fatalf("of %q the agent got %q, and goalrun %q", input, k.sent, k.lines)
		}
	}
}
