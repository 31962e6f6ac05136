package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/text"
)

const (
	statusWithin = time.Second // for a live run to answer, before its journal does
	followEvery  = 200 * time.Millisecond
)

// statusOf asks a live run, and reads the journal of any other.
func statusOf(run journal.Run) (status, error) {
	live := run.Live()
	if live {
		ctx, cancel := context.WithTimeout(context.Background(), statusWithin)
		defer cancel()
		if answer, err := ask(ctx, run.Socket(), goal.Command{Verb: "status"}); err == nil {
			return status{Summary: answer.Summary, Live: true, Name: run.Name()}, nil
		}
	}
	record, err := run.Load()
	return recorded(run, record, live), err
}

func recorded(run journal.Run, r journal.Record, live bool) status {
	r.At = time.Time{}
	s := status{Summary: r.Summary(run.ID, time.Now()), Live: live, Name: r.Options.Name}
	if unbegun(r) {
		s.Objective, s.Status = r.Options.Goal, goal.Active
	}
	if !live {
		s.Activity, s.Until = "", time.Time{}
	}
	return s
}

func showStatus(in invocation) (int, error) {
	run, err := in.find()
	if err != nil {
		return 0, err
	}
	s, err := statusOf(run)
	switch {
	case err != nil:
	case in.Bool("json"):
		printJSON(s)
	default:
		printStatus(s)
	}
	return 0, err
}

func list(in invocation) (int, error) {
	project, err := journal.Here()
	if err != nil {
		return 0, err
	}
	runs, err := project.Runs()
	switch {
	case err != nil:
	case in.Bool("json"):
		for _, run := range runs {
			printJSON(listed(run))
		}
	case len(runs) == 0:
		fmt.Println("There is no run in this folder.")
	default:
		writeTable(os.Stdout, runs)
	}
	return 0, err
}

// listed lets a run that cannot be read say so in its own row.
func listed(run journal.Run) status {
	s, err := statusOf(run)
	if err != nil {
		s.Status, s.Reason = "unreadable", err.Error()
	}
	return s
}

func writeTable(w io.Writer, runs []journal.Run) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tNAME\tSTATUS\tLIVE\tROUND\tUPDATED\tGOAL")
	for _, run := range runs {
		s, live := listed(run), "no"
		if s.Live {
			live = "yes"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d/%d\t%s\t%s\n", run.ID, text.Brief(cmp.Or(s.Name, "-"), 30), s.Status, live,
			s.Rounds, s.Max, run.Updated.Format("2006-01-02 15:04"), text.Brief(cmp.Or(s.Objective, s.Reason), 50))
	}
	table.Flush()
}

func showLog(in invocation) (int, error) {
	run, err := in.find()
	if err != nil {
		return 0, err
	}
	for offset := int64(0); ; time.Sleep(followEvery) {
		more := in.Bool("follow") && run.Live() // asked first, so that the last lines are not missed
		offset, err = run.Entries(offset, func(e journal.Entry) bool {
			for _, n := range e.Events {
				fmt.Println(eventLine(e.Time, n, in.Bool("json")))
			}
			return true
		})
		if !more || err != nil && !errors.Is(err, journal.ErrEmpty) {
			return 0, err
		}
	}
}
