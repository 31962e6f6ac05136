package goal

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"goalrun/internal/text"
)

// A Command is a verb and its argument, from a /goal line or from a shell.
type Command struct {
	Verb string `json:"verb"`
	Arg  string `json:"arg,omitzero"`
}

// A Form is one way to type /goal.
type Form struct {
	Verb string `json:"verb"`
	Arg  string `json:"arg"`
	Help string `json:"help"`
}

// Forms lists what can follow /goal, for help and completion.
var Forms = []Form{
	{"", "TEXT", "set a goal and start"},
	{"status", "", "show the goal (also /goal alone)"},
	{"plan", "INTENT", "plan first; @FILE names a reference"},
	{"stop", "", "end the loop and keep the goal (also Esc)"},
	{"resume", "", "go on"},
	{"clear", "", "forget the goal"},
	{"edit:", "TEXT", "change the objective"},
	{"check:", "CMD", "set the command that must pass; empty removes it"},
	{"max", "N", "set the most continuations"},
	{"budget", "N", "set the token budget"},
	{"model", "SPEC", "set the judge: auto, none or provider/model"},
	{"help", "", "show this list"},
}

// Help lists the forms of /goal.
func Help() []string {
	var lines []string
	for _, f := range Forms {
		lines = append(lines, fmt.Sprintf("/goal %-12s %s", strings.TrimSpace(f.Verb+" "+f.Arg), f.Help))
	}
	return lines
}

// verbForms match the whole of a line. Any other line is an objective.
var verbForms = []text.Pattern{
	text.NewPattern(`(?i)^(status|stop|pause|resume|clear|help|plan)()$`),
	text.NewPattern(`(?i)^(max|budget)[\s\x{3000}:：]+(-?[0-9０-９][0-9０-９.,_]*[km]?)$`),
	text.NewPattern(`(?i)^(model)[\s\x{3000}:：]+(\S+)$`),
	text.NewPattern(`(?is)^(check|edit)\s*[:：](.*)$`),
	text.NewPattern(`(?is)^(plan)[\s\x{3000}:：]+(.*)$`),
}

// Parse reads what follows "/goal". Its verb is "set" for an objective.
func Parse(line string) Command {
	line = strings.TrimSpace(text.Clean(line))
	switch strings.ToLower(line) {
	case "":
		return Command{Verb: "status"}
	case "max", "budget", "model", "check", "edit":
		return Command{Verb: "help"}
	}
	for _, form := range verbForms {
		if match := form().FindStringSubmatch(line); match != nil {
			return Command{Verb: strings.ToLower(match[1]), Arg: strings.TrimSpace(match[2])}
		}
	}
	return Command{Verb: "set", Arg: line}
}

// Event returns the event of a verb that changes an existing run.
func (c Command) Event() (Event, error) {
	switch c.Verb {
	case "stop", "pause":
		return Stop{Reason: "stopped on request"}, nil
	case "resume":
		return Resume{}, nil
	case "clear":
		return Clear{}, nil
	case "max":
		n, err := Count("max", c.Arg)
		return SetMax{n}, err
	case "budget":
		n, err := Count("budget", c.Arg)
		return SetBudget{n}, err
	case "model":
		spec, err := bounded("model", text.Line(c.Arg))
		return SetModel{Model(spec)}, err
	case "check":
		return SetCheck{c.Arg}, nil
	case "edit":
		return Edit{c.Arg}, nil
	case "reply":
		return Reply{c.Arg}, nil
	default:
		return nil, fmt.Errorf("%q is not a verb: see `goalrun --help`", text.Brief(c.Verb, 40))
	}
}

// Model returns a judge's name, with the two words that goalrun knows in lower case.
func Model(spec string) string {
	if word := strings.ToLower(spec); word == NoJudge || word == "auto" {
		return word
	}
	return spec
}

var countForm = text.NewPattern(`^(?:(\d+|\d{1,3}(?:[,_]\d{3})+)|(\d+(?:\.\d+)?)([km]))$`)

// Count reads a whole number of 1 or more, such as 15, 2,000, 50k or 1.5m.
func Count(name, value string) (int, error) {
	if match := countForm().FindStringSubmatch(strings.ToLower(width.Fold.String(strings.TrimSpace(value)))); match != nil {
		n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(match[1])+match[2], 64)
		n = math.Round(n * map[string]float64{"": 1, "k": 1e3, "m": 1e6}[match[3]])
		if err == nil && n >= 1 && n <= 1e15 {
			return int(n), nil
		}
	}
	return 0, fmt.Errorf("%s must be a whole number, 1 or more, not %q", name, text.Brief(value, 40))
}

// Objective cleans an objective, and refuses one that is empty or too long.
func Objective(s string) (string, error) { return bounded("objective", s) }

func bounded(what, s string) (string, error) {
	s = strings.TrimSpace(text.Clean(s))
	switch n := utf8.RuneCountInString(s); {
	case n == 0:
		return "", fmt.Errorf("the %s is empty", what)
	case n > MaxObjective:
		return "", fmt.Errorf("the %s has %d characters, over the limit of %d: put the detail in a project file and name that", what, n, MaxObjective)
	}
	return s, nil
}
