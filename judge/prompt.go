package judge

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"goalrun/internal/text"
)

//go:embed system.txt
var system string

// Caps, in characters. The objective is never cut and does not count.
const (
	maxRequest    = 80000
	maxTranscript = 40000
	maxIntent     = 4000
	maxExit       = 500
	maxStart      = 16000 // the intent and the named files together
	maxFileDiffs  = 3000
	maxChanges    = 2000
	maxDiff       = 12000 // or what the other parts leave, which is over 6,000
	maxReasons    = 1000
	maxClaim      = 700
	maxWarnings   = 1500
	maxChecks     = 4000
	maxRecap      = 400
	maxLabel      = 200 // a path, a command or a summary
)

const (
	lastReasons = 3
	minShare    = 120 // below this an item of a list says nothing
)

// question names the keys again, since a small model forgets "done" otherwise.
const question = `Is it met? Answer with the JSON object, with the keys "reason", "done", "blocked" and "next".`

// ownTag matches whatever, after an opening bracket, a model could take for one of the prompt's tags.
var ownTag = text.NewPattern(`(?i)^[\s\p{Z}\p{Cf}/\\]*(?:objective|intent|exit_condition|files_at_start|files_since|` +
	`changed_files|changes_diff|earlier_reasons|transcript|claim|warnings|checks)\b`)

// render writes the prompt, with every cap halved the given number of times.
//
// What stays the same during a goal comes first, so that providers can cache
// it. What goalrun measured follows the transcript, so that the agent does not
// have the last word, and the objective is recalled at the very end, because a
// server that cuts a request drops its beginning.
func render(e Evidence, halvings int) string {
	clip := func(s string, limit int) string { return text.Clip(text.Clean(s), limit>>halvings) }
	var starts, diffs []string
	for _, f := range e.Files {
		label := "File " + text.Brief(f.Path, maxLabel) + ":"
		starts = append(starts, label+"\n"+f.Start)
		diffs = append(diffs, label+"\n"+cmp.Or(f.Diff, "unchanged"))
	}
	intent := clip(e.Intent, maxIntent)
	before := section("objective", text.Clean(e.Objective)) +
		section("intent", intent) +
		section("exit_condition", clip(e.Exit, maxExit)) +
		section("files_at_start", share(starts, maxStart>>halvings-length(intent))) +
		section("files_since", share(diffs, maxFileDiffs>>halvings)) +
		section("changed_files", clip(e.Changes, maxChanges))
	after := section("earlier_reasons", share(bullets(e.Reasons[max(len(e.Reasons)-lastReasons, 0):]), maxReasons>>halvings)) +
		section("transcript", cmp.Or(text.Tail(text.Clean(e.Transcript), maxTranscript>>halvings), "(empty)")) +
		section("claim", clip(e.Claim, maxClaim)) +
		section("warnings", share(bullets(e.Warnings), max(maxWarnings>>halvings, 3*minShare))) +
		section("checks", share(checks(e.Checks), max(maxChecks>>halvings, 3*minShare))) +
		"The objective again: " + defuse(text.Brief(e.Objective, maxRecap)) + "\n" + question
	used := length(request(before+section("changes_diff", ".")+after)) - length(text.Clean(e.Objective))
	return before + section("changes_diff", clip(e.Diff, min(maxDiff, maxRequest-used))) + after
}

// section wraps data in a tag that it cannot close. An empty part is left out.
func section(tag, data string) string {
	if strings.TrimSpace(data) == "" {
		return ""
	}
	return fmt.Sprintf("<%s>\n%s\n</%[1]s>\n\n", tag, defuse(strings.TrimSuffix(data, "\n")))
}

// defuse swaps one character for one, so it leaves every cap as it was.
func defuse(data string) string {
	// The pattern is slow, so it starts only where it could match.
	var out strings.Builder
	for {
		i := strings.IndexFunc(data, func(r rune) bool { return r == '<' || r == '＜' })
		if i < 0 {
			return out.String() + data
		}
		_, size := utf8.DecodeRuneInString(data[i:])
		if ownTag().MatchString(data[i+size:]) {
			out.WriteString(data[:i] + "‹")
		} else {
			out.WriteString(data[:i+size])
		}
		data = data[i+size:]
	}
}

// checks lists the failures first, so that they are the last to be left out.
// Output is indented, so that it cannot pass for the result of another check.
func checks(all []Check) []string {
	var failed, passed []string
	for _, c := range all {
		item := text.Brief(c.Command, maxLabel)
		if c.Summary != "" {
			item += " (" + text.Brief(c.Summary, maxLabel) + ")"
		}
		if output := strings.TrimSpace(text.Clean(c.Output)); output != "" {
			item += strings.ReplaceAll("\n"+output, "\n", "\n  ")
		}
		if c.Passed {
			passed = append(passed, "PASSED: "+item)
		} else {
			failed = append(failed, "FAILED: "+item)
		}
	}
	return append(failed, passed...)
}

func bullets(lines []string) []string {
	var items []string
	for _, line := range lines {
		items = append(items, "- "+text.Line(line))
	}
	return items
}

// share joins items in at most limit characters. Short items stay whole and the
// long ones split the rest evenly, so that none can crowd out another. If there
// are too many for that, the last are counted instead.
func share(items []string, limit int) string {
	var kept []string
	var order []int
	need := 0
	for i, item := range items {
		item = strings.TrimRight(text.Clean(item), "\n")
		if need += min(length(item), minShare) + 1; need > limit-minShare/2 {
			item = fmt.Sprintf("[... %d more left out ...]", len(items)-i)
			kept, order = append(kept, item), append(order, i)
			break
		}
		kept, order = append(kept, item), append(order, i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(kept[a]), length(kept[b])) })
	for n, i := range order {
		kept[i] = text.Clip(kept[i], limit/(len(order)-n)-1)
		limit -= length(kept[i]) + 1
	}
	return strings.Join(kept, "\n")
}

func length(s string) int { return utf8.RuneCountInString(s) }
