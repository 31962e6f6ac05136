package agent

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	readyWithin   = 2 * time.Minute  // from start-up, dialogs aside
	promptWithin  = 30 * time.Second // for an idle agent that nobody has touched to show its prompt
	echoWithin    = time.Second      // for a program that may not echo at all
	receiptWithin = 30 * time.Second
	enterAgain    = 2 * time.Second
	maxEnters     = 3
	maxPastes     = 3 // of a message that was overtaken before its Enter
	eraseAgain    = time.Second
	lookAgain     = time.Second // while a message is due, whether or not anything moves
)

// ErrGone is Type's error when the agent's process ended first.
var ErrGone = errors.New("the agent is gone")

// ErrStuck is Type's error when the agent has to be started again to take a message. Nothing was typed.
var ErrStuck = errors.New("the agent cannot get back to its prompt")

// A Letter is a message to type, and what its sender wants to know of it.
type Letter struct {
	Text string
	// Held is told what the message is waiting for, or "" when that is over.
	Held func(waitingFor string)
	// Commit is asked once, just before the first key. False withdraws the message.
	Commit func() bool
}

// Type is the one way that a message reaches an agent. It waits until the agent
// is idle at its empty prompt and the person's hands are off the keys, pastes,
// looks again, presses Enter, and waits for the turn to begin. Text that was
// submitted is never typed again.
func (a *Agent) Type(ctx context.Context, l Letter) error {
	a.typist.Lock()
	defer a.typist.Unlock()
	defer a.update(func() { a.view.Pasted = time.Time{} })
	for n := range maxPastes {
		if err := a.takeKeyboard(ctx, l.Held); err != nil {
			return err
		}
		if n == 0 && !l.Commit() {
			a.keyboard.Unlock()
			return context.Canceled
		}
		turns, entered, err := a.submit(ctx, l.Text)
		a.keyboard.Unlock()
		if err != nil {
			return err
		}
		if entered {
			return a.receipt(ctx, turns)
		}
		a.update(func() { a.view.Pasted = time.Time{} })
	}
	return a.undelivered("its input did not keep the text")
}

// takeKeyboard returns, holding a.keyboard, once it is safe to type.
func (a *Agent) takeKeyboard(ctx context.Context, held func(string)) error {
	var (
		told          string
		since, erased time.Time
		state         State = -1
	)
	for {
		a.keyboard.Lock()
		s := a.glance(ctx, true)
		r, now := s.reading, s.view.Now
		if r.State != state {
			state, since = r.State, now
		}
		quiet := s.quietIn()
		waitingFor, wait := "", lookAgain
		var err error
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case r.State == Starting && now.Sub(since) > readyWithin:
			err = fmt.Errorf("the agent is not ready after two minutes; its screen:\n%s", a.Screen())
		case r.State != Idle:
		case r.Stuck && quiet <= 0:
			err = ErrStuck
		case r.Prompt == Empty && quiet <= 0:
			return nil
		case r.Prompt == Empty:
			wait = quiet
		case s.touched.After(s.ours) && r.Prompt == Draft:
			waitingFor, since = "your draft", now
		case s.touched.After(s.ours):
			waitingFor, since = "you to go back to the prompt", now
		case now.Sub(since) > promptWithin:
			err = a.undelivered("it is not at an empty prompt (if it is, name the prompt with --settle-prompt)")
		case r.Prompt == Draft && !s.ours.IsZero() && now.Sub(erased) >= eraseAgain:
			// No person wrote this: it is what is left of goalrun's last message.
			erased = now
			a.reply([]byte(a.traits.Erase))
		}
		a.keyboard.Unlock()
		if waitingFor != told {
			told = waitingFor
			held(told)
		}
		if err == nil {
			err = a.await(ctx, s, wait)
		}
		if err != nil {
			return err
		}
	}
}

