package agent

import (
	"strings"
	"syscall"
	"time"

	"goalrun/internal/proc"
)

const (
	keyQuiet    = 300 * time.Millisecond // after a person's key, for the agent to show its effect
	sentQuiet   = 2 * time.Second        // after their Enter, for the turn to start
	sentFor     = 10 * time.Second       // a turn that starts later than this is not that Enter's
	keyGap      = 150 * time.Millisecond // between the keys of an interrupt
	suspendWait = time.Second            // for the agent to leave raw mode after Ctrl-Z
	suspendPoll = 20 * time.Millisecond
)

// Send passes on bytes from the person's terminal. They wait while goalrun types.
func (a *Agent) Send(p []byte) {
	a.keyboard.Lock()
	defer a.keyboard.Unlock()
	a.feed(p)
}

// key notes a person's key, which Send is about to pass on. It waits its turn
// as the key does, so that the key counts as later than a message being typed.
func (a *Agent) key(note func(now time.Time)) {
	a.keyboard.Lock()
	defer a.keyboard.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.view.Keyed = time.Now()
	note(a.view.Keyed)
}

// Pressed notes a key that may change the input.
func (a *Agent) Pressed() { a.key(func(now time.Time) { a.touched = now }) }

// PressedEscape notes an Esc, and posts it unless it closes a dialog or a picker.
func (a *Agent) PressedEscape() {
	a.key(func(now time.Time) {
		a.view.Escaped = now
		if _, native := a.Profile.(Native); !native && a.listening() {
			a.Post(Escape{})
		}
	})
}

// PressedInterrupt notes a Ctrl-C. In a turn, and with no draft for it to erase, it says stop as Esc does.
func (a *Agent) PressedInterrupt() {
	a.key(func(now time.Time) {
		a.touched = now
		if _, native := a.Profile.(Native); !native && a.inTurn && !a.view.Drafting && a.listening() {
			a.view.Escaped = now
			a.Post(Escape{})
		}
	})
}

// PressedEnter notes an Enter after this line. It is posted as Input once it
// is known to be a message: an agent's own commands start no turn.
func (a *Agent) PressedEnter(line string) {
	a.key(func(now time.Time) {
		a.touched = now
		line = strings.TrimSpace(line)
		if _, native := a.Profile.(Native); native || !a.listening() || strings.HasPrefix(line, "/") {
			return
		}
		switch {
		case !a.inTurn:
			a.entered()
			if line != "" || a.reading.Prompt == Draft {
				a.sent = &Input{Text: line}
			}
		case line != "":
			a.entered()
			a.Post(Input{Text: line})
		}
	})
}

// entered notes that Enter is about to submit a line. It needs a.mu.
func (a *Agent) entered() {
	a.look() // so that only later changes count as the answer
	a.view.Entered = time.Now()
	if !a.inTurn && !a.traits.Record {
		a.children = proc.Descendants(a.cmd.Process.Pid)
	}
	a.wake()
}

// Listening reports whether keys now go to the agent's prompt, and not to a
// dialog or a picker. An agent that is starting counts: a person sees its prompt
// seconds before goalrun can be sure of it.
func (a *Agent) Listening() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reading.State == Starting || a.listening()
}

func (a *Agent) listening() bool {
	return a.reading.State != InDialog && a.reading.Prompt != NoPrompt
}

// Interrupt asks the agent to end its turn.
func (a *Agent) Interrupt() {
	if native, ok := a.Profile.(Native); ok {
		native.Abort()
		return
	}
	go func() {
		for _, key := range a.traits.Interrupt {
			a.mu.Lock()
			if a.look().State == Working {
				a.reply([]byte(key))
			}
			a.mu.Unlock()
			time.Sleep(keyGap)
		}
	}()
}

// Suspend follows a Ctrl-Z. An agent that leads its own session cannot stop
// itself, so if it leaves raw mode to try, it is stopped for as long as wait takes.
func (a *Agent) Suspend(wait func()) {
	for end := time.Now().Add(suspendWait); !a.canonical(); time.Sleep(suspendPoll) {
		if time.Now().After(end) {
			return
		}
	}
	time.Sleep(keyGap) // for its last bytes, and its own attempt to stop
	if !a.canonical() {
		return // the key has stopped a job of the agent's own
	}
	_ = syscall.Kill(-a.cmd.Process.Pid, syscall.SIGSTOP)
	wait()
	_ = syscall.Kill(-a.cmd.Process.Pid, syscall.SIGCONT)
}
