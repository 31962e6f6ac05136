// Package journal keeps runs on disk: a private folder for each, holding an
// append-only log from which its state can be rebuilt after any crash.
//
//	STATE/PROJECT/RUN/journal.jsonl   the log
//	                  lock            held while the run is live
//	                  socket          names the live run's socket
//	STATE/cleared/GOAL                marks a goal that was cleared
package journal

import (
	"bytes"
	"encoding/json"
	"time"

	"goalrun/internal/goal"
)

// format is the version of the log that this program writes, and the newest that it reads.
const format = 1

// Options are the flags that a run was started with.
type Options struct {
	Command      []string       `json:"command"`
	Profile      string         `json:"profile"`
	Name         string         `json:"name,omitzero"`
	Goal         string         `json:"goal,omitzero"`
	Plan         bool           `json:"plan,omitzero"` // Goal is an intent to plan for
	Settings     goal.Settings  `json:"settings"`
	BaseURL      string         `json:"base_url,omitzero"`
	CheckTimeout time.Duration  `json:"check_timeout"`
	JudgeTimeout time.Duration  `json:"judge_timeout"`
	Idle         time.Duration  `json:"idle"`
	SettlePrompt string         `json:"settle_prompt,omitzero"`
	ErrorPattern string         `json:"error_pattern,omitzero"`
	Wait         *time.Duration `json:"wait,omitzero"` // nil is the default
	Notify       string         `json:"notify,omitzero"`
	Record       string         `json:"record,omitzero"`
	NoTools      bool           `json:"no_tools,omitzero"`
}

// Changes lists what has changed in the project since the goal began.
type Changes struct {
	Added   []string `json:"added,omitzero"`
	Edited  []string `json:"edited,omitzero"`
	Deleted []string `json:"deleted,omitzero"`
	Commits []string `json:"commits,omitzero"`
}

// A Record is all that a run needs to go on.
type Record struct {
	Dir     string  `json:"dir"`
	Options Options `json:"options"`
	Session string  `json:"session,omitzero"` // the agent's conversation
	Changes Changes `json:"changes,omitzero"`
	goal.State
}

// An Entry is one line of the log. The first has the Format, and the whole Record in Set.
type Entry struct {
	Format int         `json:"format,omitzero"`
	Time   time.Time   `json:"time"`
	Events []goal.Note `json:"events,omitzero"`
	Set    fields      `json:"set,omitzero"`
}

// BeginsGoal reports whether another goal takes the place of the last with this line.
func (e Entry) BeginsGoal() bool { return e.Set["id"] != nil && !bytes.Equal(e.Set["id"], null) }

// fields are the members of a Record's JSON. In a patch, null removes one.
type fields map[string]json.RawMessage

var null = json.RawMessage("null")

func fieldsOf(r Record) (f fields, err error) {
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return f, json.Unmarshal(data, &f)
}

func (f fields) record() (r Record, err error) {
	data, err := json.Marshal(f)
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(data, &r)
}

// patchTo returns the patch that turns f into next.
func (f fields) patchTo(next fields) fields {
	patch := fields{}
	for name, value := range next {
		if !bytes.Equal(f[name], value) {
			patch[name] = value
		}
	}
	for name := range f {
		if next[name] == nil {
			patch[name] = null
		}
	}
	return patch
}

func (f fields) apply(patch fields) {
	for name, value := range patch {
		if bytes.Equal(value, null) {
			delete(f, name)
		} else {
			f[name] = value
		}
	}
}
