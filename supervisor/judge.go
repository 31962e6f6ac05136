package supervisor

import (
	"context"
	"errors"
	"os"
	"time"

	"goalrun/internal/fault"
	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/judge"
)

// model returns the way to ask the judge that a --model names.
func (r *run) model(spec string) (judge.Complete, error) {
	if r.Options.BaseURL == "" {
		if complete, err := r.profile.Judge(spec); complete != nil || err != nil {
			return complete, err
		}
	}
	return judge.Endpoint(spec, r.Options.BaseURL, os.Getenv)
}

// judgeable returns why nothing could ever find the goal done.
func (r *run) judgeable(s goal.State) error {
	if s.Settings.Model != goal.NoJudge {
		_, err := r.model(s.Settings.Model)
		return err
	}
	if r.Options.NoTools && len(s.Checks) == 0 && !s.Draft {
		return errors.New("with --model none and --no-tools, only a check can end the goal: add one with --check CMD")
	}
	return nil
}

func (r *run) judge(turn int) {
	complete, err := r.model(r.Settings.Model)
	if err != nil {
		r.report(goal.JudgeFailed{Turn: turn, Fault: fault.Fault{Kind: fault.Fatal, Text: err.Error()}})
		return
	}
	e, timeout := r.exhibit(), r.Options.JudgeTimeout
	r.job(func(ctx context.Context) {
		kept := r.Journal.Path("judge", time.Now().UTC().Format("060102-150405.000")+".txt")
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		v, err := judge.Ask(ctx, complete, e)
		r.inbox.post(func() { r.judged(turn, v, err) })
		_ = journal.WriteFile(kept, []byte(v.Request)) // a full disk is the journal's to report
	})
}

func (r *run) judged(turn int, v judge.Verdict, err error) {
	if turn != r.Turn {
		return
	}
	if v.Warning != "" {
		r.notice(v.Warning)
	}
	if err != nil {
		f, _ := errors.AsType[fault.Fault](err)
		f.Text = r.masker.Mask(f.Text)
		r.tell(goal.JudgeFailed{Turn: turn, Fault: f})
		return
	}
	r.tell(goal.Judged{Turn: turn, Done: v.Done, Blocked: v.Blocked, Reason: v.Reason, Next: v.Next, Wait: v.Wait, Tokens: v.Tokens})
}

// exhibit gathers what the judge is shown.
func (r *run) exhibit() judge.Evidence {
	c := r.evidence.changes
	e := judge.Evidence{
		Objective: r.Objective, Intent: r.Intent, Reasons: r.Reasons, Transcript: r.story.String(),
		Changes: c.Summary(), Diff: c.Diff, Warnings: c.Warnings,
	}
	if r.Plan != nil && !r.Plan.Command {
		e.Exit = r.Plan.Exit
	}
	if e.Claim = r.Claim.Status; r.Claim.Reason != "" {
		e.Claim += ": " + r.Claim.Reason
	}
	for _, result := range r.Results {
		e.Checks = append(e.Checks, judge.Check(result))
	}
	for _, f := range c.Files {
		e.Files = append(e.Files, judge.File(f))
	}
	return e
}
