// Package plan is the optional opening of a goal: the message that asks an
// agent for a plan, the file that it writes, the preview of that file, and the
// person's reply to it.
//
// Only Reference, Stamp and Read look at the disk.
package plan

import (
	"fmt"
	"path/filepath"
	"strings"

	"goalrun/internal/text"
)

const (
	slugLength  = 40  // characters
	headLines   = 14  // lines of the file in a preview
	previewText = 240 // characters of prose on one line of a preview
)

// Plan is what goalrun takes from a plan file.
type Plan struct {
	Goal string `json:"goal"`
	Exit string `json:"exit,omitempty"`
	// Command says that Exit was one command in backticks or a fenced block.
	// Exit then holds that command alone. Any other Exit must never be run.
	Command bool `json:"command,omitempty"`
	// Head is the first lines of the file.
	Head []string `json:"head,omitempty"`
}

// Request is what the agent is asked to plan.
type Request struct {
	Intent    string   // the person's own words
	Reference string   // a file to read and leave unchanged, or ""
	Path      string   // where the plan goes
	Notes     []string // the person's answers and change requests, oldest first
}

var (
	slugWord = text.NewPattern(`[\pL\pN][\pL\pN\pM]*`)
	// fileWord captures the bare name of an @file, without folders or extension.
	fileWord = text.NewPattern(`@(?:\S*/)?([^\s/]*?)(?:\.[A-Za-z]+)?(?:\s|$)`)
)

// Path returns the file in dir for the plan of an intent. It is never named
// like a file that the intent refers to, since that one must stay unchanged.
func Path(dir, intent string) string {
	intent = text.Line(intent)
	name := slug(fileWord().ReplaceAllString(intent, "$1 "))
	if name == "" {
		name = "plan"
	}
	for strings.Contains(intent, "@") && strings.Contains(strings.ToLower(intent), name+".md") {
		name += "-plan"
	}
	return filepath.Join(dir, name+".md")
}

func slug(s string) string {
	all := strings.Join(slugWord().FindAllString(strings.ToLower(s), slugLength), "-")
	short := text.Head(all, slugLength)
	if i := strings.LastIndexByte(short, '-'); i > 0 && short != all && all[len(short)] != '-' {
		return short[:i]
	}
	return short
}

// Prompt returns the planning message. It stands alone, for an agent that
// remembers nothing of earlier rounds.
func Prompt(r Request) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Plan this work, and implement nothing yet:\n\n%s\n\n", strings.TrimSpace(text.Clean(r.Intent)))
	if r.Reference != "" {
		fmt.Fprintf(&b, "Read %s first. It is a read-only reference: do not change it.\n\n", text.Line(r.Reference))
	}
	if len(r.Notes) > 0 {
		b.WriteString("The user's answers and change requests so far, oldest first. The plan must follow them:\n")
		for _, note := range r.Notes {
			fmt.Fprintf(&b, "- %s\n", strings.ReplaceAll(strings.TrimSpace(text.Clean(note)), "\n", "\n  "))
		}
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, "Study the repository, then write the plan to `%s`. "+
		"Write that file in this turn even if it exists, and change no other. Begin it with these two lines:\n\n", r.Path)
	b.WriteString("Goal: <the end state, in one sentence>\n" +
		"Exit: `<the exact command that proves it>`\n\n" +
		"The Exit is one shell command in backticks, with nothing else on its line. " +
		"It is run in the project's folder, and must exit 0 only when the goal is reached. " +
		"If no command can prove it, say in plain words what would.\n\n" +
		"Below them give the route (stages in order, each with its work, its files and its own acceptance command), " +
		"the decisions taken, the risks, and the open points. Write in the language of the request.\n\n" +
		"If you cannot plan without answers that only the user has, write no file and ask your questions. " +
		"Otherwise stop once the file is written: the user confirms the plan before work starts.")
	return b.String()
}

// Preview returns the lines that show a plan to the person who must confirm
// it. A command is shown whole, exactly as it will be run.
func Preview(p Plan, path string) []string {
	lines := []string{"Goal: " + text.Brief(p.Goal, previewText)}
	switch {
	case p.Command:
		lines = append(lines, "Exit (will be run as the check): "+p.Exit)
	case p.Exit != "":
		lines = append(lines, "Exit (never run, only shown to the judge: it is not one command in backticks): "+text.Brief(p.Exit, previewText))
	default:
		lines = append(lines, "Exit: none given, so the plan adds no check")
	}
	lines = append(lines, "Plan: "+text.Line(path))
	for _, line := range p.Head {
		lines = append(lines, strings.TrimRight("  │ "+line, " "))
	}
	return append(lines, "Reply yes to start, no to cancel, or say what to change.")
}
