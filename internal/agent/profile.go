package agent

import (
	"context"
	"encoding/json"
	"regexp"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/fault"
	"goalrun/judge"
)

// A Profile is what is particular to one agent. One value serves a whole run,
// across restarts. Command and Read are never called at the same time; the
// other methods may be called from any goroutine.
type Profile interface {
	Traits() Traits
	// Command returns how to start the agent, with the variables to add to its
	// environment, and forgets all that was read of an earlier process.
	// A session is one that the profile posted earlier; empty starts afresh.
	Command(session string) (argv, env []string, err error)
	// Read says what the agent is doing. It is called after output, after
	// Host.Look, and when the last Reading's Again has passed.
	Read(View) Reading
	// Judge returns the agent's own way to ask a model ("auto" is its current
	// one). It returns nil, and no error, for a model that the agent does not know.
	Judge(model string) (judge.Complete, error)
}

// Traits are the fixed facts of a profile.
type Traits struct {
	Name       string
	Unattended string // how to run the agent so that it shows no dialogs
	PlanDir    string
	Record     bool // the profile posts Said, Called and Used; else the screen is the transcript
	Tools      bool // the goal tools are offered natively

	Interrupt []string                    // keys that end a turn, pressed one after another
	Erase     string                      // keys that empty the input
	EnterGap  time.Duration               // least time from a paste to its Enter
	Paste     func(message string) string // the bytes of a paste; nil is one bracketed paste
	Patience  time.Duration               // how long a paste may take to show, for an agent that always shows it
}

// A Listener is a profile whose agent calls the run's socket, from a hook or a
// plug-in. It gets every method that begins with "agent/", in order per connection.
type Listener interface {
	Signal(conn *jsonrpc2.Conn, method string, params json.RawMessage) (any, error)
}

// A Native profile has goalrun's interface inside the agent. Only Refresh may block.
type Native interface {
	// Refresh brings what Read says of the prompt up to date.
	Refresh(ctx context.Context)
	Show(status string, question []string)
	Notify(text string)
	Steer(kind, text string)
	// Save stores the goal with the conversation; it comes back in Switched.
	Save(entry json.RawMessage)
	Abort()
}

// Setup is what a profile is made from.
type Setup struct {
	Args  []string // the agent's command line, as the person gave it
	Dir   string   // the run's private folder
	Cache string   // a folder that all runs share
	Self  string   // the goalrun binary
	Tools bool     // offer the goal tools
	Host  Host

	Idle         time.Duration
	SettlePrompt *regexp.Regexp
	ErrorPattern *regexp.Regexp
}

// The Host is the run, as an agent and its profile see it.
type Host interface {
	// Post hands over an event, and never blocks.
	Post(Event)
	// Ask hands over an event and waits until it is dealt with. It reports
	// whether goalrun took an Input for itself. Never call it from Read.
	Ask(Event) bool
	// Look calls Read now. Never call it from Read, or with a lock that Read takes.
	Look()
	// Socket is the path of the run's socket.
	Socket() string
}

// A State is what the agent is doing.
type State int

// The states.
const (
	Starting State = iota
	Idle
	Working
	InDialog
)

// A Prompt says what would become of text typed now.
type Prompt int

// The states of the prompt.
const (
	NoPrompt Prompt = iota // something else has the keyboard, such as a picker
	Empty
	Draft
)

// A Reading is a profile's account of a View.
type Reading struct {
	State  State
	Prompt Prompt
	Began  bool          // a turn began since the last Read, even if it is over by now
	Ending Settled       // how the last turn ended; read when the state becomes Idle
	Dialog string        // the dialog's text; empty means the bottom of the screen
	Stuck  bool          // it is idle, but gets back to its prompt only by an answer or a restart
	Again  time.Duration // read again after this long, even if nothing happens
}

// A View is all that can be seen of the agent at one moment.
type View struct {
	Now           time.Time
	Pid           int // of the agent's process, which leads its session
	Rows          []string
	Cols          int
	Col, Row      int // the cursor
	CursorVisible bool
	Before, After string // the cursor's line, split at the cursor
	Title         string
	Changed       time.Time // when the text or the cursor last changed
	Reports       []Report  // status reports since the last Read

	Message  string    // goalrun's latest message
	Pasted   time.Time // when it was pasted, for as long as it has no receipt; else zero
	Entered  time.Time // when Enter last submitted a line, goalrun's or the person's
	Keyed    time.Time // the person's last key
	Escaped  time.Time // the person's last Esc
	Drafting bool      // going by their keys alone, the person has a draft
	// Spawned reports whether a process that began since Entered still runs.
	Spawned func() bool
}

// Still is how long the screen has not changed.
func (v View) Still() time.Duration { return v.Now.Sub(v.Changed) }

// An Event is one of the types below.
type Event any

// The events that an Agent posts.
type (
	// Ready says that the agent has reached its prompt for the first time.
	Ready struct{}
	// Started says that a turn began.
	Started struct{}
	// Settled says that a turn ended.
	Settled struct {
		Interrupted bool
		Fault       *fault.Fault
	}
	// Dialog says that a dialog opened or, with no text, that it closed.
	Dialog struct{ Text string }
	// Exited says that the process ended by itself.
	Exited struct {
		Code   int
		How    string // completes "the agent ..."
		Screen string
		Quit   bool // it ended cleanly just after a person's key
	}
)

// The events that a profile posts. All that belongs to a turn must be posted
// before Read reports its end.
type (
	// Said is one entry of the transcript.
	Said struct {
		Role Role
		Text string
	}
	// Called is one tool call; Args is its JSON.
	Called struct{ Name, Args string }
	// Used counts one response: uncached input plus output, and cached input.
	Used struct{ Tokens, Cached int }
	// Session names the conversation, for Command.
	Session struct{ ID string }
	// NoRecord says why the screen must serve as the transcript from now on.
	NoRecord struct{ Why string }
	// Input is a person's message to the agent.
	Input struct{ Text string }
	// Command is what followed /goal.
	Command struct{ Line string }
	// Escape is the person's Esc, where it closes nothing.
	Escape struct{}
	// Leaving says that the agent is about to leave its conversation.
	Leaving struct{}
	// Switched says that the agent is on another conversation or branch.
	Switched struct {
		Entry   json.RawMessage // the last that was saved there, if any
		History []Event         // its Said and Called
		First   bool            // it is the one that the process started with
		Same    bool            // it is the one that it was on, loaded again
	}
)

// A Role says who speaks in a transcript entry.
type Role string

// The roles.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool result"
)
