package model

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A Script answers requests with its steps, one each, in order. It may be
// extended and read while the server runs.
type Script struct {
	name string

	mu       sync.Mutex
	steps    []Step
	fallback Step
	requests []*Request
	arrival  chan struct{} // closed and replaced at each request
}

func newScript(name string) *Script {
	return &Script{
		name:     name,
		fallback: Fail(http.StatusBadRequest, "the "+name+"'s script has no step left"),
		arrival:  make(chan struct{}),
	}
}

// Add appends steps.
func (s *Script) Add(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Default sets the step that answers whenever no other is left.
func (s *Script) Default(step Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fallback = step
}

// Requests returns the requests that have arrived, oldest first.
func (s *Script) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Wait returns the nth request, counting from 1, once it has arrived.
func (s *Script) Wait(n int, limit time.Duration) (*Request, error) {
	deadline := time.After(limit)
	for {
		s.mu.Lock()
		requests, arrival := s.requests, s.arrival
		s.mu.Unlock()
		if len(requests) >= n {
			return requests[n-1], nil
		}
		select {
		case <-arrival:
		case <-deadline:
			return nil, fmt.Errorf("the %s made %d requests in %v, want %d", s.name, len(requests), limit, n)
		}
	}
}

// take records req, which must not change afterwards, and returns its step.
func (s *Script) take(req *Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	req.Number = len(s.requests)
	close(s.arrival)
	s.arrival = make(chan struct{})
	if len(s.steps) == 0 {
		return s.fallback
	}
	step := s.steps[0]
	s.steps = s.steps[1:]
	return step
}
