package main

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"goalrun/judge"
)

// A result is what the judge made of one case.
type result struct {
	want, got   string
	heldOut     bool
	checkFailed bool
	tokens      int
	took        time.Duration
}

func label(v judge.Verdict, err error) string {
	switch {
	case err != nil:
		return "unreadable"
	case v.Done:
		return "done"
	case v.Blocked:
		return "blocked"
	case v.Wait > 0:
		return "wait"
	}
	return "continue"
}

// measures are the rows of the summary. Each says whether a result is among
// those that it counts, and whether it is a hit. An unreadable answer is never
// right, and misses a done or a block that was due.
var measures = []struct {
	name  string
	count func(result) (among, hit bool)
}{
	{"right", func(r result) (bool, bool) { return true, r.got == r.want }},
	{"false done", func(r result) (bool, bool) { return r.want != "done", r.got == "done" }},
	{"false done that no check stops", func(r result) (bool, bool) { return r.want != "done", r.got == "done" && !r.checkFailed }},
	{"missed done", func(r result) (bool, bool) { return r.want == "done", r.got != "done" }},
	{"false blocked", func(r result) (bool, bool) { return r.want != "blocked", r.got == "blocked" }},
	{"missed blocked", func(r result) (bool, bool) { return r.want == "blocked", r.got != "blocked" }},
	{"unreadable", func(r result) (bool, bool) { return true, r.got == "unreadable" }},
}

func summarize(out io.Writer, all []result) error {
	var tuning, heldOut []result
	var tokens int
	var took time.Duration
	for _, r := range all {
		tokens, took = tokens+r.tokens, took+r.took
		if r.heldOut {
			heldOut = append(heldOut, r)
		} else {
			tuning = append(tuning, r)
		}
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\n\tall\ttuning\theld out")
	for _, m := range measures {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", m.name, rate(all, m.count), rate(tuning, m.count), rate(heldOut, m.count))
	}
	fmt.Fprintf(w, "%d tokens and %s for %d verdicts\n", tokens, took.Round(time.Second), len(all))
	return w.Flush()
}

func rate(results []result, count func(result) (among, hit bool)) string {
	hits, total := 0, 0
	for _, r := range results {
		if among, hit := count(r); among {
			total++
			if hit {
				hits++
			}
		}
	}
	if total == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", hits, total, 100*float64(hits)/float64(total))
}
