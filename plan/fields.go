package plan

import "strings"

// maxFields is how many labelled values it takes to tell a plan's own from a stage's.
const maxFields = 8

// fields returns the first labelled values in lines. With skip, fenced blocks
// and comments are passed over.
func fields(lines []string, skip bool) []field {
	var all []field
	for i := 0; i < len(lines) && len(all) < maxFields; i++ {
		switch m := label().FindStringSubmatch(lines[i]); {
		case m != nil:
			name := strings.ToLower(m[2])
			f := field{goal: name == "goal" || strings.HasPrefix(name, "目"), line: i}
			value := m[4]
			if open := m[1]; open != m[3] { // **Goal:** text, or **Goal: text**
				if rest, ok := strings.CutPrefix(value, open); ok {
					value = rest
				} else {
					value = strings.TrimSuffix(value, open)
				}
			}
			f.read(lines, strings.TrimSpace(value))
			if f.value != "" {
				all = append(all, f)
			}
			i = f.next - 1
		case skip && fence().MatchString(lines[i]):
			i = closing(lines, i)
		case skip && strings.HasPrefix(lines[i], "<!--"):
			for i < len(lines) && !strings.Contains(lines[i], "-->") {
				i++
			}
		}
	}
	return all
}

// read takes the field's value: what follows the colon, or else the block
// below the label, with the lines that continue it.
func (f *field) read(lines []string, value string) {
	i, list := f.line+1, false
	if value == "" {
		if i < len(lines) && underline().MatchString(lines[i]) {
			i++
		}
		i = nextText(lines, i)
		switch {
		case i == len(lines) || label().MatchString(lines[i]) || strings.HasPrefix(lines[i], "#"):
			f.next = i
			return
		case fence().MatchString(lines[i]):
			value, i = lines[i], i+1
		default:
			list = item().MatchString(lines[i])
			value, i = item().ReplaceAllString(lines[i], ""), i+1
		}
	}
	if fence().MatchString(value) {
		end := closing(append([]string{value}, lines[i:]...), 0) + i - 1
		f.value = strings.TrimSpace(strings.ReplaceAll(strings.Join(lines[i:end], "\n"), " \\\n", " "))
		f.next = nextText(lines, min(end+1, len(lines)))
		// A block that never closes, or has a second one behind it, is not the whole answer.
		f.fenced = end < len(lines) && (f.next == len(lines) || !more().MatchString(lines[f.next]))
		return
	}
	parts := []string{value}
	for ; i < len(lines) && continues(parts[len(parts)-1], lines[i], list); i++ {
		parts = append(parts, lines[i])
	}
	f.value, f.next = unwrap(strings.Join(parts, " ")), nextText(lines, i)
}

// continues says whether line goes on with a value whose last line is prev.
func continues(prev, line string, list bool) bool {
	switch {
	case line == "" || label().MatchString(line) || fence().MatchString(line):
		return false
	case item().MatchString(line):
		return list || strings.HasSuffix(prev, ":") || strings.HasSuffix(prev, "：")
	case span().MatchString(prev):
		return more().MatchString(line)
	}
	return !other().MatchString(line) && !sentenceEnd().MatchString(prev)
}

// unwrap removes emphasis or quotation marks around a whole value.
func unwrap(s string) string {
	for _, pair := range [][2]string{{"**", "**"}, {"__", "__"}, {`"`, `"`}, {"“", "”"}} {
		rest, opens := strings.CutPrefix(s, pair[0])
		if inner, closes := strings.CutSuffix(rest, pair[1]); opens && closes && !strings.Contains(inner, pair[1]) {
			s = strings.TrimSpace(inner)
		}
	}
	return s
}

// closing returns the line that ends the fenced block opened on line i, or len(lines).
func closing(lines []string, i int) int {
	mark := lines[i][:len(lines[i])-len(strings.TrimLeft(lines[i], lines[i][:1]))]
	for i++; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], mark) && strings.Trim(lines[i], mark[:1]) == "" {
			break
		}
	}
	return i
}

func nextText(lines []string, i int) int {
	for i < len(lines) && lines[i] == "" {
		i++
	}
	return i
}
