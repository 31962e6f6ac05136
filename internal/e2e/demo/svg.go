package main

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"goalrun/internal/text"
)

const (
	cellWidth, cellHeight, margin = 8, 17, 12
	paper, ink                    = "#16161c", "#d8d8dc"
	lastFrameFor                  = 5 * time.Second

	// poster is in the frame that a viewer without animation shows.
	poster = "dash left at the end."
)

// svg stacks the frames like a film, and moves them past a window. A row that recurs is drawn once.
func svg(frames []frame) string {
	const width, height = cols*cellWidth + 2*margin, rows*cellHeight + 2*margin
	var drawn, strip, steps strings.Builder
	ids, still := map[string]int{}, -1
	total := frames[len(frames)-1].at - frames[0].at + lastFrameFor
	for i, f := range frames {
		if still < 0 && strings.Contains(text.Clean(f.screen), poster) {
			still = i
		}
		fmt.Fprintf(&steps, "%.2f%%{transform:translateY(%dpx)}", 100*float64(f.at-frames[0].at)/float64(total), -i*height)
		fmt.Fprintf(&strip, `<g transform="translate(%d %d)">`, margin, margin+i*height)
		var p pen
		for y, line := range strings.Split(f.screen, "\n") {
			row := p.row(line)
			if row == "" {
				continue
			}
			if ids[row] == 0 {
				ids[row] = len(ids) + 1
				fmt.Fprintf(&drawn, "<g id=\"r%d\">%s</g>\n", ids[row], row)
			}
			fmt.Fprintf(&strip, `<use href="#r%d" y="%d"/>`, ids[row], y*cellHeight)
		}
		strip.WriteString("</g>\n")
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" xml:space="preserve" fill=%q>
<style>text{font-family:Menlo,Consolas,"DejaVu Sans Mono",monospace;font-size:13.3px;white-space:pre}
@media (prefers-reduced-motion:no-preference){#film{animation:play %.1fs step-end infinite}}
@keyframes play{%s100%%{transform:translateY(0)}}</style>
<rect width="100%%" height="100%%" rx="8" fill=%q/>
<defs>
%s</defs>
<g id="film" transform="translate(0 %d)">
%s</g>
</svg>
`, width, height, ink, total.Seconds(), &steps, paper, &drawn, -max(still, 0)*height, &strip)
}

// A pen has what pi uses: 24-bit colours, bold and reverse. tmux carries it from row to row.
type pen struct {
	fore, back    string
	bold, reverse bool
}

var piece = regexp.MustCompile(`\x1b\[([\d;:]*)m|[^\x1b]+`)

func (p *pen) row(line string) string {
	var out strings.Builder
	x := 0
	for _, m := range piece.FindAllStringSubmatch(line, -1) {
		if m[0][0] == '\x1b' {
			p.set(strings.Split(m[1], ";"))
			continue
		}
		fore, back, width := cmp.Or(p.fore, ink), p.back, runewidth.StringWidth(m[0])*cellWidth
		if p.reverse {
			fore, back = cmp.Or(back, paper), fore
		}
		if back != "" {
			fmt.Fprintf(&out, `<rect x="%d" width="%d" height="%d.5" fill=%q/>`, x, width, cellHeight, back)
		}
		if words := strings.TrimRight(m[0], " "); words != "" {
			fmt.Fprintf(&out, `<text x="%d" y="13" textLength="%d" fill=%q`, x, runewidth.StringWidth(words)*cellWidth, fore)
			if p.bold {
				out.WriteString(` font-weight="bold"`)
			}
			fmt.Fprintf(&out, ">%s</text>", html.EscapeString(words))
		}
		x += width
	}
	return out.String()
}

func (p *pen) set(codes []string) {
	for ; len(codes) > 0; codes = codes[1:] {
		colour := &p.fore
		if strings.HasPrefix(codes[0], "4") {
			colour = &p.back
		}
		switch codes[0] {
		case "", "0":
			*p = pen{}
		case "1", "22":
			p.bold = codes[0] == "1"
		case "7", "27":
			p.reverse = codes[0] == "7"
		case "39", "49":
			*colour = ""
		case "38", "48":
			if len(codes) < 5 || codes[1] != "2" {
				return
			}
			*colour = "#"
			for _, part := range codes[2:5] {
				n, _ := strconv.Atoi(part)
				*colour += fmt.Sprintf("%02x", n)
			}
			codes = codes[4:]
		}
	}
}
