package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"goalrun/internal/goal"
	"goalrun/internal/journal"
	"goalrun/internal/profile"
	"goalrun/internal/text"
)

// maxGoalFile is enough bytes for the longest objective in any encoding.
const maxGoalFile = 8 * goal.MaxObjective

// variables are where a flag that is not given looks next, in order. Those that end in _MS hold milliseconds.
var variables = map[string][]string{
	"max":           {"GOALRUN_MAX", "PI_GOAL_MAX"},
	"model":         {"GOALRUN_MODEL", "PI_GOAL_MODEL"},
	"base-url":      {"GOALRUN_BASE_URL"},
	"retry-base":    {"GOALRUN_RETRY_BASE", "PI_GOAL_RETRY_BASE_MS"},
	"judge-timeout": {"GOALRUN_JUDGE_TIMEOUT", "PI_GOAL_JUDGE_TIMEOUT_MS"},
	"notify":        {"GOALRUN_NOTIFY"},
}

func valueFlag(name, fallback, usage string) cli.Flag {
	if names := variables[name]; names != nil {
		usage += " [$" + names[0] + "]"
	}
	return &cli.StringFlag{Name: name, Value: fallback, DefaultText: fallback, Usage: usage, TakesFile: name == "goal-file" || name == "record"}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func runFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		valueFlag("goal", "", "the objective, as `TEXT` of at most 32,000 characters"),
		valueFlag("goal-file", "", "read the objective from `PATH`; - is stdin"),
		valueFlag("plan", "", "have the agent plan for `INTENT` first; @FILE names a reference"),
		switchFlag("yes", "accept the plan unasked"),
		&cli.StringSliceFlag{Name: "check", Usage: "a shell `CMD` that must exit 0 for the goal to be done; may be repeated"},
		valueFlag("check-timeout", "30m", "fail a check that takes longer than `DUR`"),
		valueFlag("max", "15", "send at most `N` continuations"),
		valueFlag("budget", "", "end after the agent has used this many `TOKENS`"),
		valueFlag("timeout", "", "end after `DUR`, sleep included"),
		valueFlag("stall", "3", "end after `N` turns in a row without progress; 0 is off"),
		valueFlag("hang", "1h", "interrupt a turn that has added nothing for `DUR`; 0 is off"),
		valueFlag("retry-base", "60s", "cool down for `DUR` after a first failure"),
		valueFlag("name", "", "name the run `KEY`, so that the same line resumes it or finds it done"),
		valueFlag("notify", "", "run `CMD` when a goal ends or needs a person, with JSON on stdin"),
		valueFlag("record", "", "record the agent's terminal to `FILE`, as asciicast v2"),
		switchFlag("no-tools", "offer the agent no goal tools"),
	}, agentFlags(), foregroundFlags())
}

// agentFlags say how the agent is read and judged.
func agentFlags() []cli.Flag {
	return []cli.Flag{
		valueFlag("model", "auto", "the judge, as `SPEC`: auto, provider/modelId, modelId or none"),
		valueFlag("base-url", "", "ask the judge at this OpenAI-compatible `URL`, with the key in GOALRUN_API_KEY"),
		valueFlag("judge-timeout", "90s", "give up one call of the judge after `DUR`"),
		valueFlag("profile", "", "read the agent as `NAME` ("+strings.Join(profile.Names(), ", ")+") and not by its command"),
		valueFlag("idle", "3s", "take a generic agent for idle after `DUR` of stillness at its prompt"),
		valueFlag("settle-prompt", "", "take a generic agent for idle once `RE` matches the cursor's line"),
		valueFlag("error-pattern", "", "take a generic agent's last line for a provider error if `RE` matches it"),
	}
}

