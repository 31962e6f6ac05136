package screen

import "fmt"

// pen is the SGR state. Cells do not keep it: it is followed only to be undone and set again.
type pen struct {
	attrs   uint64    // bit n: SGR n is on
	colours [3]colour // of text, background and underline
}

// colour is the parameters that chose it, or zero for the default.
type colour struct {
	params [5]uint8
	count  uint8
}

// attrsOff gives the attributes that an SGR parameter turns off.
var attrsOff = [...]uint64{
	22: 1<<1 | 1<<2, 23: 1 << 3, 24: 1<<4 | 1<<21, 25: 1<<5 | 1<<6,
	27: 1 << 7, 28: 1 << 8, 29: 1 << 9, 55: 1 << 53,
}

// apply takes SGR parameters. Bit i of colons says that params[i] follows a colon.
func (p *pen) apply(params []int, colons uint32) {
	for i := 0; i < len(params); i++ {
		n, first := params[i], i+1
		for colons&(1<<(i+1)) != 0 {
			i++
		}
		subs := params[first : i+1]
		switch {
		case n == 0:
			*p = pen{}
		case n == 4 && len(subs) > 0 && subs[0] == 0:
			p.attrs &^= attrsOff[24]
		case n <= 9 || n == 21 || n == 53:
			p.attrs |= 1 << n
		case n == 39 || n == 49 || n == 59:
			p.colours[n/10-3] = colour{}
		case (n == 38 || n == 48 || n == 58) && len(subs) > 0:
			if len(subs) > 4 { // 2, a colour space, red, green, blue
				subs = []int{subs[0], subs[2], subs[3], subs[4]}
			}
			p.extended(n, subs)
		case n == 38 || n == 48 || n == 58:
			i += p.extended(n, params[first:])
		case n >= 30 && n <= 47:
			p.colours[n/10-3] = colour{[5]uint8{uint8(n)}, 1}
		case n >= 90 && n <= 107 && n%10 <= 7:
			p.colours[n/10-9] = colour{[5]uint8{uint8(n)}, 1}
		case n < len(attrsOff):
			p.attrs &^= attrsOff[n]
		}
	}
}

// extended sets an indexed or direct colour, and returns how many of args it took.
func (p *pen) extended(n int, args []int) int {
	switch {
	case len(args) >= 2 && args[0] == 5:
		args = args[:2]
	case len(args) >= 4 && args[0] == 2:
		args = args[:4]
	default:
		return len(args)
	}
	c := colour{[5]uint8{uint8(n)}, uint8(1 + len(args))}
	for i, arg := range args {
		c.params[1+i] = uint8(arg)
	}
	p.colours[n/10-3] = c
	return len(args)
}

// sequence returns the SGR sequence that sets the pen.
func (p pen) sequence() string {
	b := []byte("\x1b[0")
	for n := range 64 {
		if p.attrs&(1<<n) != 0 {
			b = fmt.Appendf(b, ";%d", n)
		}
	}
	for _, c := range p.colours {
		for _, n := range c.params[:c.count] {
			b = fmt.Appendf(b, ";%d", n)
		}
	}
	return string(b) + "m"
}
