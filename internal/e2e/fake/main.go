// Fake is a coding agent that goalrun has no profile for. It takes its replies
// from the scripted model server, whose tool calls make it do what real agents
// do: run a silent command, ask for permission, flood the terminal, die.
//
// In the folder $FAKE_LOG it appends every byte that it reads to "input", and a
// line for each thing that it does to "events". Its own commands are /model,
// which opens a picker, /quit, and !COMMAND.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	openai "github.com/sashabaranov/go-openai"
)

var (
	mode    = flag.String("mode", "line", "line (canonical input), paste (raw, bracketed paste) or full (paste, on the alternate screen)")
	prompt  = flag.String("prompt", "> ", "the input prompt")
	reports = flag.Bool("status", false, "report the state with OSC 7501")
	probe   = flag.Bool("probe", false, "report the state only if the OSC 7501 probe is answered ahead of DA1 (raw modes)")
	query   = flag.Bool("query", false, "ask for the cursor position and DA1, and start only when answered (raw modes)")
	quiet   = flag.Bool("quiet", false, "show no spinner while the model answers")
	trust   = flag.String("dialog", "", "a yes/no question to ask before the first prompt")
)

func main() {
	flag.Parse()
	note("start %s", *mode)
	config := openai.DefaultConfig("made-up-fake-key")
	config.BaseURL = os.Getenv("FAKE_URL")
	a := &agent{client: openai.NewClientWithConfig(config), view: newView(), keys: readKeys()}

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP)
	a.view.open()
	go func() {
		for s := range signals {
			if s != syscall.SIGWINCH {
				note("signal %v", s)
				a.view.exit(0)
			}
			a.view.resize()
		}
	}()
	a.run()
}

func logFile(name string) *os.File {
	path := filepath.Join(cmp.Or(os.Getenv("FAKE_LOG"), os.TempDir()), name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(err)
	return file
}

// note appends a line to the events file.
func note(format string, args ...any) {
	file := logFile("events")
	defer file.Close()
	fmt.Fprintln(file, fmt.Sprintf(format, args...))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