// foregroundFlags are for every command that may start an agent.
func foregroundFlags() []cli.Flag {
	return []cli.Flag{
		valueFlag("wait", "", "wait `DUR` for a person before exiting (default: 30m, headless 0)"),
		switchFlag("headless", "print progress lines and not the agent's screen"),
		jsonFlag(),
	}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON lines") }

func runFlag() cli.Flag { return valueFlag("run", "", "act on the run with this `ID` or name") }

// A reader takes values from flags and variables, and keeps its first error.
type reader struct {
	in  invocation
	err error
}

// lookup returns a setting, and the flag or variable that gave it.
func (r *reader) lookup(name string) (source, value string) {
	source = "--" + name
	if r.in.IsSet(name) {
		if value = r.in.String(name); strings.TrimSpace(value) == "" {
			r.refuse(fmt.Errorf("%s is empty: give it a value, or leave it out", source))
		}
		return source, value
	}
	for _, variable := range variables[name] {
		if value = strings.TrimSpace(os.Getenv(variable)); value != "" {
			return variable, value
		}
	}
	return source, r.in.String(name)
}

func (r *reader) refuse(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) text(name string) string {
	_, value := r.lookup(name)
	return value
}

func (r *reader) count(name string, orZero bool) int {
	source, value := r.lookup(name)
	if value == "" || orZero && value == "0" {
		return 0
	}
	n, err := goal.Count(source, value)
	r.refuse(err)
	return n
}

func (r *reader) duration(name string, orZero bool) time.Duration {
	source, value := r.lookup(name)
	if value == "" {
		return 0
	}
	form, unit := "a time above zero, such as 90s, 15m or 2h", ""
	if strings.HasSuffix(source, "_MS") {
		form, unit = "a number of milliseconds above zero", "ms"
	} else if orZero {
		form = "a time, such as 0, 90s, 15m or 2h"
	}
	d, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(value)) + unit)
	if err != nil || d < 0 || d == 0 && !orZero {
		r.refuse(fmt.Errorf("%s must be %s, not %q", source, form, text.Brief(value, 40)))
	}
	return d
}

func (r *reader) baseURL() string {
	source, value := r.lookup("base-url")
	if u, err := url.Parse(value); value != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		r.refuse(fmt.Errorf("%s must be a URL such as http://127.0.0.1:8080/v1, not %q", source, text.Brief(value, 80)))
	}
	return value
}

// wait is nil where the default holds.
func (r *reader) wait() *time.Duration {
	if !r.in.IsSet("wait") {
		return nil
	}
	return new(r.duration("wait", true))
}

// objective returns the goal or the intent, or "" if none is given.
func (r *reader) objective() string {
	given := slices.DeleteFunc([]string{"goal", "goal-file", "plan"}, func(name string) bool { return !r.in.IsSet(name) })
	if len(given) == 0 {
		return ""
	}
	if len(given) > 1 {
		r.refuse(fmt.Errorf("--%s and --%s both say what to do: give one of them", given[0], given[1]))
	}
	source, value := r.lookup(given[0])
	var err error
	if given[0] == "goal-file" && r.err == nil {
		source += " " + value
		value, err = readGoal(value)
	}
	if err == nil {
		value, err = goal.Objective(value)
	}
	if err != nil {
		r.refuse(fmt.Errorf("%s: %w", source, err))
	}
	return value
}

func readGoal(path string) (_ string, err error) {
	f := os.Stdin
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return "", fmt.Errorf("%w: check the path, which counts from the current folder", errors.Unwrap(err))
		}
		defer f.Close()
	}
	objective, err := text.Read(f, maxGoalFile)
	if errors.Is(err, text.ErrTooLarge) {
		err = fmt.Errorf("it is over the limit of %d characters: put the detail in a project file and name that", goal.MaxObjective)
	} else if err != nil {
		err = fmt.Errorf("%w: give a plain text file", err)
	}
	return objective, err
}

// options reads the whole command line of a new run.
func (in invocation) options() (o journal.Options, err error) {
	if o.Command, err = in.agent(); err != nil {
		return o, err
	}
	r := &reader{in: in}
	o.Settings = goal.Settings{
		Max: r.count("max", false), Model: goal.Model(text.Line(r.text("model"))), Checks: in.StringSlice("check"),
		Budget: r.count("budget", false), Timeout: r.duration("timeout", false), Stall: r.count("stall", true),
		Hang: r.duration("hang", true), RetryBase: r.duration("retry-base", false), Yes: in.Bool("yes"),
	}
	if slices.Contains(o.Settings.Checks, "") {
		r.refuse(errors.New("--check is empty: give it a command, or leave it out"))
	}
	o.CheckTimeout, o.JudgeTimeout, o.Idle = r.duration("check-timeout", false), r.duration("judge-timeout", false), r.duration("idle", false)
	o.BaseURL, o.SettlePrompt, o.ErrorPattern = r.baseURL(), r.text("settle-prompt"), r.text("error-pattern")
	o.Name, o.Notify, o.Wait, o.NoTools = text.Line(r.text("name")), r.text("notify"), r.wait(), in.Bool("no-tools")
	if o.Record = r.text("record"); o.Record != "" {
		o.Record, err = filepath.Abs(o.Record)
		r.refuse(err)
	}
	if o.Profile, err = profile.Pick(r.text("profile"), o.Command[0]); err != nil {
		r.refuse(fmt.Errorf("--profile: %w", err))
	}
	o.Goal, o.Plan = r.objective(), in.IsSet("plan")
	return o, r.err
}
