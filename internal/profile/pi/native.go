package pi

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
	"goalrun/judge"
)

const (
	answerWithin = 5 * time.Second
	queuedOrders = 1024
	linkPoll     = 50 * time.Millisecond // while a judge call waits for pi to start or reload
)

// A link sends orders to the bridge in turn, without making the sender wait.
type link struct {
	conn   *jsonrpc2.Conn
	orders chan func()
}

func newLink(conn *jsonrpc2.Conn) *link {
	l := &link{conn: conn, orders: make(chan func(), queuedOrders)}
	go func() {
		for {
			select {
			case order := <-l.orders:
				order()
			case <-conn.DisconnectNotify():
				return
			}
		}
	}()
	return l
}

// queue drops the order if pi has long stopped reading.
func (l *link) queue(order func()) {
	select {
	case l.orders <- order:
	default:
	}
}

func (p *profile) current() *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.link
}

func (p *profile) order(method string, params any) {
	if l := p.current(); l != nil {
		l.queue(func() { _ = l.conn.Notify(context.Background(), method, params) })
	}
}

// flush waits until the orders so far are sent.
func (p *profile) flush() {
	l := p.current()
	if l == nil {
		return
	}
	sent := make(chan struct{})
	l.queue(func() { close(sent) })
	select {
	case <-sent:
	case <-l.conn.DisconnectNotify():
	case <-time.After(answerWithin):
	}
}

// call asks the bridge, and returns when ctx ends even if pi has stopped reading.
func call[T any](ctx context.Context, l *link, method string, params any) (T, error) {
	type answer struct {
		result T
		err    error
	}
	done := make(chan answer, 1)
	go func() {
		var a answer
		a.err = l.conn.Call(ctx, method, params, &a.result)
		done <- a
	}()
	select {
	case a := <-done:
		return a.result, a.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (p *profile) Show(status string, question []string) {
	p.order("show", map[string]any{"status": status, "question": question})
}

func (p *profile) Notify(text string) { p.order("notify", map[string]string{"text": text}) }

func (p *profile) Steer(kind, text string) {
	p.order("steer", map[string]string{"kind": kind, "text": text})
}

func (p *profile) Save(entry json.RawMessage) { p.order("save", entry) }

func (p *profile) Abort() { p.order("abort", struct{}{}) }

func (p *profile) Refresh(ctx context.Context) {
	prompt := agent.NoPrompt
	if l := p.current(); l != nil {
		ctx, cancel := context.WithTimeout(ctx, answerWithin)
		defer cancel()
		switch editor, err := call[struct{ Focused, Empty, Idle bool }](ctx, l, "look", struct{}{}); {
		case err != nil || !editor.Focused || !editor.Idle:
		case editor.Empty:
			prompt = agent.Empty
		default:
			prompt = agent.Draft
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prompt = prompt
}

// Judge knows the models for which pi has a login, by provider/id or by id alone.
func (p *profile) Judge(model string) (judge.Complete, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if model != "auto" {
		i := slices.Index(p.models, model)
		if i < 0 {
			i = slices.IndexFunc(p.models, func(m string) bool { _, id, _ := strings.Cut(m, "/"); return id == model })
		}
		if i < 0 {
			return nil, nil
		}
		model = p.models[i]
	} else if p.started && len(p.models) == 0 {
		return nil, errors.New("pi has no model to work or judge with: start pi and type /login")
	}
	return func(ctx context.Context, system, prompt string) (judge.Reply, error) {
		return p.complete(ctx, model, system, prompt)
	}, nil
}

func (p *profile) complete(ctx context.Context, model, system, prompt string) (judge.Reply, error) {
	p.mu.Lock()
	p.questions++
	id := p.questions
	p.mu.Unlock()
	for {
		l := p.current()
		if l != nil {
			m, err := call[message](ctx, l, "complete", map[string]any{"id": id, "model": model, "system": system, "prompt": prompt})
			if ctx.Err() != nil {
				p.order("cancel", map[string]int{"id": id})
				return judge.Reply{}, ctx.Err()
			}
			// A call that a reload or a restart cut off is asked again of the new bridge.
			if !errors.Is(err, jsonrpc2.ErrClosed) && m.Stop != "aborted" {
				return m.reply(err)
			}
		}
		for p.current() == l {
			select {
			case <-ctx.Done():
				return judge.Reply{}, ctx.Err()
			case <-time.After(linkPoll):
			}
		}
	}
}

func (m message) reply(err error) (judge.Reply, error) {
	if err != nil {
		return judge.Reply{}, fault.Classify(0, err.Error(), time.Now())
	}
	if f := m.fault(""); f != nil {
		return judge.Reply{}, *f
	}
	reply := judge.Reply{Text: m.Text}
	if u := m.Usage; u != nil {
		reply.InputTokens, reply.OutputTokens = u.Input+u.CacheRead+u.CacheWrite, u.Output
	}
	return reply, nil
}
