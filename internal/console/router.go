package console

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	command     = "/goal"
	goalPrompt  = command + " "
	replyPrompt = "reply> "

	maxHeld = 256 // events withheld at once; a moving mouse adds many
)

// step is one thing to do for the input: the hooks to call, in this order.
type step struct {
	key   *Key
	send  []byte
	alone bool // send is not joined with the bytes after it
	line  string
}

// router decides where each event goes: to the agent, to goalrun's own line, or
// nowhere yet, because it may be the start of "/goal".
type router struct {
	ownLine, asking bool

	draft   editor // what the agent has been sent since the last Enter
	mayTake bool   // the draft began at the agent's prompt, and every key since was followed
	pasting bool   // the agent has been sent the start of a paste, and not its end

	held     []event
	heldText string

	line   *editor // goalrun's own line, while it is open
	prompt string

	steps []step
}

func (r *router) drafting() bool {
	return len(r.draft.text) > 0 || len(r.held) > 0 || r.line != nil
}

// starts says whether e might begin a /goal line or a reply. The caller then
// sets mayTake before it routes e.
func (r *router) starts(e event) bool {
	return r.beginsReply(e) || r.untouched() && e.text != "" && (partOfCommand(e.text) || isCommand(e.text))
}

// beginsReply leaves a typed slash to the agent, whose own commands must still work.
func (r *router) beginsReply(e event) bool {
	return r.asking && r.untouched() && (e.op == opText && e.text != "/" || e.op == opPasteStart)
}

func (r *router) untouched() bool {
	return r.ownLine && !r.pasting && r.line == nil && len(r.draft.text) == 0 && r.heldText == ""
}

func partOfCommand(s string) bool {
	return len(s) <= len(command) && strings.EqualFold(s, command[:len(s)])
}

// isCommand says whether s begins with "/goal" and white space.
func isCommand(s string) bool {
	if len(s) <= len(command) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(s[len(command):])
	return partOfCommand(s[:len(command)]) && unicode.IsSpace(next)
}

func (r *router) route(e event) {
	switch {
	case r.line != nil:
		r.edit(e)
	case r.ownLine && e.op == opOwnLine:
		r.release()
		r.line, r.prompt = &editor{}, goalPrompt
		if r.asking {
			r.prompt = replyPrompt
		}
	case r.mayTake && r.beginsReply(e):
		r.release()
		r.line, r.prompt = &editor{}, replyPrompt
		r.edit(e)
	case !r.ownLine || !r.intercept(e):
		r.release()
		r.forward(e)
	}
}

// intercept withholds or takes e if it belongs to a /goal line, or still might.
func (r *router) intercept(e event) bool {
	if r.pasting || len(r.held) >= maxHeld || len(r.draft.text) > len(command) || r.draft.at < len(r.draft.text) {
		return false
	}
	before := string(r.draft.text) + r.heldText
	hold := false
	switch e.op {
	case opReport, opRelease:
		hold = len(r.held) > 0
	case opPasteEnd:
		hold = r.heldText != ""
	case opPasteStart:
		hold = before == "" || r.mayTake && partOfCommand(before)
	case opEnter, opLineFeed, opTab:
		if r.mayTake && isCommand(before+" ") {
			r.take("")
			if e.op != opTab {
				r.edit(e)
			}
			return true
		}
	case opText, opNewline, opPasteText:
		if r.mayTake && isCommand(before+e.text) {
			r.take(strings.TrimLeftFunc((before + e.text)[len(command):], unicode.IsSpace))
			return true
		}
		// Once keys have been released the agent is echoing them, and the rest follow at once.
		hold = r.mayTake && partOfCommand(before+e.text) && (len(r.draft.text) == 0 || len(r.held) > 0)
	}
	if hold {
		r.held, r.heldText = append(r.held, e), r.heldText+e.text
	}
	return hold
}

// take opens the own line with rest on it, and erases what the agent has of "/goal".
func (r *router) take(rest string) {
	for _, e := range r.held {
		if e.op == opReport {
			r.forward(e)
		}
	}
	for range r.draft.text {
		r.steps = append(r.steps, step{send: []byte{del}, alone: true})
	}
	r.held, r.heldText, r.draft, r.mayTake = nil, "", editor{}, false
	r.line, r.prompt = &editor{}, goalPrompt
	r.line.apply(event{op: opText, text: rest})
}

// release sends the agent all that was withheld.
func (r *router) release() {
	for _, e := range r.held {
		r.forward(e)
	}
	r.held, r.heldText = nil, ""
}

func (r *router) forward(e event) {
	s := step{send: e.raw}
	if kind, ok := e.op.kind(); ok {
		s.key = &Key{Kind: kind}
	}
	switch {
	case e.op == opEnter:
		s.key.Text = r.draft.String()
		r.draft, r.mayTake = editor{}, false
	case e.op == opInterrupt:
		r.draft, r.mayTake = editor{}, false
	case e.op == opPasteStart || e.op == opPasteEnd:
		r.pasting = e.op == opPasteStart
	case e.op == opLineFeed && len(r.draft.text) == 0: // the second half of CR LF
	case !r.draft.apply(e):
		r.mayTake = false
	}
	r.steps = append(r.steps, s)
}

// edit handles an event while the own line is open.
func (r *router) edit(e event) {
	switch {
	case e.op == opReport || e.op == opSuspend:
		r.forward(e)
	case e.op == opEnter || e.op == opLineFeed:
		line := strings.TrimSpace(r.line.String())
		if isCommand(line + " ") { // typed out again after Ctrl-], or in place of a reply
			line, r.prompt = strings.TrimSpace(line[len(command):]), goalPrompt
		}
		if r.prompt == goalPrompt {
			line = strings.TrimSpace(goalPrompt + line)
		}
		r.line, r.steps = nil, append(r.steps, step{line: line})
	case e.op == opEscape || e.op == opInterrupt, e.op == opBackspace && len(r.line.text) == 0:
		r.line = nil
	case e.op == opTab:
		r.line.apply(event{op: opText, text: " "})
	case e.op == opCutStart: // the own line is one row, whatever was pasted into it
		r.line.cut(0, r.line.at)
	default:
		r.line.apply(e)
	}
}
