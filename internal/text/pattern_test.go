package text

import "testing"

func TestABadPatternFailsATestBeforeItsFirstUse(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("an unclosed group was accepted")
		}
	}()
	NewPattern(`(`)
}
