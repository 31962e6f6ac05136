package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"goalrun/internal/agent"
	"goalrun/internal/console"
	"goalrun/internal/control"
	"goalrun/internal/goal"
	"goalrun/internal/proc"
	"goalrun/internal/profile"
	"goalrun/internal/text"
	"goalrun/internal/workspace"
)

// open does all that can be refused, and only then takes the first steps and starts the agent.
func (r *run) open() (err error) {
	if _, err := exec.LookPath(r.Options.Command[0]); err != nil {
		return fmt.Errorf("the agent %q cannot be run (%w): install it, or give its path", r.Options.Command[0], errors.Unwrap(err))
	}
	r.masker, r.story = text.NewMasker(os.Environ()), newStory(r.Journal.Path(transcriptFile))
	if r.server, err = control.Listen(); err != nil {
		return err
	}
	if err := r.makeProfile(); err != nil {
		return err
	}
	if err := r.rehearse(); err != nil {
		return err
	}
	r.sweep()
	if err := r.Journal.SetSocket(r.server.Path()); err != nil {
		return err
	}
	if !r.Headless {
		if r.console, err = console.Open(os.Stdin, os.Stdout, r.native == nil); err != nil {
			return err
		}
	}
	cols, rows := r.size()
	if r.output, err = newOutput(r.console, r.Options.Record, r.Exists(), cols, rows, r.masker); err != nil {
		return err
	}

	proc.Adopt()
	r.evidence.tracker = workspace.NewTracker(r.Dir, r.Journal.Path("baseline"), nil, []string{r.Journal.Root(), r.output.path})
	r.announce(goal.Note{Event: "start", Run: r.Journal.ID, Command: r.masker.Mask(strings.Join(r.Options.Command, " "))})
	if r.Unfinished() && !r.Draft {
		r.begin(false)
	}
	for _, e := range r.Opening {
		r.tell(e)
	}
	go r.server.Serve(r.answer)
	r.show()
	r.start()
	if r.console != nil {
		r.console.Start(r.keyboard())
	}
	return nil
}

func (r *run) makeProfile() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	o := r.Options
	setup := agent.Setup{Args: o.Command, Dir: r.Journal.Path(), Cache: r.Journal.Root(), Self: self, Tools: !o.NoTools, Host: host{r}, Idle: o.Idle}
	if setup.SettlePrompt, err = pattern("--settle-prompt", o.SettlePrompt); err != nil {
		return err
	}
	if setup.ErrorPattern, err = pattern("--error-pattern", o.ErrorPattern); err != nil {
		return err
	}
	if r.profile, err = profile.New(o.Profile, setup); err != nil {
		return err
	}
	r.traits = r.profile.Traits()
	r.native, _ = r.profile.(agent.Native)
	r.story.fromRecord = r.traits.Record
	r.Abilities = goal.Abilities{Steer: r.native != nil, Tools: !o.NoTools}
	if !r.traits.Tools {
		r.Abilities.Shell = text.Quote(self) + " tool"
	}
	return nil
}

func pattern(flag, expr string) (*regexp.Regexp, error) {
	if expr == "" {
		return nil, nil
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression: %w", flag, err)
	}
	return re, nil
}

// rehearse tries the opening on a copy of the state, and makes sure that its goal can be judged.
func (r *run) rehearse() (err error) {
	r.State, _, _ = goal.Step(r.State, now(), goal.Recovered{})
	s := r.State
	r.Opening = slices.Clone(r.Opening)
	for i := range r.Opening {
		if r.Opening[i], err = r.complete(r.Opening[i]); err != nil {
			return err
		}
		if s, _, err = goal.Step(s, now(), r.Opening[i]); err != nil {
			return err
		}
	}
	// Which models an agent with a native channel knows is learnt only once it runs.
	if s.Unfinished() && (r.native == nil || r.Options.BaseURL != "" || s.Settings.Model == goal.NoJudge) {
		return r.judgeable(s)
	}
	return nil
}

// sweep ends what a crash of this run has left behind.
func (r *run) sweep() {
	if old := r.Journal.Socket(); old != "" {
		proc.End(r.runMark(), endGrace)
		control.Remove(old)
	}
}

// runMark is in the environment of the agent and the checks, and agentMark in the agent's alone.
func (r *run) runMark() string   { return control.RunVar + "=" + r.Journal.ID }
func (r *run) agentMark() string { return control.SocketVar + "=" + r.server.Path() }

// environ is the environment of a child. The judge's key is none of its business.
func environ(extra ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GOALRUN_API_KEY" || name == control.SocketVar || name == control.RunVar
	}), extra...)
}
