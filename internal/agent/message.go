package agent

import (
	"fmt"
	"os"
	"strings"

	"goalrun/internal/text"
)

var (
	// A message that begins otherwise may be a command: /model, !rm, #note, {.
	plainStart = text.NewPattern(`^[\pL\pN]`)
	// These words alone end some agents.
	quitWord = text.NewPattern(`(?i)^(exit|quit|q)$`)
	// After these, Enter continues the line or picks a completion.
	openEnd = text.NewPattern(`(\\|(^|\s)[@$#/:]\S*)$`)
)

// Bracket wraps text in a bracketed paste.
func Bracket(s string) string { return "\x1b[200~" + s + "\x1b[201~" }

// disarm returns a message on which no agent acts by itself.
func disarm(message string) string {
	message = strings.TrimSpace(text.Clean(message))
	if !plainStart().MatchString(message) || quitWord().MatchString(message) {
		message = "Message: " + message
	}
	if openEnd().MatchString(message) {
		message += " "
	}
	return message
}

// keystrokes returns the bytes that put a message into the agent's input, and the text that they put there.
func (a *Agent) keystrokes(message string) (keys, shown string, err error) {
	a.screenMu.Lock()
	paste := a.screen.BracketedPaste()
	a.screenMu.Unlock()

	shown = disarm(message)
	if !paste {
		shown = disarm(strings.NewReplacer("\n", " ", "\t", " ").Replace(shown))
	}
	if len(shown) > maxLine && (!paste || a.canonical()) {
		path, err := a.saveMessage(message)
		if err != nil {
			return "", "", fmt.Errorf("the message is too long to type, and cannot be saved: %w", err)
		}
		shown = text.Line("Read the file " + path + " now: it holds your next message, which is too long to type.")
	}
	switch {
	case !paste:
		return shown, shown, nil
	case a.traits.Paste != nil:
		return a.traits.Paste(shown), shown, nil
	default:
		return Bracket(shown), shown, nil
	}
}

func (a *Agent) saveMessage(message string) (string, error) {
	f, err := os.CreateTemp(a.Dir, "message-*.txt")
	if err != nil {
		return "", err
	}
	defer f.Close()
	_, err = f.WriteString(text.Clean(message) + "\n")
	return f.Name(), err
}
