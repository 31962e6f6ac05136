package supervisor

import "sync"

// An inbox holds work for the loop, in order. Posting to it never blocks.
type inbox struct {
	ready  chan struct{} // holds a token while there is work
	closed chan struct{}

	mu    sync.Mutex
	queue []func()
}

func newInbox() inbox { return inbox{ready: make(chan struct{}, 1), closed: make(chan struct{})} }

func (b *inbox) post(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queue = append(b.queue, f); len(b.queue) == 1 {
		b.ready <- struct{}{}
	}
}

// ask posts f and waits for it. It reports false if the loop ended first.
func (b *inbox) ask(f func()) bool {
	done := make(chan struct{})
	b.post(func() {
		defer close(done)
		f()
	})
	select {
	case <-done:
	case <-b.closed:
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// next returns the work for which the loop has taken the token.
func (b *inbox) next() func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.queue[0]
	b.queue[0], b.queue = nil, b.queue[1:]
	if len(b.queue) > 0 {
		b.ready <- struct{}{}
	}
	return f
}
