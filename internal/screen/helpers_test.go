package screen

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// watched is a Screen with all that its hooks were given.
type watched struct {
	*Screen
	lines, commands []string
	replies         string
}

func watch(cols, rows int) *watched {
	w := new(watched)
	w.Screen = New(cols, rows, Hooks{
		OSC:   func(payload string) { w.commands = append(w.commands, payload) },
		Reply: func(answer []byte) { w.replies += string(answer) },
		Lines: func(lines string) { w.lines = append(w.lines, strings.Split(lines, "\n")...) },
	})
	return w
}

func (w *watched) send(parts ...string) *watched {
	for _, part := range parts {
		_, _ = w.Write([]byte(part))
	}
	return w
}

// A recording is a real agent's output, one string for each read.
type recording struct {
	Width, Height int
	name          string
	output        []string
}

func recordings(t testing.TB) []recording {
	paths, _ := filepath.Glob("testdata/*.cast.gz")
	if len(paths) != 20 {
		t.Fatalf("found %d recordings, want 20", len(paths))
	}
	var all []recording
	for _, path := range paths {
		all = append(all, load(t, strings.TrimSuffix(filepath.Base(path), ".cast.gz")))
	}
	return all
}

func load(t testing.TB, name string) recording {
	f, err := os.Open("testdata/" + name + ".cast.gz")
	must(t, err)
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	must(t, err)
	in, r := json.NewDecoder(unzipped), recording{name: name}
	must(t, in.Decode(&r))
	for in.More() {
		var event [3]any
		must(t, in.Decode(&event))
		if event[1] == "o" {
			r.output = append(r.output, event[2].(string))
		}
	}
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
