package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"goalrun/internal/control"
	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/text"
)

// handOver is how long a run may take to start listening, or to end.
const handOver = 30 * time.Second

// change carries out a verb that changes a run, live or ended.
func change(in invocation) (int, error) {
	c := goal.Command{Verb: in.Command.Name, Arg: strings.Join(in.arguments(), " ")}
	run, err := in.find()
	if err != nil {
		return 0, err
	}
	if os.Getenv(control.RunVar) == run.ID {
		return 0, control.ErrOwnRun
	}
	for deadline := time.Now().Add(handOver); time.Now().Before(deadline); {
		if socket := run.Socket(); socket != "" {
			answer, err := ask(context.Background(), socket, c)
			if err == nil {
				in.printAnswer(status{Summary: answer.Summary, Live: true, Name: run.Name()}, answer.Notices)
			}
			if !errors.Is(err, control.ErrGone) {
				return 0, err
			}
		}
		if j, err := run.Open(); err == nil {
			return in.changeEnded(j, c)
		} else if !errors.Is(err, journal.ErrLive) {
			return 0, err
		}
	}
	return 0, fmt.Errorf("run %s is live but has not listened for %v: try again, or end its process", run.ID, handOver)
}

func ask(ctx context.Context, socket string, c goal.Command) (answer control.Answer, err error) {
	err = control.Call(ctx, socket, control.VerbMethod, control.Verb{Command: c, PID: os.Getpid(), Inside: os.Getenv(control.RunVar)}, &answer)
	return answer, err
}

// changeEnded records a setting, or starts the agent again. It closes the journal.
func (in invocation) changeEnded(j *journal.Journal, c goal.Command) (int, error) {
	e, err := c.Event()
	if c.Verb == "plan" {
		err = errors.New("no run is live here: start one with `goalrun --plan INTENT -- AGENT`")
	}
	if err == nil && (c.Verb == "resume" || c.Verb == "reply") {
		return in.restart(j, e)
	}
	defer j.Close()
	if err != nil {
		return 0, err
	}
	r := j.Record
	r.State, _, _ = goal.Step(r.State, time.Now(), goal.Recovered{})
	var effects []goal.Effect
	if r.State, effects, err = goal.Step(r.State, time.Now(), e); err != nil {
		return 0, err
	}
	var (
		notes   []goal.Note
		notices []string
	)
	for _, effect := range effects {
		switch e := effect.(type) {
		case goal.Forget:
			err = j.Forget(e.ID)
		case goal.Note:
			if notes = append(notes, e); e.Event == "notice" {
				notices = append(notices, e.Text)
			}
		}
	}
	if err = errors.Join(err, j.Append(r, notes), j.Sync()); err != nil {
		return 0, fmt.Errorf("the change cannot be recorded (%w): make room in the state folder", err)
	}
	in.printAnswer(recorded(j.Run, r, false), notices)
	return 0, nil
}

func (in invocation) printAnswer(s status, notices []string) {
	switch {
	case in.Bool("json"):
		printJSON(s)
	case len(notices) > 0:
		fmt.Println(text.Clean(strings.Join(notices, "\n")))
	default:
		fmt.Printf("Run %s is %s.\n", s.Run, s.Standing())
	}
}
