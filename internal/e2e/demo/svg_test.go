package main

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"
)

func TestSVG(t *testing.T) {
	const coloured = "\x1b[1;38;2;255;0;16ma<b&\x1b[0m \x1b[48;2;1;2;3m中\n  \x1b[49m\n"
	picture := svg([]frame{{0, coloured}, {5 * time.Second, coloured + poster}})
	if err := xml.Unmarshal([]byte(picture), new(struct{})); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`fill="#ff0010" font-weight="bold">a&lt;b&amp;</text>`,
		`<rect x="40" width="16" height="17.5" fill="#010203"/>`,
		`<rect x="0" width="16" height="17.5" fill="#010203"/>`, // The pen goes on in the next row.
		`50.00%{transform:translateY(-568px)}`,
		`id="film" transform="translate(0 -568)"`,
	} {
		if n := strings.Count(picture, want); n != 1 {
			t.Errorf("the picture holds %s %d times, want once:\n%s", want, n, picture)
		}
	}
}
