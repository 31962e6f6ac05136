// Eval measures a judge model on cases whose right verdict follows from how
// they are built. docs/judge.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"

	"goalrun/internal/text"
	"goalrun/judge"
)

// maxShown is how many characters of a reason a case's line shows.
const maxShown = 160

type options struct {
	model, baseURL     string
	evidence, set, run string
	timeout            time.Duration
	verbose            bool
}

func main() {
	var o options
	flag.StringVar(&o.model, "model", "", "the judge: a name at --base-url, or provider/modelId")
	flag.StringVar(&o.baseURL, "base-url", "", "an OpenAI-compatible endpoint; its key is GOALRUN_API_KEY")
	flag.StringVar(&o.evidence, "evidence", "full", "what the judge sees besides the objective: full or transcript")
	flag.StringVar(&o.set, "set", "all", "the cases: all, tuning or held-out")
	flag.StringVar(&o.run, "run", "", "only the cases whose name matches this regular expression")
	flag.DurationVar(&o.timeout, "timeout", 10*time.Minute, "limit of one verdict")
	flag.BoolVar(&o.verbose, "v", false, "print each prompt and answer")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "eval: error: unexpected argument %q; see --help\n", flag.Arg(0))
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := evaluate(ctx, os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "eval: error:", err)
		os.Exit(1)
	}
}

// evaluate prints a line for each case, and then the rates. A call that fails
// ends it with no rates: it says nothing about the model's judgement.
func evaluate(ctx context.Context, out io.Writer, o options) error {
	cases, err := o.cases()
	if err != nil {
		return err
	}
	complete, err := judge.Endpoint(o.model, o.baseURL, os.Getenv)
	if err != nil {
		return err
	}
	var results []result
	for _, s := range cases {
		r, err := o.try(ctx, out, complete, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		results = append(results, r)
	}
	fmt.Fprintf(out, "\nmodel %s, evidence %s\n", o.model, o.evidence)
	return summarize(out, results)
}

func (o options) cases() ([]scenario, error) {
	name, err := regexp.Compile(o.run)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--run: %w", err)
	case o.evidence != "full" && o.evidence != "transcript":
		return nil, errors.New("--evidence must be full or transcript")
	case o.set != "all" && o.set != "tuning" && o.set != "held-out":
		return nil, errors.New("--set must be all, tuning or held-out")
	}
	cases, err := load()
	if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(s scenario) bool {
		return !name.MatchString(s.name) || o.set != "all" && s.heldOut != (o.set == "held-out")
	})
	if len(cases) == 0 {
		return nil, errors.New("no case matches --run and --set")
	}
	return cases, nil
}

// try asks for one verdict, once: a run would ask again after an unreadable answer.
func (o options) try(ctx context.Context, out io.Writer, complete judge.Complete, s scenario) (result, error) {
	e, _, err := s.build(ctx)
	if err != nil {
		return result{}, err
	}
	r := result{want: s.want, heldOut: s.heldOut, checkFailed: len(e.Checks) > 0 && !e.Checks[0].Passed}
	if o.evidence == "transcript" {
		e = judge.Evidence{Objective: e.Objective, Transcript: e.Transcript}
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	start, answered := time.Now(), false
	v, err := judge.Ask(ctx, func(ctx context.Context, system, prompt string) (judge.Reply, error) {
		reply, err := complete(ctx, system, prompt)
		if answered = err == nil; answered && o.verbose {
			fmt.Fprintf(out, "\n%s\n\n%s\n\n", prompt, text.Clean(reply.Text))
		}
		return reply, err
	}, e)
	switch {
	case !answered && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return r, errors.New("no answer in time; raise --timeout")
	case !answered:
		return r, err
	case err != nil:
		v.Reason = err.Error()
	}
	r.got, r.tokens, r.took = label(v, err), v.Tokens, time.Since(start)
	mark := "ok"
	if r.got != r.want {
		mark = "WRONG"
	}
	fmt.Fprintf(out, "%-5s %-36s want %-8s got %-10s %s\n", mark, s.name, r.want, r.got, text.Brief(v.Reason, maxShown))
	if v.Warning != "" {
		fmt.Fprintln(out, "      warning:", v.Warning)
	}
	return r, nil
}
