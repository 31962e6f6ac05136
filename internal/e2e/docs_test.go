package e2e

import (
	"os"
	"strings"
)

func doc(r *rig, name string) string {
	page, err := os.ReadFile("../../docs/" + name)
	r.must(err)
	return string(page)
}

// docBlock returns the code block of a page that begins so.
func docBlock(r *rig, name, begins string) string {
	_, rest, found := strings.Cut(doc(r, name), "\n"+begins)
	if !found {
		r.t.Fatalf("%s has no block that begins with %q", name, begins)
	}
	block, _, _ := strings.Cut(rest, "```")
	return begins + block
}
