package console

import "bytes"

// pen is how text is drawn. It keeps each attribute as the agent last wrote it,
// so it need not understand colours to set them again.
type pen struct {
	attrs    [slots]attr
	graphics [2]bool // G0 and G1 hold the line-drawing set
	shifted  bool    // G1 is in use
}

type attr struct {
	n    uint8
	text [19]byte // room for "38:2::255:255:255"
}

const (
	noSlot = iota
	bold
	dim
	italic
	underline
	blink
	inverse
	concealed
	struck
	overline
	foreground
	background
	underlineColour
	slots
)

// slotOf tells which attribute an SGR code sets or clears.
var slotOf = func() (t [108]uint8) {
	for slot, codes := range [slots][]int{
		bold: {1}, dim: {2}, italic: {3, 23}, underline: {4, 21, 24}, blink: {5, 6, 25}, inverse: {7, 27},
		concealed: {8, 28}, struck: {9, 29}, overline: {53, 55}, underlineColour: {58, 59},
	} {
		for _, code := range codes {
			t[code] = uint8(slot)
		}
	}
	for i := range 10 {
		t[30+i], t[40+i], t[90+min(i, 7)], t[100+min(i, 7)] = foreground, background, foreground, background
	}
	return t
}()

// set applies the parameters of an SGR sequence.
func (p *pen) set(params []byte) {
	for more := true; more; {
		code, n := number(params)
		if n < len(params) && params[n-1] != ':' && (code == 38 || code == 48 || code == 58) {
			// A colour goes on as ";5;index" or ";2;r;g;b".
			mode, size := number(params[n:])
			n += size
			for i := 0; i == 0 || i < 3 && mode == 2; i++ {
				_, size = number(params[n:])
				n += size
			}
		} else if n > 0 && params[n-1] == ':' {
			if n = bytes.IndexByte(params, ';') + 1; n == 0 {
				n = len(params)
			}
		}
		word := params[:n]
		if more = n > 0 && word[n-1] == ';'; more {
			word = word[:n-1]
		}
		switch {
		case code == 0:
			p.attrs = [slots]attr{}
		case code == 22:
			p.attrs[bold].n, p.attrs[dim].n = 0, 0
		case code < len(slotOf) && slotOf[code] != noSlot:
			a := &p.attrs[slotOf[code]]
			a.n = uint8(copy(a.text[:], word))
		}
		params = params[n:]
	}
}

// number reads one parameter, and returns its length with the separator behind it.
func number(p []byte) (value, size int) {
	const largest = 1 << 16
	for i, b := range p {
		if b < '0' || b > '9' {
			return value, i + 1
		}
		value = min(value*10+int(b-'0'), largest)
	}
	return value, len(p)
}

// change appends the bytes that turn the pen from into p.
func (p *pen) change(out []byte, from *pen) []byte {
	out = append(out, plain...)
	for _, a := range p.attrs {
		if a.n > 0 {
			out = append(append(append(out, "\x1b["...), a.text[:a.n]...), 'm')
		}
	}
	either := func(changed, on bool, yes, no string) {
		if changed && on {
			out = append(out, yes...)
		} else if changed {
			out = append(out, no...)
		}
	}
	either(p.graphics[0] != from.graphics[0], p.graphics[0], "\x1b(0", "\x1b(B")
	either(p.graphics[1] != from.graphics[1], p.graphics[1], "\x1b)0", "\x1b)B")
	either(p.shifted != from.shifted, p.shifted, "\x0e", "\x0f")
	return out
}
