package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	keyEnter  = "\r"
	keyEsc    = "\x1b"
	keyCtrlC  = "\x03"
	keyCtrlD  = "\x04"
	keyCtrlU  = "\x15"
	keyCtrlZ  = "\x1a"
	keyDelete = "\x7f"

	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// kitty maps the keys of the kitty protocol to their legacy forms.
var kitty = map[string]string{"\x1b[13u": keyEnter, "\x1b[27u": keyEsc, "\x1b[99;5u": keyCtrlC, "\x1b[122;5u": keyCtrlZ}

// sequence matches a whole CSI, SS3, OSC or Alt sequence.
var sequence = regexp.MustCompile(`^\x1b(\[[ -?]*[@-~]|O.|\][^\a\x1b]*(\a|\x1b\\)|[^\[\]O\x1b])`)

// readKeys delivers standard input as characters, sequences and whole pastes.
// The channel is roomy, so that input is logged even while nothing takes keys.
func readKeys() <-chan string {
	keys := make(chan string, 1<<16)
	input := io.TeeReader(os.Stdin, logFile("input"))
	go func() {
		defer close(keys)
		pending, buffer := "", make([]byte, 1<<16)
		for {
			n, err := input.Read(buffer)
			if err != nil {
				return
			}
			pending += string(buffer[:n])
			for size := keySize(pending); size > 0; size = keySize(pending) {
				key := pending[:size]
				pending = pending[size:]
				if legacy, ok := kitty[key]; ok {
					key = legacy
				} else if key == "\n" && *mode == "line" {
					key = keyEnter
				}
				keys <- key
			}
		}
	}()
	return keys
}

// keySize is the length of the first key in s, or 0 if it is not yet whole.
func keySize(s string) int {
	switch {
	case strings.HasPrefix(s, pasteStart):
		if end := strings.Index(s, pasteEnd); end >= 0 {
			return end + len(pasteEnd)
		}
		return 0
	case strings.HasPrefix(s, keyEsc) && s != keyEsc && !strings.HasPrefix(s, keyEsc+keyEsc):
		return len(sequence.FindString(s))
	case !utf8.FullRuneInString(s):
		return 0
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

// typed is the text that a key adds to the input line.
func typed(key string) string {
	if paste, ok := strings.CutPrefix(key, pasteStart); ok {
		return strings.ReplaceAll(strings.TrimSuffix(paste, pasteEnd), "\r", "\n")
	}
	if key < " " && key != "\n" && key != "\t" {
		return ""
	}
	return key
}
