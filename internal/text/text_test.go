package text

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"a\x1b[31mb\x1b[0m":          "ab",
		"a\x1b[201~\rb":              "a\nb",
		"a\r\nb\tc\x00\x03\x7f":      "a\nb\tc",
		"\x1b]0;title\x07中\u009b文":   "中文",
		"\x1b]7501;state=done\x1b\\": "",
		"bad \xff byte":              "bad \ufffd byte",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestCutsCountCharacters(t *testing.T) {
	if got := Head("一二三", 2) + Tail("一二三", 2) + Brief("一\n二三四", 4); got != "一二二三一 二…" {
		t.Errorf("got %q", got)
	}
	got := Clip("头"+strings.Repeat("中", 500)+"尾", 100)
	if n := utf8.RuneCountInString(got); n > 100 || !strings.HasPrefix(got, "头") || !strings.HasSuffix(got, "尾") || !strings.Contains(got, "left out") {
		t.Errorf("Clip gave %d characters: %q", n, got)
	}
}

func TestRead(t *testing.T) {
	for _, in := range []string{"中\nb", "\xef\xbb\xbf中\r\nb", "中\rb", "\xff\xfe\x2d\x4e\r\x00\n\x00b\x00", "\xfe\xff\x4e\x2d\x00\n\x00b"} {
		if got, err := Read(strings.NewReader(in), 100); got != "中\nb" || err != nil {
			t.Errorf("Read(%q) = %q, %v", in, got, err)
		}
	}
	for in, want := range map[string]error{"a\x00b": ErrNotText, "caf\xe9": ErrNotText, "123456": ErrTooLarge} {
		if _, err := Read(strings.NewReader(in), 5); !errors.Is(err, want) {
			t.Errorf("Read(%q) fails with %v, want %v", in, err, want)
		}
	}
}

func TestMask(t *testing.T) {
	m := NewMasker([]string{
		"A_KEY=12345678", "GH_TOKEN=12345678-long", "SHORT_KEY=1234", "HOME=/home/someone",
		"KEY_FILE=/etc/keys/one", "DB=postgres://me:hunter2hunter2@db/x", "KEYBOARD=dvorak-intl",
	})
	got := m.Mask("12345678-long 12345678 1234 /home/someone /etc/keys/one hunter2hunter2 dvorak-intl")
	if want := "[masked GH_TOKEN] [masked A_KEY] 1234 /home/someone /etc/keys/one [masked DB] dvorak-intl"; got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestMaskPartFindsASecretAtAnySplit(t *testing.T) {
	const stream = "a made-made-up-value, and made-"
	m := NewMasker([]string{"API_KEY=made-up-value"})
	for i := range len(stream) {
		first, held := m.MaskPart(stream[:i])
		second, held := m.MaskPart(held + stream[i:])
		if got := first + second + held; got != "a made-[masked API_KEY], and made-" {
			t.Errorf("split at %d: %q", i, got)
		}
	}
}

func FuzzIsClean(f *testing.F) {
	for _, s := range []string{"plain\t\n", "中文…©", "a\r", "\x7f", "\u0085", "\u2028", "\u2029", "\xe4\xb8", "\xc2", "\x1b[m"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if want := scrub(s) == s; isClean(s) != want {
			t.Errorf("isClean(%q) = %v", s, !want)
		}
	})
}
