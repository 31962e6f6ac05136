package text

import (
	"regexp"
	"sync"
	"testing"
)

// A Pattern is a regular expression that is compiled on first use. Compiling
// all of goalrun's at once would double its start-up.
type Pattern func() *regexp.Regexp

// NewPattern is regexp.MustCompile, put off. In a test it is not, so that a
// mistake in an expression cannot wait for its first use.
func NewPattern(expr string) Pattern {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	if testing.Testing() {
		compile()
	}
	return compile
}
