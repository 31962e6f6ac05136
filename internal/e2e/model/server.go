// Package model is a scripted language-model server on loopback, shared by the
// tests and the demo. The agent's requests and the judge's each follow a
// script of their own, and every request is kept in a wire-neutral form.
package model

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// JudgeMark is the phrase that tells a judge's request from an agent's.
const JudgeMark = "You are the judge for goalrun"

const (
	headerTimeout = time.Minute
	bytesPerToken = 2 // low, so that it holds for a request full of numbers
)

// A wire is one provider's HTTP format.
type wire interface {
	// serves reports whether the request's path belongs to this format.
	serves(r *http.Request) bool
	// decode reads a request's body into the neutral fields of req.
	decode(r *http.Request, req *Request) error
	// answer sends a successful step. It sends text through step.stream.
	answer(w http.ResponseWriter, req *Request, step Step)
	// failure is the error body that the provider would send.
	failure(status int, message string) any
}

// Each format adds itself to wires from its own file, and adds to others the
// paths of its provider that are no model calls.
var (
	wires  []wire
	others = http.NewServeMux()
)

// A Server answers model requests from its two scripts.
type Server struct {
	URL   string // such as http://127.0.0.1:41234, with no path
	Agent *Script
	Judge *Script

	http  *http.Server
	aside atomic.Pointer[func(*Request) (Step, bool)]
}

// Start serves on a free loopback port until Close. A script that has run out
// and has no default answers with status 400, so a surplus request is noticed.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), Agent: newScript("agent"), Judge: newScript("judge")}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: headerTimeout}
	go func() { _ = s.http.Serve(listener) }() // It returns only when Close is called.
	return s, nil
}

// BaseURL is the address to give an OpenAI-compatible client.
func (s *Server) BaseURL() string { return s.URL + "/v1" }

// Aside lets answer take the requests that an agent makes for itself, such as
// for a title. Those for which it returns true belong to neither script.
func (s *Server) Aside(answer func(*Request) (Step, bool)) { s.aside.Store(&answer) }

// Close ends the server and every request in flight.
func (s *Server) Close() { s.http.Close() }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	for _, format := range wires {
		if r.Method == http.MethodPost && format.serves(r) {
			s.exchange(w, r, format)
			return
		}
	}
	others.ServeHTTP(w, r)
}

func (s *Server) exchange(w http.ResponseWriter, r *http.Request, format wire) {
	req := &Request{Arrived: time.Now(), Path: r.URL.Path, Header: r.Header, usual: defaultUsage, ctx: r.Context(), ended: make(chan struct{})}
	defer close(req.ended)
	body, err := io.ReadAll(r.Body)
	req.Body = string(body)
	if err = errors.Join(err, format.decode(r, req)); err != nil {
		fail(w, format, Fail(http.StatusBadRequest, err.Error()))
		return
	}
	step := s.step(req).resolve(req)
	if step.hold != nil {
		select {
		case <-step.hold:
		case <-req.ctx.Done():
			req.cancelled = true
			return
		}
	}
	maps.Copy(w.Header(), step.header)
	switch {
	case step.drop:
		panic(http.ErrAbortHandler)
	case step.status != 0:
		fail(w, format, step)
	default:
		format.answer(w, req, step)
	}
	req.cancelled = req.ctx.Err() != nil
	req.lastByte = time.Now()
	flush(w)
}

func (s *Server) step(req *Request) Step {
	if answer := s.aside.Load(); answer != nil {
		if step, ok := (*answer)(req); ok {
			return step
		}
	}
	if strings.Contains(req.Body, JudgeMark) {
		// goalrun warns of a judge whose usage is too low for the request.
		req.usual.Input = len(req.Text()) / bytesPerToken
		return s.Judge.take(req)
	}
	return s.Agent.take(req)
}

func fail(w http.ResponseWriter, format wire, step Step) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(step.status)
	if step.body == "" {
		step.body = encode(format.failure(step.status, step.text))
	}
	fmt.Fprint(w, step.body)
}
