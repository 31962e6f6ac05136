package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode/utf8"

	openai "github.com/sashabaranov/go-openai"
)

type agent struct {
	client   *openai.Client
	view     *view
	keys     <-chan string
	ahead    []string // keys that came during a turn
	messages []openai.ChatCompletionMessage
}

func (a *agent) run() {
	if *query || *probe {
		a.askTerminal()
	}
	a.view.print("Welcome to the fake agent.")
	if *trust != "" {
		a.confirm(*trust)
	}
	for state, message := "idle", ""; ; {
		a.view.show(*prompt, "")
		report(state, message)
		line := a.readLine(*prompt)
		note("submit %q", line)
		state, message = "idle", ""
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line == "/quit":
			a.view.exit(0)
		case line == "/model":
			a.pick()
		case line[0] == '/':
			note("command %q", line)
			a.view.print("Unknown command.")
		case line[0] == '!':
			note("command %q", line)
			a.view.print(a.shell(line[1:]))
		default:
			state, message = a.turn(line)
		}
	}
}

// askTerminal sends queries and waits for the answer to the last, DA1.
func (a *agent) askTerminal() {
	if *query {
		os.Stdout.WriteString("\x1b[3;5H\x1b[6n")
	}
	if *probe {
		os.Stdout.WriteString("\x1b]7501;?\x1b\\")
	}
	os.Stdout.WriteString("\x1b[c")
	for {
		answer := a.key()
		note("answer %q", answer)
		*reports = *reports || strings.HasPrefix(answer, "\x1b]7501;")
		if strings.HasPrefix(answer, "\x1b[?") && strings.HasSuffix(answer, "c") {
			return
		}
	}
}

func (a *agent) key() string {
	if len(a.ahead) > 0 {
		key := a.ahead[0]
		a.ahead = a.ahead[1:]
		return key
	}
	key, ok := <-a.keys
	if !ok {
		a.view.exit(0)
	}
	return key
}

// readLine edits a line behind head, which is on the screen already.
func (a *agent) readLine(head string) string {
	line := ""
	for {
		before := line
		switch key := a.key(); key {
		case keyEnter:
			if *mode != "line" { // There the terminal has echoed it.
				a.view.print(head + line)
			}
			return line
		case keyCtrlD:
			a.view.exit(0)
		case keyCtrlC, keyCtrlU:
			line = ""
		case keyDelete:
			_, size := utf8.DecodeLastRuneInString(line)
			line = line[:len(line)-size]
		case keyCtrlZ:
			a.suspend()
			a.view.show(head, line)
		default:
			line += typed(key)
		}
		if *mode != "line" && line != before {
			a.view.show(head, line)
		}
	}
}

// suspend does as pi does: it leaves raw mode, stops itself, and waits for SIGCONT.
func (a *agent) suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	a.view.mu.Lock()
	a.view.restore()
	a.view.mu.Unlock()
	note("suspend")
	check(syscall.Kill(0, syscall.SIGTSTP))
	<-continued
	a.view.open()
	note("continue")
}

// confirm asks a yes/no question. As in real agents, any Enter ends it.
func (a *agent) confirm(question string) string {
	question += " [y/N] "
	a.view.show(question, "")
	report("blocked", question)
	note("dialog")
	answer := a.readLine(question)
	note("confirm %q", answer)
	return answer
}

// pick opens a picker which, as in real agents, reports nothing and takes any Enter.
func (a *agent) pick() {
	a.view.print("Select a model\n❯ 1. small\n  2. large")
	note("picker")
	for {
		switch a.key() {
		case keyEnter:
			note("picked")
			a.view.print("Model changed.")
			return
		case keyEsc:
			note("dismissed")
			a.view.print("Model kept.")
			return
		}
	}
}