// submit pastes the message and, if the input still has the keyboard, presses
// Enter. It returns the count of turns before that Enter.
func (a *Agent) submit(ctx context.Context, message string) (turns int, entered bool, err error) {
	keys, shown, err := a.keystrokes(message)
	if err != nil {
		return 0, false, err
	}
	pasted := time.Now()
	a.update(func() { a.view.Message, a.view.Pasted, a.ours = shown, pasted, pasted })
	a.reply([]byte(keys))

	// Once text is in the input it is seen through, or taken back, even if ctx ends.
	steady := context.WithoutCancel(ctx)
	var drawn time.Time
	for {
		s := a.glance(steady, true)
		r, now := s.reading, s.view.Now
		if r.Prompt == Draft && drawn.IsZero() {
			drawn = now
		}
		wait := max(a.traits.Patience, echoWithin) - now.Sub(pasted)
		if r.Prompt == Draft {
			wait = a.traits.EnterGap - now.Sub(drawn)
		}
		switch {
		case r.State != Idle:
			return 0, false, nil
		case wait > 0:
			if err := a.await(steady, s, wait); err != nil {
				return 0, false, err
			}
		case r.Prompt == NoPrompt || r.Prompt == Empty && a.traits.Patience > 0:
			return 0, false, nil
		case ctx.Err() != nil:
			a.reply([]byte(a.traits.Erase))
			return 0, false, ctx.Err()
		default:
			return s.turns, a.enter(s.turns), nil
		}
	}
}

// enter presses Enter, unless a last look shows that it would do anything but submit.
func (a *Agent) enter(turns int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.entered()
	if a.reading.State != Idle || a.reading.Prompt == NoPrompt || a.turns != turns {
		return false
	}
	a.reply([]byte("\r"))
	return true
}

// receipt waits for a turn to begin. It tries Enter again while the text sits
// in the input, and the person has not touched it.
func (a *Agent) receipt(ctx context.Context, turns int) error {
	start := time.Now()
	for enters := 1; ; {
		a.keyboard.Lock()
		waited := time.Since(start)
		due := enters < maxEnters && waited >= time.Duration(enters)*enterAgain
		s := a.glance(ctx, due) // a question would slow an agent that is starting its turn
		stuck := s.turns == turns && s.reading.Prompt == Draft && !s.touched.After(s.ours)
		if due && stuck && ctx.Err() == nil {
			enters++
			a.enter(turns)
		}
		a.keyboard.Unlock()
		switch {
		case s.turns != turns:
			return nil
		case s.reading.State == InDialog:
			start = s.view.Now
		case waited > receiptWithin:
			return a.undelivered("it did not start to work")
		}
		if err := a.await(ctx, s, lookAgain); err != nil {
			return err
		}
	}
}

func (a *Agent) undelivered(why string) error {
	return fmt.Errorf("the message did not reach the agent: %s; its screen:\n%s", why, a.Screen())
}

// glance takes a fresh look, and with ask has a native agent describe its input
// first. The result's moved channel is older than the look, so that nothing
// which happens in between is missed.
func (a *Agent) glance(ctx context.Context, ask bool) sight {
	a.mu.Lock()
	moved, idle := a.moved, a.reading.State == Idle
	a.mu.Unlock()
	if native, ok := a.Profile.(Native); ok && idle && ask {
		native.Refresh(ctx)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.look()
	s := a.sight
	s.moved, s.reading = moved, r
	return s
}

// await waits until there is cause to look again, or d has passed.
func (a *Agent) await(ctx context.Context, s sight, d time.Duration) error {
	select {
	case <-s.moved:
	case <-time.After(sooner(s.reading.Again, d)):
	case <-a.exited:
		return ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

func (a *Agent) update(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

// quietIn is how long it will be until the person's last key has had its effect.
func (s sight) quietIn() time.Duration {
	if s.sent != nil {
		return max(sentQuiet-s.view.Now.Sub(s.view.Entered), keyQuiet-s.view.Now.Sub(s.view.Keyed))
	}
	return keyQuiet - s.view.Now.Sub(s.view.Keyed)
}
